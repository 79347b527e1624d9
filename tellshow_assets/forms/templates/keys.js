// The keyboard. No key changes an answer unless it is meant to.

const SCROLLS = { ArrowDown: 40, ArrowUp: -40 }; // pixels
let justAnswered = null; // the task that a digit answered, until the focus moves again

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Enter") return onEnter(event);
  if (isTyped(event.target)) return;
  if (event.key in SCROLLS) return scrollPage(event);
  if (event.repeat) return;
  if (["Delete", "Backspace"].includes(event.key)) takeBack(event);
  else answerByDigit(event);
}

// On a choice, a browser would go to the next one and tick it. Left and Right still do.
function scrollPage(event) {
  event.preventDefault();
  for (const part of [pages[at].querySelector(".text"), window]) part?.scrollBy(0, SCROLLS[event.key]);
}

// After the page's last task the focus is on no task, so that a digit too many does nothing.
function answerByDigit(event) {
  const task = event.target.closest(".task");
  const digit = task && all("kbd", task).find((key) => key.textContent === event.key);
  if (!digit) return;
  event.preventDefault();
  setAnswer(task, digit.parentElement.control.value);
  show();
  const next = task.nextElementSibling;
  firstField(next).focus({ preventScroll: !next.matches(".task") });
  justAnswered = task;
}

function takeBack(event) {
  const task = justAnswered ?? event.target.closest(".task");
  if (!task || !isAnswered(task)) return;
  event.preventDefault();
  setAnswer(task, "");
  show();
  task.focus();
}

function onEnter(event) {
  if (event.repeat) return event.preventDefault();
  if (event.target.matches("button") && !event.shiftKey) return;
  event.preventDefault();
  if (event.shiftKey) return turnTo(at - 1);
  // In a list of fields to type in, Enter goes to the next one.
  const next = isTyped(event.target) && event.target.closest(".task")?.nextElementSibling;
  if (next?.matches?.(".task")) firstField(next).focus();
  else if (at < pages.length - 1) turnOn();
}
