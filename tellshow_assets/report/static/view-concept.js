"use strict";

views.concept = async (name, options) => {
  const data = await load("validation");
  const own = (rows) => rows.filter((row) => row.concept === name);
  const [concept] = own(data.concepts);
  found(concept ?? own(data.verdicts)[0], `concept ${name}`);
  const agreement = data.agreement.filter((row) => row.code === concept?.code);
  const annotations = concept ? [codedItems(data, concept), agreementTable(data, agreement)] : [];
  const errors = await closeReading(own(data.readings), options);
  const candidates = own(data.tests);
  const thresholds = studyChart(data, "thresholds", name);
  return [
    h("div.kicker", "Concept"),
    h("h1", capital(name)),
    concept?.definition && h("p.lead", concept.definition),
    concept?.model_labelled && h("p.notice", "Some or all of its annotations are model-labelled."),
    section(
      "The three relations",
      own(data.verdicts).map((row) =>
        h(
          "div.relation",
          h("h3", RELATIONS[row.relation], " ", verdict(row.verdict)),
          h("p.prose", row.evidence),
          row.next_step && note("Next: ", row.next_step),
        ),
      ),
    ),
    annotations.some(Boolean) && section("Its annotations", annotations),
    concept && notesSection(notesOn(data, concept.code)),
    candidates.length > 0 &&
      section("The candidates", candidatesTable(candidates), own(data.searches).map(searchResult)),
    thresholds && section("Finding it by a threshold", thresholds),
    errors,
  ];
};

function codedItems(data, { code }) {
  const items = (row) =>
    joined(
      [
        row.passages > 0 && passagesLink({ set: `coded ${code}: ${row.value}` }, some(row.passages, "passage")),
        ...row.books.map((book) => bookLink(study.books[book])),
      ],
      "; ",
    );
  const rows = data.values.filter((row) => row.code === code && row.passages + row.books.length);
  return table(rows, [
    [`Value of ${code}`, (row) => row.value, "wide"],
    ["Items", items],
  ]);
}

/** The notes beside a code, or beside any that it is derived from. */
function notesOn(data, code) {
  const withParts = (name) => [
    name,
    ...(data.codebook.find((row) => row.code === name)?.parts ?? []).flatMap(withParts),
  ];
  const codes = withParts(code);
  return data.notes.filter((row) => row.codes.some((each) => codes.includes(each)));
}

function candidatesTable(rows) {
  const name = (row) =>
    row.label ? [topicLink(row, { model: row.model_id }), h("div.gloss", modelNamed(row.model_id))] : row.feature;
  return [
    table(
      rows,
      [
        ["Candidate", name, "roomy"],
        figures(rows, "Mean with", "mean_yes", (value) => fixed(value, 3)),
        figures(rows, "Mean without", "mean_no", (value) => fixed(value, 3)),
        figures(rows, "Welch’s t", "welch_t"),
        figures(rows, "Cohen’s d", "cohen_d"),
        figures(rows, "Accuracy", "accuracy"),
        figures(rows, "Corrected p", "corrected_p", pValue),
        ["Verdict", (row) => verdict(row.verdict), "small"],
      ],
      6,
    ),
    note(
      `Accuracy is on held-out books, where chance is ${fixed(rows[0].chance)}`,
      rows[0].baseline_accuracy != null && ` and the commonest words reach ${fixed(rows[0].baseline_accuracy)}`,
      ".",
    ),
  ];
}

const searchResult = (row) =>
  h(
    "p.prose",
    `A search on half of the books chose topic ${row.topic} of ${row.model_id} (${row.topic_words}). `,
    `On the other half its accuracy is ${fixed(row.test_accuracy)}, with p ${pValue(row.test_p)}.`,
  );

async function closeReading(rows, options) {
  const models = study.models.filter((model) => rows.some((row) => row.model_id === model.model_id));
  if (!models.length) return null;
  const model = await loadModel(
    (models.find((each) => each.model_id === options.model) ?? models[0]).model_id,
    "passage-topics",
  );
  const lists = groupBy(
    rows.filter((row) => row.model_id === model.model_id),
    (row) => row.listed_as,
  );
  const names = [
    ["false positive", "High scores, though annotated as without it"],
    ["false negative", "Low scores, though annotated as with it"],
    ["read next", "The highest scores, of those not yet annotated"],
  ].filter(([kind]) => lists.has(kind));
  const chosen = lists.has(options.read) ? options.read : names[0][0];
  const scores = new Map(lists.get(chosen).map((row) => [row.n, row.score]));
  const topics = lists
    .get(chosen)[0]
    .topics.split("+")
    .map((topic) => topicLink(findTopic(model, topic), { model: model.model_id }));
  const cards = await passageCards([...scores.keys()], model, { remark: (n) => ` · score ${fixed(scores.get(n))}` });
  return section(
    "The worst errors, and what to read next",
    controls(
      menu(
        "model",
        "Model",
        models.map((each) => [each.model_id, modelName(each)]),
        model.model_id,
      ),
      menu("read", "Passages", names, chosen),
    ),
    note(Object.fromEntries(names)[chosen], ". Scored by ", joined(topics, " and "), "."),
    cards,
  );
}
