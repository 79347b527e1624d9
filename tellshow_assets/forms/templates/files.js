// Saving the rows as a file, and loading such a file to go on.

const COLUMNS = [
  ...settings.given,
  ...filledColumns,
  settings.forAnnotator ? "annotator" : settings.removes,
  ...Object.keys(settings.timed),
];

/** In the order of the tasks, and then those that the form no longer has. An empty row with a time takes back. */
function rowsToSave(rows) {
  const keys = new Set([...taskKeys, ...rows.keys()]);
  const saysSomething = (row) => row && (hasContent(row) || timed.some(([time]) => row[time]));
  return [...keys].map((key) => rows.get(key)).filter((row) => saysSomething(row) && !isRemoved(row, rows));
}

// The file's name has the time, so that it replaces no other file, which may have other answers.
function download(name, rows) {
  const by = name && name.replace(/[^\p{L}\p{N}-]+/gu, "_").slice(0, 40);
  const now = new Date().toLocaleString("sv").replace(" ", "_").replaceAll(":", ""); // Swedish puts the year first
  const text = toCsv(
    COLUMNS,
    rows.map((row) => ({ ...row, annotator: name })),
  );
  const link = document.createElement("a");
  link.download = `${[settings.name, by, now].filter(Boolean).join("_")}.csv`;
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })); // the mark is for Excel
  link.click();
  say(`Saved ${link.download} among your downloads.`);
  // Off the button, so that a further Enter saves no copy and a digit goes on answering.
  (pages[at].querySelector(".task:not(.answered)") ?? byId("said")).focus({ preventScroll: true });
}

function save() {
  if (!hasName()) return;
  const rows = rowsToSave(rowsOf(person));
  if (!rows.length) return say("There is nothing to save yet.");
  download(person, rows);
  for (const { name, row } of entriesOf(person)) putEntry(name, row, settings.version);
}

async function loadFiles(files) {
  const messages = [];
  for (const file of files) {
    try {
      messages.push(`${file.name}: ${load(fromCsv(await textOf(file)))}`);
    } catch (error) {
      messages.push(`${file.name} was not loaded. ${error.message}`);
    }
  }
  say(messages.join("\n"));
}

async function textOf(file) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return refuse("Choose a file that this form saved, or save it again as CSV in UTF-8.");
  }
}

function load(rows) {
  checkBelongs(rows);
  const name = settings.forAnnotator ? annotatorOf(rows) : "";
  for (const row of rows) for (const [time] of timed) row[time] = isoTime(row[time]);
  mergeIn(name, rows);
  begin(name);
  const now = rowsOf(name);
  const overruled = rows.filter((row) => row[settings.answer] && differ(row, now.get(keyOf(row)))).length;
  const kept = overruled ? ` For ${overruled}, this browser's answer or note stays: the file's is no newer.` : "";
  return `loaded ${countOf(rows)}.${kept}`;
}

const isoTime = (text) => (/^\d{4}-/.test(text) && Date.parse(text) ? new Date(text).toISOString() : "");

function checkBelongs(rows) {
  const hasColumns = rows.length && [...settings.given, settings.answer].every((column) => column in rows[0]);
  if (!hasColumns) refuse("It has no answers from this form. Choose a file that this form saved.");
  const known = rowsOf(person);
  const own = rows.filter((row) => isAsked(row) || known.has(keyOf(row))).length;
  if (!own) refuse("It has none of this form's tasks. Open the form that saved it.");
  const doubt = `Only ${own} of the file's ${rows.length} rows are for this form's tasks. Is it from this form, and this study?`;
  if (2 * own < rows.length && !confirm(doubt)) refuse("Open the form that saved it.");
}

function annotatorOf(rows) {
  const names = rows.map((row) => row.annotator).filter(Boolean);
  if (new Set(names.map(personOf)).size !== 1) refuse("Its column “annotator” should have one person's name.");
  return names[0];
}
