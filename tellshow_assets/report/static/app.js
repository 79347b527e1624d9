// Addresses. Each is #/VIEW/SUBJECT?OPTIONS, and each view-*.js adds a function of those to `views`.
// These are plain scripts, not modules, which a page that is opened as a file may not load.
"use strict";

const views = {};
const scrolledTo = new Map();
let study;
let here;

function readAddress() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [view, subject = ""] = path.split("/");
  const options = Object.fromEntries(new URLSearchParams(query));
  return { view: view || "overview", subject: decodeURIComponent(subject), options, hash: location.hash };
}

/** The model that is being read goes along, unless `options` names another. The leading one needs no name. */
function address(view, subject = "", options = {}) {
  const all = { model: here.options.model, ...options };
  if (all.model === study.models[0]?.model_id) delete all.model;
  const query = new URLSearchParams(Object.entries(all).filter(([, value]) => (value ?? "") !== "")).toString();
  const path = [view === "overview" ? "" : view, encodeURIComponent(subject)].filter(Boolean).join("/");
  return `#/${path}${query && "?"}${query}`;
}

/** This address with some options changed. A changed list starts at its first page again. */
const amended = (options) => address(here.view, here.subject, { ...here.options, page: "", ...options });

function found(thing, what) {
  if (thing === undefined || thing === -1) throw new Error(`This report has no ${what}.`);
  return thing;
}

async function show() {
  const before = here;
  if (before) scrolledTo.set(before.hash, scrollY);
  const mine = (here = { view: "", options: {}, hash: location.hash });
  let content;
  try {
    Object.assign(mine, readAddress());
    study ??= await loadStudy();
    content = await found(Object.hasOwn(views, mine.view) ? views[mine.view] : undefined, "such page")(
      mine.subject,
      mine.options,
    );
  } catch (error) {
    content = [h("h1", "Not found"), h("p", error.message, " ", link("#/", "Go to the overview."))];
  }
  if (here !== mine) return; // the reader has gone on
  const focused = document.activeElement.id;
  const main = document.querySelector("main");
  main.replaceChildren(h("article", content));
  markPlace(main.querySelector("h1"));
  settle(main, before, focused);
  drawCharts(main);
}

function markPlace(heading) {
  const title = document.querySelector(".running-title").textContent;
  document.title = [...new Set([heading.textContent, title])].join(" · ");
  for (const entry of document.querySelectorAll("nav [data-views]")) {
    const owned = entry.dataset.views.split(" ");
    entry.ariaCurrent = owned.includes(here.view) ? "page" : null;
    if (study) entry.href = address(owned[0]);
  }
}

/** Back returns to where the reader was, a changed control keeps its place, and all else starts at the top. */
function settle(main, before, focused) {
  const control = before?.view === here.view && focused && document.getElementById(focused);
  const heading = main.querySelector("h1");
  heading.tabIndex = -1;
  (control || main.querySelector("[data-focus]") || heading).focus({ preventScroll: true });
  scrollTo(0, history.state ? (scrolledTo.get(here.hash) ?? 0) : control ? scrolledTo.get(before.hash) : 0);
  history.replaceState("seen", "");
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("DOMContentLoaded", () => show().then(() => setTimeout(loadAhead, 50)));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  location.hash = address("search");
  document.getElementById("query")?.focus();
});
