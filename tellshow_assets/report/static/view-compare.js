"use strict";

views.compare = async () => {
  const data = await load("compare");
  return [h("h1", "Methods compared"), leaderboard(data), kSweep(data), goldThemes(data), ratings(data)];
};

/** A method and its k, as a link to the topics of its first seed. */
function familyLink(row) {
  const model = study.models.find((each) => methodName(each) === methodName(row) && each.k === row.k);
  return link(address("overview", "", { model: model.model_id }), methodName(row));
}

/** A column of figures, if any row has one. */
const figures = (rows, heading, name, format = fixed) =>
  rows.some((row) => row[name] != null) && [heading, (row) => format(row[name]), "number"];

function leaderboard(data) {
  const rows = data.leaderboard;
  const labelled = rows.some((row) => row.precision != null);
  return (
    rows.length > 0 &&
    section(
      labelled ? "Against labelled passages" : "Without labels",
      h(
        "p.prose",
        labelled
          ? "Precision is the share of pairs of labelled passages with the same strongest topic that also have a theme in common. Chance is what topics dealt out at random would get."
          : "This study has no labelled passages, so nothing here says which method finds readers’ themes best.",
      ),
      studyChart(data, "leaderboard"),
      table(rows, [
        ["Method", familyLink, "roomy"],
        figures(rows, "k", "k", count),
        figures(rows, "Precision", "precision"),
        rows.some((row) => row.low != null) && ["95% interval", (row) => interval(row), "number"],
        figures(rows, "Chance", "chance"),
        figures(rows, "Lift across books", "lift_across_books"),
        figures(rows, "Recall", "recall"),
        figures(rows, "Passages", "labelled", (value) => passagesLink({ set: "labelled with a theme" }, count(value))),
        figures(rows, "Largest topic", "largest_topic", percent),
        figures(rows, "Coherence", "npmi"),
        !labelled && figures(rows, "Diversity", "diversity"),
      ]),
      note(
        "Means over seeds. ",
        labelled && "Lift across books is precision minus chance, on pairs from different books only. ",
        "Coherence (NPMI) is measured in each method’s own texts.",
      ),
    )
  );
}

function kSweep(data) {
  const rows = data.k_sweep;
  const swept = new Set(rows.map(methodName)).size < rows.length;
  return (
    rows.length > 0 &&
    section(
      swept ? "The number of topics" : "Stability",
      studyChart(data, "k_sweep"),
      table(rows, [
        ["Method", familyLink, "roomy"],
        ["k", (row) => [row.recommended && "★ ", row.k], "number"],
        figures(rows, "Seeds", "seeds", count),
        figures(rows, "Stability", "stability"),
        figures(rows, "From the main book", "book_share", (value) => percent(value, 0)),
        figures(rows, "Sound topics", "sound_topics", (value) => fixed(value, 1)),
      ]),
      swept
        ? note("★ marks the smallest k with the most sound topics.")
        : note("To compare numbers of topics, give several in study.toml, as in ", h("code", "k = [20, 50, 100]"), "."),
    )
  );
}

function goldThemes({ themes }) {
  const models = study.models.filter((model) => themes.some((row) => row.model_id === model.model_id));
  const cell = ({ model_id: model }, rows) =>
    rows
      .filter((row) => row.model_id === model)
      .map((row) => [
        topicLink(row, { model }),
        " ",
        h("span.gloss", passagesLink({ model, topic: row.topic, set: `labelled ${row.theme}` }, fixed(row.weight))),
      ]);
  return (
    themes.length > 0 &&
    section(
      "Each labelled theme’s most prominent topic",
      table(
        [...groupBy(themes, (row) => row.theme)],
        [
          ["Theme", ([theme]) => passagesLink({ set: `labelled ${theme}` }, theme)],
          ...models.map((model) => [modelName(model), ([, rows]) => cell(model, rows), "small.roomy"]),
        ],
      ),
      note("The figure is the topic’s mean weight in the theme’s passages."),
    )
  );
}

function ratings({ relatedness, relevance }) {
  const start = [
    ["Model", (row) => modelNamed(row.model_id)],
    ["Rated by", (row) => row.rated_by],
    ["Tasks", (row) => count(row.n), "number"],
  ];
  const grades = ["very", "somewhat", "not"].map((grade) =>
    figures(relatedness, `${capital(grade)} related`, `${grade}_related`, percent),
  );
  const ranks = [1, 2, 3].map((rank) => figures(relevance, `Topic ${rank}`, `topic_${rank}`));
  return [
    relatedness.length > 0 && section("Rated relatedness of those topics", table(relatedness, [...start, ...grades])),
    relevance.length > 0 &&
      section(
        "Rated relevance of a passage’s topics, from 1 to 3",
        table(relevance, [
          ...start,
          ...ranks,
          figures(relevance, "Intruder", "intruder"),
          figures(relevance, "p", "u_p", pValue),
        ]),
      ),
  ];
}
