// Loading what the Python side wrote. Books and passages are known by their place in a list; `n` is a passage's.
"use strict";

const loaded = new Map();

function load(name, folder = document.body.dataset.folder) {
  const path = `${folder}/${name}.js`;
  const fetch = (resolve, reject) => {
    const element = Object.assign(document.createElement("script"), { src: path });
    element.onload = element.onerror = ({ type }) => {
      element.remove();
      if (type === "load") return resolve(element.data);
      loaded.delete(path);
      reject(new Error("A part of the report is missing. If the study has been run again, reload this page."));
    };
    document.head.append(element);
  };
  if (!loaded.has(path)) loaded.set(path, new Promise(fetch));
  return loaded.get(path);
}

async function loadStudy() {
  const data = await load("study");
  data.books.forEach((book, number) => Object.assign(book, { number, fields: new Map(book.fields) }));
  data.models.forEach((model, number) => Object.assign(model, { number }));
  return { ...data, bookById: new Map(data.books.map((book) => [book.book_id, book])) };
}

/** What a first click is likely to need, while the reader looks at the first page. */
async function loadAhead() {
  const names = study?.models.length ? ["passages", "passage-topics-0", "details-0", "course-0"] : [];
  for (const name of names) await load(name);
  if (names.length) await load("vega", study.charts);
}

/** The model that the address names, or the leading one, with these of its files. */
async function loadModel(modelId, ...parts) {
  if (!study.models.length) return undefined;
  const model = found(
    study.models.find((each) => !modelId || each.model_id === modelId),
    `model ${modelId}`,
  );
  const files = await Promise.all(["topics", ...parts].map((part) => load(`${part}-${model.number}`)));
  const [topics, ...rest] = files;
  const named = Object.fromEntries(
    parts.map((part, index) => [part === "passage-topics" ? "placed" : part, rest[index]]),
  );
  return { ...model, topics, ...named };
}

const findBook = (id) => found(study.bookById.get(id), `book ${id}`);
const findTopic = (model, number) => found(model?.topics[number - 1], `topic ${number}`);

/** The indices of a long column at which `test` holds. */
function indices(column, test) {
  const kept = [];
  for (let index = 0; index < column.length; index++) if (test(column[index], index)) kept.push(index);
  return kept;
}

function groupBy(rows, key) {
  const groups = new Map();
  for (const row of rows) (groups.get(key(row)) ?? groups.set(key(row), []).get(key(row))).push(row);
  return groups;
}

/** A condition is written FIELD=VALUE. */
const condition = ([field, value]) => `${field}=${value}`;
const meets = (book, ...conditions) =>
  conditions.every((text) => !text || [...book.fields].some((pair) => condition(pair) === text));
