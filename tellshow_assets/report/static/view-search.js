"use strict";

views.search = async (_, options) => {
  const phrases = parseQuery(options.q ?? "");
  const kinds = ["passages", "retellings"].filter((kind) => study[kind]);
  const input = h("input", {
    id: "query",
    type: "search",
    value: options.q ?? "",
    ariaLabel: "Words to find",
    autocomplete: "off",
  });
  input.dataset.focus = "";
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = amended({ q: input.value.trim() });
  };
  const scopes = [
    ["", "Passages and retellings"],
    ["passages", "Passages"],
    ["retellings", "Retellings"],
  ];
  const model = await loadModel(options.model, "passage-topics");
  const searched = kinds.filter((kind) => !options.in || kind === options.in);
  return [
    h("h1", "Search"),
    h("form.search", { role: "search", onsubmit }, input, h("button", "Search")),
    controls(kinds.length > 1 && menu("in", "In", scopes), kinds.length > 0 && filterMenu()),
    !kinds.length && note("This edition leaves out the books’ text, so only titles, authors and topics are searched."),
    kinds.length > 0 &&
      study.book_text === "excerpts" &&
      note("This edition has only excerpts of the books, and only those are searched, so its counts are not the books’."),
    phrases.length
      ? [namesakes(phrases, model), searched.length > 0 && (await searchResults(searched, phrases, model, options))]
      : note(
          "A passage must have all the words, whatever their case and accents. Put a phrase in “quotes”, and end a word with * for any ending, as in griev*.",
        ),
  ];
};

function namesakes(phrases, model) {
  const has = (text) => phrases.every((phrase) => spans(text, [phrase]).length);
  const topics = model?.topics.filter((topic) => has(`${topic.label} ${topic.words}`)) ?? [];
  const books = study.books.filter((book) => has(`${book.title} ${book.author ?? ""}`));
  const entry = (name, links) =>
    links.length > 0 && [h("dt", name), h("dd", joined(links.slice(0, 20), "; "), links.length > 20 && "; …")];
  return (
    topics.length + books.length > 0 &&
    h(
      "dl.facts",
      entry(
        "Topics",
        topics.map((topic) => topicLink(topic)),
      ),
      entry("Books", books.map(bookLink)),
    )
  );
}

async function searchResults(kinds, phrases, model, options) {
  const [list, ...hits] = await Promise.all([load("passages"), ...kinds.map((kind) => passagesWith(kind, phrases))]);
  const only = options.book && findBook(options.book);
  const chosen = study.books.map((book) => meets(book, options.where) && (!only || book === only));
  const numbers = [...new Set(hits.flat())].filter((n) => chosen[list.book[n]]).sort((a, b) => a - b);
  const byBook = [...groupBy(numbers, (n) => list.book[n])].sort((a, b) => b[1].length - a[1].length);
  const scope = only
    ? [bookLink(only), ". ", link(amended({ book: "" }), "Search all the books.")]
    : `${some(byBook.length, "book")}.`;
  return [
    h(
      "p.lead",
      { role: "status" },
      numbers.length || only ? [`${some(numbers.length, "passage")} in `, scope] : "No passage has that.",
    ),
    byBook.length > 1 &&
      h(
        "details",
        h("summary", "By book"),
        table(
          byBook,
          [
            ["Book", ([book]) => bookLink(study.books[book])],
            [
              "Passages",
              ([book, own]) =>
                bar(
                  own.length,
                  byBook[0][1].length,
                  link(amended({ book: study.books[book].book_id }), count(own.length)),
                ),
              "wide",
            ],
          ],
          15,
        ),
      ),
    await pagedPassages(numbers, model, { phrases, everyLens: true }),
  ];
}
