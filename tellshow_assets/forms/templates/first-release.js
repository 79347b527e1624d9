// What the first release's forms left in this browser: values without times, under keys that tell no study or person.
// They are only ever read.

const LONG_AGO = new Date(0).toISOString();

function firstReleaseSitting() {
  const prefix = `tellshow ${settings.name} `;
  const values = storedUnder(prefix);
  const valueOf = (key) => values.get(prefix + key);
  return {
    name: valueOf("annotator") ?? "",
    rows: tasks.flatMap((task) => (settings.forAnnotator ? firstReleaseAnswer : firstReleaseName)(task, valueOf)),
    origin: "an earlier version of this form, perhaps in another study",
  };
}

function firstReleaseAnswer(task, valueOf) {
  const key = task.dataset.firstKey;
  const row = { ...cellsOf.get(task), [settings.answer]: valueOf(key) ?? "" };
  const words = all(".words input", task).filter((_, at) => valueOf(`${key} ${at + 1}`));
  if (words.length) row[words[0].dataset.column] = words.map((word) => word.value).join(", ");
  const note = task.closest("section").querySelector(".notes input");
  if (note) row.notes = valueOf(note.dataset.firstKey) ?? "";
  return hasContent(row) ? [row] : [];
}

/** It was typed over the name that the form starts with, so it is newer than that. */
function firstReleaseName(task, valueOf) {
  const [name, earlier] = [valueOf(task.dataset.firstKey), replacedBy.get(task)];
  if (name === undefined || name === (earlier[0]?.[settings.answer] ?? "")) return [];
  const rows = [{ ...cellsOf.get(task), [settings.answer]: name }, ...earlier.map(removalOf)];
  return rows.map((row) => ({ ...row, [ANSWERED_AT]: LONG_AGO }));
}
