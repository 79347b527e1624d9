// Between the page's fields and the rows. The rows are the truth, and the fields show them, as plain text.

const tasks = all(".task");
const parsed = (name) => new Map(tasks.map((task) => [task, JSON.parse(task.dataset[name] ?? "[]")]));
const [cellsOf, replacedBy] = [parsed("cells"), parsed("replaces")];
const taskKeys = new Set([...cellsOf.values()].map(keyOf));

const isTyped = (input) => input.type === "text";
const isAnswered = (task) => task.classList.contains("answered");
const rowOf = (task, rows) => rows.get(keyOf(cellsOf.get(task))) ?? {};
const isAsked = (row) => taskKeys.has(keyOf(row));

function answerOf(task, rows) {
  const standing = [rowOf(task, rows), ...replacedBy.get(task)].filter((row) => !isRemoved(row, rows));
  return standing.map((row) => row[settings.answer]).find(Boolean) ?? "";
}

function showText(input, text) {
  if (input.value.trim() !== text) input.value = text; // or a space could not be typed
}

function showTask(task, rows) {
  const answer = answerOf(task, rows);
  const inputs = all(".answer input", task);
  for (const input of inputs) {
    if (isTyped(input)) showText(input, answer);
    else input.checked = input.value === answer;
  }
  for (const word of all(".words input", task)) {
    word.checked = (rowOf(task, rows)[word.dataset.column] ?? "").split(", ").includes(word.value);
  }
  const isUnlisted = answer && !inputs.some((input) => isTyped(input) || input.checked);
  task.querySelector(".unlisted").textContent = isUnlisted ? `You answered “${answer}”, which is not listed now.` : "";
  task.classList.toggle("answered", Boolean(answer));
}

function showFields(rows) {
  for (const task of tasks) showTask(task, rows);
  for (const input of all(".notes input")) {
    const notes = all(".task", input.closest("section")).map((task) => rowOf(task, rows).notes);
    showText(input, notes.find(Boolean) ?? "");
  }
}

function setAnswer(task, answer) {
  change(cellsOf.get(task), { [settings.answer]: answer }, replacedBy.get(task));
}

/** A page's note goes on each of its rows. */
function keep(input) {
  const [task, { column }] = [input.closest(".task"), input.dataset];
  if (input.closest(".answer")) return setAnswer(task, input.value.trim());
  const value = task
    ? all(".words :checked", task)
        .map((word) => word.value)
        .join(", ")
    : input.value.trim();
  for (const each of task ? [task] : all(".task", input.closest("section"))) {
    change(cellsOf.get(each), { [column]: value });
  }
}
