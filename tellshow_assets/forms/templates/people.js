// Whose answers this browser has. Nobody works with any of them before choosing them.

/** Each person's rows in each study: {name, rows, isHere, isSaved, origin}. */
function sittings() {
  const groups = new Map();
  for (const entry of entries()) {
    const key = `${entry.study} ${personOf(entry.name)}`;
    groups.set(key, [...(groups.get(key) ?? []), entry]);
  }
  const found = [...groups.values()].map((group) => ({
    name: group[0].name,
    rows: group.map((entry) => entry.row),
    isHere: group[0].study === STUDY,
    isSaved: group.every((entry) => entry.saved),
    origin: `another copy of this form, perhaps in another study: ${readable(group[0].place)}`,
  }));
  return [...found, firstReleaseSitting()].sort((one, other) => one.name.localeCompare(other.name));
}

function readable(path) {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

// What was taken over is not offered again until it changes. The other form still has it.
const OFFERED = `tellshow-offered/${settings.name}/${STUDY}/`;
const offerKey = ({ name, origin }) => `${OFFERED}${name} ${origin}`;
const offerState = ({ rows }) =>
  rows
    .map((row) => JSON.stringify(row))
    .sort()
    .join();

function isWorthOffering(sitting) {
  if (storedUnder(OFFERED).get(offerKey(sitting)) === offerState(sitting)) return false;
  const own = rowsOf(sitting.name);
  const isOfUse = !sitting.isSaved || (settings.forAnnotator && sitting.rows.some(isAsked));
  return isOfUse && sitting.rows.some((row) => adds(row, own));
}

function element(tag, ...content) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}

const button = (text, onclick) => Object.assign(element("button", text), { type: "button", onclick });

function showSittings() {
  const found = sittings();
  const here = found.filter((sitting) => sitting.isHere && sitting.rows.some(hasContent));
  const goOn = ({ name, rows }) => button(`Go on as ${name} (${countOf(rows)})`, () => begin(name));
  byId("here")?.replaceChildren(...here.map(goOn));
  byId("elsewhere").replaceChildren(...found.filter((each) => !each.isHere && isWorthOffering(each)).map(offer));
}

function offer(sitting) {
  const { name, rows, origin } = sitting;
  const actions = [
    rows.some(isAsked) && button("Go on with them here", () => takeOver(sitting)),
    button("Save them as a file", () => download(name, rows)),
  ];
  const buttons = Object.assign(element("p", ...actions.filter(Boolean)), { className: "buttons" });
  return element(
    "li",
    element("p", `This browser has ${countOf(rows)}${name && ` by ${name}`} from ${origin}.`),
    buttons,
  );
}

function takeOver(sitting) {
  if (settings.forAnnotator && !sitting.name && !hasName()) return;
  const name = sitting.name || person;
  mergeIn(name, sitting.rows);
  stored((store) => store.setItem(offerKey(sitting), offerState(sitting)));
  begin(name);
}

function changePerson() {
  person = null;
  byId("annotator").value = "";
  turnTo(0);
}

function correctName() {
  const name = prompt("Your name, as it should be. Files that you have saved keep the other.", person)?.trim();
  if (!name) return;
  if (personOf(name) !== personOf(person) && entriesOf(name).length) return say(`${name} has answers here already.`);
  for (const entry of entriesOf(person)) {
    removeEntry(entry);
    putEntry(name, entry.row);
  }
  byId("annotator").value = person = name;
  show();
}

function clear() {
  const own = entriesOf(person);
  const loss = own.some((entry) => !entry.saved) ? "Some of it is in no saved file." : "Your saved files stay.";
  if (!confirm(`Remove what ${person || "you"} entered in this form from this browser? ${loss}`)) return;
  own.forEach(removeEntry);
  if (settings.forAnnotator) changePerson();
  else turnTo(0);
}

/** Once the study has read newer files, those say what became of a saved name. It may have been changed by hand. */
function forgetSaved() {
  for (const entry of entriesOf(person)) if (entry.saved && entry.saved !== settings.version) removeEntry(entry);
}
