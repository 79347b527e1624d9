"use strict";

const EDITIONS = {
  true: "This edition holds the whole text of the books.",
  excerpts: "This edition has only short excerpts of the books: of each topic’s best passages, and of each concept’s.",
  false: "This edition leaves out the books’ text and its retellings.",
};

views.overview = async (_, options) => {
  const model = await loadModel(options.model);
  return [
    h("h1", study.title),
    h("p.lead", corpusInWords()),
    study.counts.books > 0 && !document.querySelector(".edition") && note(EDITIONS[study.book_text]),
    model && section("Themes, by size", controls(modelMenu(model)), themesTable(model), themesNote(model)),
    study.counts.books > 0 && section("What was left out", h("p.prose", leftOutInWords())),
  ];
};

function corpusInWords() {
  const { books, words, passages, sampled, retold, first_year: first, last_year: last } = study.counts;
  if (!books)
    return ["This study has no books. Its results are under ", link(address("validation"), "Validation"), "."];
  return [
    link(address("books"), some(books, "book")),
    study.authors > 1 && ` by ${some(study.authors, "author")}`,
    first !== last && `, from ${first} to ${last}`,
    `: ${count(words)} words in `,
    passagesLink({}, some(passages, "passage")),
    ".",
    study.models.length > 0 && ` The topics were found in ${sampled === passages ? "all" : count(sampled)} of those`,
    study.models.length > 0 &&
      (retold ? `, and a language model retold ${retold === sampled ? "each" : count(retold)}.` : "."),
  ];
}

function themesTable(model) {
  const topics = [...model.topics].sort((a, b) => b.share - a.share);
  return table(
    topics,
    [
      ["Topic", (row) => [h("div.entry", topicLink(row)), h("div.gloss", otherWords(row))]],
      [
        "Share of the text",
        (row) => bar(row.share, topics[0].share, passagesLink({ topic: row.topic }, percent(row.share))),
        "wide",
      ],
      topics[0].books != null && ["Books", (row) => count(row.books), "number.optional"],
      topics[0].stability != null && ["Stability", (row) => fixed(row.stability), "number.optional"],
      topics[0].sound != null && ["Trust", (row) => h(row.sound ? "span" : "span.doubt", trustInWords(row)), "small"],
    ],
    200,
  );
}

/** A label is often the topic's first words, which need no repeating. */
const otherWords = ({ label, words }) => (words.startsWith(`${label}, `) ? words.slice(label.length + 2) : words);

function trustInWords(topic) {
  if (topic.sound) return "sound";
  const faults = [
    topic.stability < study.stable && "unstable",
    topic.book_share > study.one_book && "mostly one book’s",
  ];
  return faults.filter(Boolean).join(", ") || "no passages of its own";
}

const themesNote = (model) =>
  model.topics[0].sound != null &&
  note(
    "Stability is how well a topic recurs when the model is fitted with another seed, up to 1. A sound topic is stable, and is not mostly one book’s.",
  );

function leftOutInWords() {
  const { rejected, unusable, unmatched, names } = study.counts;
  const parts = [
    rejected && `${count(rejected)} ${rejected === 1 ? "file, part or row" : "files, parts or rows"}`,
    unusable && some(unusable, "unusable retelling"),
    unmatched && some(unmatched, "unplaced quote"),
    names && `${some(names, "name")}, kept out of the topics`,
  ].filter(Boolean);
  return parts.length ? [parts.join("; "), ". ", link(address("left-out"), "See each, with its reason.")] : "Nothing.";
}
