"use strict";

views.questions = async () => {
  const data = await load("questions");
  return [
    h("h1", "The study’s questions"),
    [...groupBy(data.answers, (row) => row.question)].map(([name, rows]) => question(data, name, rows)),
  ];
};

function question(data, name, rows) {
  const topics = data.topics
    .filter((row) => row.question === name)
    .map((row) => topicLink(row, { model: row.model_id }));
  const points = (value) => fixed(value == null ? null : 100 * value);
  const measures = { share: "Share, %", trend: "Trend, points a decade", difference: "Difference, points" };
  return section(
    capital(name),
    h("p.prose", "Measured by ", joined(topics, " and "), "."),
    studyChart(data, "question", name),
    [...groupBy(rows, (row) => row.measure)].reverse().map(([measure, own]) =>
      table(
        own,
        [
          ["Group", (row) => row.cell.replaceAll("=", ": "), "wide"],
          [measures[measure], (row) => points(row.value), "number"],
          ["95% interval", (row) => interval(row, points), "number"],
          ["Across seeds", (row) => interval({ low: row.seed_low, high: row.seed_high }, points), "number"],
          ["Books", (row) => count(row.books), "number"],
          ["Authors", (row) => count(row.authors), "number"],
        ],
        20,
      ),
    ),
  );
}
