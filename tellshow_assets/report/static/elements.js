// The pieces that views are made of. Text only ever enters the page as text nodes, never as markup.
"use strict";

/** h("p.note", {title: "…"}, "text", child, [children]). Children that are false or null are left out. */
function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const link = (href, ...content) => h("a", { href }, content);
const note = (...content) => h("p.note", content);
const section = (title, ...content) => h("section", h("h2", title), content);
const joined = (items, between = ", ") =>
  items.filter(Boolean).flatMap((item, index) => (index ? [between, item] : [item]));

const NUMBER = new Intl.NumberFormat("en");
const count = (value) => (value == null ? "–" : NUMBER.format(value));
const some = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const fixed = (value, digits = 2) => (value == null ? "–" : value.toFixed(digits).replace("-", "−"));
const percent = (value, digits = 1) => (value == null ? "–" : `${fixed(100 * value, digits)}%`);
const pValue = (value) => (value != null && value < 0.001 ? "< 0.001" : fixed(value, 3));
const interval = (row, format = fixed) => (row.low == null ? "–" : `${format(row.low)} to ${format(row.high)}`);
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const METHODS = { showtell: "Show and tell", retell: "Retell", lda: "LDA of the passages", topicgpt: "TopicGPT-lite" };
const lensName = (row) => joined([row.lm, row.prompt, row.repeat > 1 && `run ${row.repeat}`]).join("");
const methodName = (row) => (METHODS[row.method] ?? row.method) + (row.lm ? ` (${lensName(row)})` : "");
const modelName = (model) =>
  `${methodName(model)}, ${some(model.k, "topic")}${model.seed > 1 ? `, seed ${model.seed}` : ""}`;
const modelNamed = (id) => study.models.filter((model) => model.model_id === id).map(modelName)[0] ?? id;

const bookLink = (book) => link(address("book", book.book_id), h("cite", book.title));
const topicLink = ({ topic, label }, options) =>
  link(address("topic", topic, options), h("span.no", topic), " ", label);
const passagesLink = (options, ...content) => link(address("passages", "", options), content);

const SIGNS = { supported: "✓", "not supported": "✗", "not yet tested": "○" };
const verdict = (text) =>
  h(`span.verdict.${text.replaceAll(" ", "-")}`, h("span", { ariaHidden: "true" }, SIGNS[text], " "), text);

/** A figure beside a rule of its length. */
function bar(value, most, figure) {
  const rule = h("span");
  rule.style.width = `${most ? (100 * value) / most : 0}%`;
  return h("span.bar", h("span.figure", figure), h("span.track", rule));
}

/** A column is [heading, row => content, class]. A long table starts short, with a button for more. */
function table(rows, columns, first = 60) {
  const kept = columns.filter(Boolean);
  const cell = (tag, kind, content) => h(kind ? `${tag}.${kind}` : tag, content);
  const line = (row) =>
    h(
      "tr",
      kept.map(([, show, kind]) => cell("td", kind, [show(row)])),
    );
  const body = h("tbody");
  const more = h("button.more", {
    type: "button",
    onclick: () => extend(500).querySelector("a")?.focus({ preventScroll: true }),
  });
  function extend(by) {
    const added = rows.slice(body.rows.length, body.rows.length + by).map(line);
    body.append(...added);
    const left = rows.length - body.rows.length;
    Object.assign(more, {
      hidden: !left,
      textContent: `Show ${left > 500 ? "500 of the other" : "the other"} ${count(left)}`,
    });
    return added[0];
  }
  extend(rows.length > first + 3 ? first : first + 3);
  const head = h(
    "thead",
    h(
      "tr",
      kept.map(([heading, , kind]) => cell("th", kind, heading)),
    ),
  );
  return rows.length ? h("div.table", h("div.scrolls", h("table", head, body)), more) : null;
}

/** A menu that changes one option of the address. `choices` are [value, text]. */
function menu(option, label, choices, chosen = here.options[option] ?? "", id = option) {
  const onchange = (event) => (location.hash = amended({ [option]: event.target.value }));
  const entries = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return (
    choices.length > 1 && h("label.control", h("span", label), h("select", { id: `choose-${id}`, onchange }, entries))
  );
}

const modelMenu = (model) =>
  model &&
  menu(
    "model",
    "Model",
    study.models.map((each) => [each.model_id, modelName(each)]),
    model.model_id,
  );

function filterMenu(id = "where") {
  const choices = study.filters.map((pair) => [condition(pair), pair.join(": ")]);
  return menu("where", "Books", [["", "All"], ...choices], here.options.where ?? "", id);
}

/** A line that leads to the sections of a long page. */
function contents(sections) {
  const entry = ({ firstChild: heading }) => {
    const onclick = () => (Object.assign(heading, { tabIndex: -1 }).focus(), heading.scrollIntoView());
    return h("button", { type: "button", onclick }, heading.textContent);
  };
  return h("nav.contents", { ariaLabel: "On this page" }, joined(sections.map(entry), " · "));
}

const controls = (...items) => items.some(Boolean) && h("div.controls", items);
