// What each control does, and the first page.

const form = document.querySelector("form");
const CLICKS = {
  "#back": () => turnTo(at - 1),
  "#clear": clear,
  "#correct-name": correctName,
  "#change-person": changePerson,
  "#first-open": goToFirstOpen,
  ".load": () => byId("file").click(),
  ".save": save,
};
for (const [selector, action] of Object.entries(CLICKS)) {
  for (const control of all(selector)) control.addEventListener("click", action);
}
byId("file").addEventListener("change", async ({ target }) => {
  await loadFiles([...target.files]);
  target.value = ""; // or the same file could not be chosen again
  showSittings();
});
form.addEventListener("input", ({ target }) => {
  if (!target.dataset.column) return;
  keep(target);
  show();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  turnOn();
});
document.addEventListener("keydown", onKey);
document.addEventListener("focusin", () => (justAnswered = null));
// Another tab has changed something. Not every browser tells a file's tabs so, hence also on coming back.
for (const event of ["storage", "focus"]) addEventListener(event, show);

if (!settings.forAnnotator) forgetSaved();
turnTo(0);
