"use strict";

const RELATIONS = {
  "topic to concept": "Do a topic’s words read as the concept?",
  "concept to annotations": "Do annotators agree where it is present?",
  "annotations to topic": "Is the topic higher there?",
  "all three": "May a topic stand for the concept?",
};
const STATISTICS = {
  krippendorff_alpha: "Krippendorff’s α",
  fleiss_kappa: "Fleiss’s κ",
  cohen_kappa: "Cohen’s κ",
  cohen_kappa_linear: "Linear κ",
  cohen_kappa_quadratic: "Quadratic κ",
  percent: "Agree, %",
};

views.validation = async () => {
  const data = await load("validation");
  const concepts = [...groupBy(data.verdicts, (row) => row.concept)];
  const judged =
    (relation) =>
    ([, rows]) =>
      rows.filter((row) => row.relation === relation).map((row) => verdict(row.verdict));
  return [
    h("h1", "Validation"),
    h(
      "p.lead",
      "Following Schröter and Du, a topic may stand for a concept only when three relations hold: between its words, the concept, and what annotators find in the texts.",
    ),
    concepts.length > 0 &&
      section(
        "Concepts",
        table(concepts, [
          ["Concept", ([concept]) => h("div.entry", link(address("concept", concept), concept)), "roomy"],
          ...Object.entries(RELATIONS).map(([relation, question]) => [
            question,
            judged(relation),
            relation === "all three" ? "small" : "small.optional",
          ]),
        ]),
      ),
    data.agreement.length > 0 &&
      section("Agreement", studyChart(data, "agreement"), agreementTable(data, data.agreement)),
    notesSection(data.notes),
    section(
      "Data checks",
      table(
        data.checks,
        [
          ["Failed check", (row) => row.check_name.replaceAll("_", " ")],
          ["In", (row) => [row.file, row.line != null && `, line ${row.line}`], "path"],
          ["Why", (row) => row.reason, "long"],
        ],
        15,
      ) ?? h("p", "No check of the annotations and ratings failed."),
    ),
  ];
};

function notesSection(rows) {
  const item = (row) => {
    if (row.book == null) return row.item;
    const book = study.books[row.book];
    return row.passage_id
      ? link(address("passage", row.passage_id), "A passage of ", h("cite", book.title))
      : bookLink(book);
  };
  const columns = [
    ["On", item, "wide"],
    ["Annotator", (row) => row.annotator, "small.roomy"],
    ["Note", (row) => row.note ?? h("span.gloss", "Left out, since it may quote a book."), "long"],
  ];
  return rows.length > 0 && section("Annotators’ notes", table(rows, columns, 10));
}

function agreementTable(data, rows) {
  const groups = [...groupBy(rows, (row) => JSON.stringify([row.code, row.annotator_a, row.annotator_b])).values()];
  const value = (statistic) => (group) =>
    group
      .filter((row) => row.statistic === statistic)
      .map((row) => h("span", { title: row.note ?? "" }, fixed(row.value, statistic === "percent" ? 0 : 2)));
  const disputed = ([{ code, annotator_a: pair }]) =>
    data.disputes
      .filter((row) => !pair && row.code === code && row.passages)
      .map((row) => passagesLink({ set: `disputed as to ${code}` }, count(row.passages)));
  const statistics = Object.entries(STATISTICS).filter(([statistic]) =>
    rows.some((row) => row.statistic === statistic),
  );
  return table(
    groups,
    [
      ["Code", ([row]) => row.code],
      ["Annotators", ([row]) => (row.annotator_a ? `${row.annotator_a} and ${row.annotator_b}` : "all"), "small.roomy"],
      ["Items", ([row]) => count(row.items), "number"],
      ...statistics.map(([statistic, heading]) => [heading, value(statistic), "number"]),
      groups.some((group) => disputed(group).length) && ["Disputed passages", disputed, "number"],
    ],
    20,
  );
}
