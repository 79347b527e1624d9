// The words are in templates/paper.html.
"use strict";

views.paper = () => {
  const page = document.getElementById("paper").content.cloneNode(true);
  for (const button of page.querySelectorAll("[data-copy]")) button.onclick = () => copy(button);
  return page;
};

/** Where the browser keeps its clipboard from the page, the text is at least selected. */
async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.innerText);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected: now copy it";
  }
}
