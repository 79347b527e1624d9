"use strict";
// Turns the pages, keeps the answers in the browser, and saves them as CSV. It writes only plain text to the page.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const form = document.querySelector("form");
const pages = all("section");
const tasks = all(".task");
const annotator = byId("annotator");
const prefix = `tellshow ${form.dataset.name} `;
let at = 0;

// One entry for each answer, so that a second tab or a newer form overwrites no others.
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    byId("unkept").hidden = false;
    return null;
  }
}

const isTyped = (input) => input.type === "text";
const valueOf = (input) => (isTyped(input) ? input.value.trim() : input.checked ? input.value : "");
const isAnswered = (task) => all(".answer input", task).some(valueOf);

function keep(input) {
  stored((store) => store.setItem(prefix + input.dataset.key, valueOf(input)));
  showProgress();
}

function restore(input) {
  const value = stored((store) => store.getItem(prefix + input.dataset.key));
  if (value === null) return;
  if (isTyped(input)) input.value = value;
  else input.checked = value === input.value;
}

function showProgress() {
  const done = tasks.filter(isAnswered).length;
  const place = pages[at].dataset.place ? `Page ${pages[at].dataset.place}\n` : "";
  byId("progress").textContent = `${place}${done} of ${tasks.length} ${annotator ? "answered" : "named"}`;
  if (!annotator) return;
  const open = tasks.length - done;
  byId("open").textContent = open ? `Without an answer so far: ${open}. You can save the others.` : "All is answered.";
  byId("first-open").hidden = !open;
}

function turnTo(number) {
  at = Math.max(0, Math.min(number, pages.length - 1));
  pages.forEach((page, index) => (page.hidden = index !== at));
  const isLast = at === pages.length - 1;
  byId("back").disabled = at === 0;
  byId("next").disabled = isLast;
  stored((store) => store.setItem(`${prefix}page`, at));
  showProgress();
  const first = pages[at].querySelector("#annotator, .save") ?? firstField(nextTask(pages[at]));
  first.focus({ preventScroll: true });
  scrollTo(0, 0);
}

const nextTask = (page) => all(".task", page).find((task) => !annotator || !isAnswered(task)) ?? all(".task", page)[0];
// The task itself and not a choice, or the keys that scroll the passage would give an answer.
const firstField = (task) => task.querySelector("[type=text]") ?? task;

function hasName() {
  if (!annotator || valueOf(annotator)) return true;
  annotator.value = "";
  turnTo(0);
  return annotator.reportValidity();
}

// A digit answers the task that has the focus, which then moves to the next.
function answerByKey(event) {
  const task = event.target.closest(".task");
  if (!task || isTyped(event.target)) return;
  const chosen = all("kbd", task).find((key) => key.textContent === event.key)?.parentElement.control;
  const taken = ["Delete", "Backspace"].includes(event.key) && task.querySelector(".answer :checked");
  if (!chosen && !taken) return;
  event.preventDefault();
  if (event.repeat) return;
  (chosen || taken).checked = Boolean(chosen);
  keep(chosen || taken);
  if (chosen && task.nextElementSibling?.matches(".task")) firstField(task.nextElementSibling).focus();
}

function rowOf(task) {
  const row = JSON.parse(task.dataset.cells);
  const inputs = [...all("input", task), ...all(".notes input", task.parentElement)];
  if (!inputs.some(valueOf)) return [];
  for (const input of annotator ? [...inputs, annotator] : inputs) {
    row[input.dataset.column] = [row[input.dataset.column], valueOf(input)].filter(Boolean).join(", ");
  }
  return [row];
}

// A spreadsheet would compute a cell that begins like a formula. The apostrophe is taken off when the file is read.
const csvCell = (text) => `"${text.replace(/^(?=[=+@-])/, "'").replaceAll('"', '""')}"`;

function save() {
  if (!hasName()) return;
  const rows = tasks.flatMap(rowOf);
  if (annotator && !rows.length) {
    byId("progress").textContent = "There is no answer to save yet.";
    return;
  }
  const columns = Object.keys(rows[0] ?? { ...JSON.parse(tasks[0].dataset.cells), label: "" });
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
  const by = annotator ? `_${valueOf(annotator).replace(/[^\p{L}\p{N}-]+/gu, "_").slice(0, 40)}` : "";
  const link = document.createElement("a");
  link.download = `${form.dataset.name}${by}.csv`;
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })); // the mark is for Excel
  link.click();
  byId("progress").textContent = `Saved ${link.download} among your downloads.`;
}

function clear() {
  if (!confirm("Remove all that was entered in this form? Files that you have saved stay as they are.")) return;
  stored((store) => Object.keys(store).forEach((key) => key.startsWith(prefix) && store.removeItem(key)));
  form.reset();
  turnTo(0);
}

function onEnter(event) {
  if (event.target.matches("button") && !event.shiftKey) return;
  event.preventDefault();
  if (event.shiftKey) return turnTo(at - 1);
  // In a list of fields to type in, Enter goes to the next one.
  const next = isTyped(event.target) && event.target.closest(".task")?.nextElementSibling;
  if (next?.matches?.(".task")) firstField(next).focus();
  else if (hasName()) turnTo(at + 1);
}

form.addEventListener("input", (event) => keep(event.target));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (hasName()) turnTo(at + 1);
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  (event.key === "Enter" ? onEnter : answerByKey)(event);
});
byId("back").addEventListener("click", () => turnTo(at - 1));
byId("clear").addEventListener("click", clear);
byId("first-open")?.addEventListener("click", () => {
  turnTo(pages.indexOf(tasks.find((task) => !isAnswered(task)).closest("section")));
  document.activeElement.scrollIntoView({ block: "center" });
});
all(".save").forEach((button) => button.addEventListener("click", save));

all("input").forEach(restore);
turnTo(annotator ? Number(stored((store) => store.getItem(`${prefix}page`))) : 0);
