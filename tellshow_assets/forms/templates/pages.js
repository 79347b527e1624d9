// Turning the pages, and saying where one is and under whose name.

const pages = all("section");
const some = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const countOf = (rows) =>
  some(rows.filter((row) => row[settings.answer]).length, settings.forAnnotator ? "answer" : "name");
let at = 0;

function say(message) {
  byId("said").textContent = message;
}

function show() {
  const rows = rowsOf(person);
  showFields(rows);
  const done = tasks.filter(isAnswered).length;
  const place = pages[at].dataset.place ? `Page ${pages[at].dataset.place}\n` : "";
  const progress = `${place}${done} of ${tasks.length} ${settings.forAnnotator ? "answered" : "named"}`;
  byId("progress").textContent = person === null ? "" : progress;
  showCarried(rows);
  if (!settings.forAnnotator) return;
  byId("who").hidden = person === null;
  byId("person").textContent = person;
  const open = tasks.length - done;
  byId("open").textContent = open ? `Without an answer so far: ${open}. You can save the others.` : "All is answered.";
  byId("first-open").hidden = !open;
}

/** The answers that no field shows, since a run has changed the tasks. */
function showCarried(rows) {
  const shown = new Set([...replacedBy.values()].flat().map(keyOf));
  const carried = [...rows.values()].filter(
    (row) => row[settings.answer] && !isAsked(row) && !shown.has(keyOf(row)) && !isRemoved(row, rows),
  );
  const listed = carried.map((row) => `“${row[settings.answer]}” for topic ${row.topic}`).join(", ");
  byId("carried").hidden = !carried.length;
  byId("carried").textContent = settings.forAnnotator
    ? `Your file also has ${some(carried.length, "answer")} to tasks that this form no longer has.`
    : `The topics' words have changed since you typed ${listed}. Your file has those names too.`;
}

function turnTo(number) {
  at = Math.max(0, Math.min(number, pages.length - 1));
  pages.forEach((page, index) => (page.hidden = index !== at));
  byId("back").disabled = at === 0;
  byId("next").disabled = at === pages.length - 1;
  say("");
  if (at === 0) showSittings();
  show();
  const first = pages[at].querySelector("#annotator, .save") ?? firstField(nextTask(pages[at]));
  first.focus({ preventScroll: true });
  scrollTo(0, 0);
}

const pageOf = (task) => pages.indexOf(task.closest("section"));
const nextTask = (page) =>
  all(".task", page).find((task) => !settings.forAnnotator || !isAnswered(task)) ?? all(".task", page)[0];
// The task itself and not a choice, or the space bar would give an answer.
const firstField = (task) => task.querySelector("[type=text]") ?? task;

/** Work under this name, from the page of its latest answer on. */
function begin(name) {
  person = entriesOf(name)[0]?.name ?? name;
  if (!settings.forAnnotator) return turnTo(0);
  byId("annotator").value = person;
  const rows = rowsOf(person);
  showFields(rows);
  const time = (task) => rowOf(task, rows)[ANSWERED_AT] ?? "";
  const latest = tasks.filter(isAnswered).reduce((one, other) => (time(one) > time(other) ? one : other), tasks[0]);
  const isDone = all(".task", latest.closest("section")).every(isAnswered);
  turnTo(pageOf(latest) + isDone);
}

/** Whether it is known whose answers these are. On the first page, that is the name in its field. */
function hasName() {
  if (!settings.forAnnotator || at > 0) return true;
  const field = byId("annotator");
  field.value = field.value.trim();
  if (field.reportValidity()) begin(field.value);
  return at > 0;
}

function turnOn() {
  if (settings.forAnnotator && at === 0) hasName();
  else turnTo(at + 1);
}

function goToFirstOpen() {
  turnTo(pageOf(tasks.find((task) => !isAnswered(task))));
  document.activeElement.scrollIntoView({ block: "center" });
}
