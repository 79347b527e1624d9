// The browser's storage, which all tabs and all forms share. Each row is an entry, so that no tab overwrites another's.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const settings = JSON.parse(document.querySelector("form").dataset.settings);
const PREFIX = `tellshow/${settings.name}/`;
const unkept = new Map(); // the entries that the browser refused

function stored(action) {
  try {
    action(localStorage);
    return true;
  } catch {
    byId("unkept").hidden = false;
    return false;
  }
}

function storedUnder(prefix) {
  const found = new Map();
  stored((store) => Object.keys(store).forEach((key) => key.startsWith(prefix) && found.set(key, store.getItem(key))));
  return found;
}

const personOf = (name) => name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
// The cells that tell a row from the others.
const keyColumns = [...settings.given, settings.removes].filter(Boolean);
const keyOf = (row) => JSON.stringify(keyColumns.map((column) => row[column] ?? ""));
const entryKey = ({ study, name, row }) => `${PREFIX}${study}/${JSON.stringify(personOf(name))}${keyOf(row)}`;

/** Of every study and person, for a form of this name: {study, name, row, place, saved}. */
function entries() {
  const texts = new Map([...storedUnder(PREFIX), ...unkept]);
  return [...texts.values()].map((text) => JSON.parse(text));
}

// Answers belong to a form's place and to a mark of its study: the one that is in use here, or else the first.
const studies = settings.studyMarks.map((mark) => `${location.pathname} ${mark}`);
const STUDY = entries().find((entry) => studies.includes(entry.study))?.study ?? studies[0];

const entriesOf = (name) =>
  entries().filter((entry) => entry.study === STUDY && personOf(entry.name) === personOf(name));

/** `saved` is the form's version when the row last went into a file, if it has not changed since. */
function putEntry(name, row, saved = "") {
  const entry = { study: STUDY, name, row, saved, place: location.pathname };
  const [key, text] = [entryKey(entry), JSON.stringify(entry)];
  if (stored((store) => store.setItem(key, text))) unkept.delete(key);
  else unkept.set(key, text);
}

function removeEntry(entry) {
  unkept.delete(entryKey(entry));
  stored((store) => store.removeItem(entryKey(entry)));
}
