// Passages as they are read: the text, with its retelling and topics in the margin.
"use strict";

const A_PAGE = 10;

/** `model` has its passage topics. `options` has the phrases to mark, and a remark for each passage. */
async function passageCards(numbers, model, { phrases = [], everyLens = false, remark } = {}) {
  const list = await load("passages");
  const wanted = new Set(numbers);
  const rows = model ? indices(model.placed.n, (n) => wanted.has(n)) : [];
  const topics = groupBy(
    rows.sort((a, b) => model.placed.rank[a] - model.placed.rank[b]),
    (row) => model.placed.n[row],
  );
  return Promise.all(
    numbers.map(async (n) => {
      const [[passage], retellings] = await Promise.all([textsOf("passages", n), textsOf("retellings", n)]);
      const own = retellings.filter((each) => each.usable && model && lensName(each) === lensName(model));
      const book = study.books[list.book[n]];
      const told = (everyLens ? retellings : own).map((each) => retelling(each, phrases));
      return h(
        "div.passage",
        h(
          "p.source",
          bookLink(book),
          book.author && `, ${book.author}`,
          " · ",
          link(address("passage", list.id[n]), placeName(list, n)),
          remark?.(n),
        ),
        passage &&
          h("blockquote", { lang: book.fields.get("language"), dir: "auto" }, paragraphs(passage.text, phrases)),
        !passage && study.book_text === "excerpts" && note("This edition has no excerpt of this passage."),
        h("aside", told, passageTopics(model, topics.get(n) ?? [])),
      );
    }),
  );
}

const paragraphs = (text, phrases) => text.split(/\n\s*\n/).map((paragraph) => h("p", marked(paragraph, phrases)));

function placeName(list, n) {
  const name = list.quote[n] ? "the lead-up to a quote" : `passage ${count(list.position[n])}`;
  return `${name}, ${percent(list.place[n], 0)} through`;
}

const retelling = (row, phrases) =>
  h(
    "div.retelling",
    h("p.rubric", `Retelling (${lensName(row)})`, !row.usable && ` · not used: ${row.status.replace("_", " ")}`),
    paragraphs(row.cut ? `${row.text} …` : row.text, phrases),
  );

function passageTopics(model, rows) {
  if (!rows.length) return null;
  const { topic, permille, inferred, rank } = model.placed;
  const weight = (row) => (model.weights === "rank" ? `no. ${rank[row]}` : percent(permille[row] / 1000, 0));
  const entry = (row) => h("li", topicLink(findTopic(model, topic[row])), h("span.weight", weight(row)));
  const shown = rows.filter((row, place) => !place || permille[row] >= 10);
  return [
    h("p.rubric", inferred[rows[0]] ? "Topics, placed without a retelling" : "Topics"),
    h("ul.topics", shown.map(entry)),
  ];
}

/** One page of a list of passages. */
async function pagedPassages(numbers, model, options) {
  const pages = Math.ceil(numbers.length / A_PAGE);
  const page = Math.max(1, Math.min(parseInt(here.options.page) || 1, pages));
  const turn = (to, text) => (to >= 1 && to <= pages ? link(amended({ page: to }), text) : h("span"));
  return [
    await passageCards(numbers.slice((page - 1) * A_PAGE, page * A_PAGE), model, options),
    pages > 1 &&
      h(
        "nav.turn",
        { ariaLabel: "Pages" },
        turn(page - 1, "← Previous"),
        `Page ${count(page)} of ${count(pages)}`,
        turn(page + 1, "Next →"),
      ),
  ];
}

/** A topic's passages, best first. Those in which it has under a hundredth are none of its own. */
const passagesOf = (model, topic) =>
  indices(model.placed.topic, (each, row) => each === topic && model.placed.permille[row] >= 10).map(
    (row) => model.placed.n[row],
  );

/** Which of a book's `parts` equal parts a passage lies in, from 1. */
const partOf = (list, n, parts) => Math.min(Math.floor(list.place[n] * parts), parts - 1) + 1;
