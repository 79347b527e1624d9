"use strict";

views.passage = async (id, options) => {
  const [model, list, sets] = await Promise.all([
    loadModel(options.model, "passage-topics"),
    load("passages"),
    load("sets"),
  ]);
  const n = found(list.id.indexOf(id), `passage ${id}`);
  const book = study.books[list.book[n]];
  const chapter = list.chapters.find((row) => row.book === book.number && row.chapter === list.chapter[n]);
  const follows = (other) => list.book[other] === book.number && !list.quote[other] && !list.quote[n];
  const turn = (other, name, text) =>
    follows(other) ? h("a", { id: name, href: address("passage", list.id[other]) }, text) : h("span");
  const labels = sets.filter(([name, numbers]) => name !== "labelled with a theme" && numbers.includes(n));
  return [
    h("div.kicker", capital(placeName(list, n)), chapter?.title && ` · ${chapter.title}`),
    h("h1", bookLink(book)),
    controls(modelMenu(model)),
    h(
      "nav.turn",
      { ariaLabel: "Passages" },
      turn(n - 1, "before", "← The passage before"),
      turn(n + 1, "after", "The passage after →"),
    ),
    await passageCards([n], model, { everyLens: true }),
    labels.length > 0 &&
      note(
        "Among the passages ",
        joined(
          labels.map(([set]) => passagesLink({ set }, set)),
          "; ",
        ),
        ".",
      ),
    note("Its id, for annotations and queries: ", h("code", id)),
  ];
};
