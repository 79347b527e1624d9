"use strict";

const MAPPED_TOPICS = 10;

views.book = async (id, options) => {
  const book = findBook(id);
  const [model, list] = await Promise.all([loadModel(options.model, "passage-topics", "details"), load("passages")]);
  const chunks = indices(list.book, (each, n) => each === book.number && !list.quote[n]);
  const topics = bookTopics(model, model?.details.shares.find(([each]) => each === id)?.[1]);
  const differs = (field) => study.books.some((other) => other.fields.get(field) !== book.fields.get(field));
  const fields = [...book.fields].filter(([field]) => !["author", "decade"].includes(field) && differs(field));
  const usual = (row) => findTopic(model, row.topic).share;
  const mapped = topics.slice(0, MAPPED_TOPICS).filter((row, rank) => !rank || row.share >= 0.005);
  const rows = indices(model?.placed.n ?? [], (n) => n >= chunks[0] && n <= chunks.at(-1));
  const placed = groupBy(rows, (row) => model.placed.n[row]);
  return [
    h("div.kicker", joined([book.author, book.year], " · ")),
    h("h1", h("cite", book.title)),
    h(
      "p.lead",
      `${count(book.words)} words in `,
      passagesLink({ book: id }, some(chunks.length, "passage")),
      ". ",
      link(address("passage", list.id[chunks[0]]), "Start at the first."),
    ),
    fields.length > 0 && note(fields.map((pair) => pair.join(": ")).join(" · ")),
    controls(modelMenu(model)),
    model && !topics.length && h("p.notice", "This model has none of this book’s passages."),
    topics.length > 0 && [
      section("From first page to last", bookMap(book, model, list, chunks, placed, mapped)),
      section(
        "Its themes",
        table(
          topics,
          [
            ["Topic", (row) => topicLink(row)],
            [
              "Share of the book",
              (row) =>
                bar(row.share, topics[0].share, passagesLink({ topic: row.topic, book: id }, percent(row.share))),
              "wide",
            ],
            ["Of the corpus", (row) => percent(usual(row)), "number.optional"],
          ],
          MAPPED_TOPICS,
        ),
      ),
    ],
    chapters(book, model, list, placed),
  ];
};

/** Each topic's mean weight in those of these passages that the model has. `placed` has its rows by passage. */
function meanWeights(model, placed, numbers) {
  const modelled = numbers.filter((n) => placed.has(n));
  const means = new Map();
  for (const row of modelled.flatMap((n) => placed.get(n))) {
    const topic = model.placed.topic[row];
    means.set(topic, (means.get(topic) ?? 0) + model.placed.permille[row] / 1000 / modelled.length);
  }
  return means;
}

function bookMap(book, model, list, chunks, placed, topics) {
  const narrow = isNarrow();
  const parts = Math.min(narrow ? 20 : 50, Math.ceil(placed.size / 1.5));
  const stretches = [...groupBy(chunks, (n) => partOf(list, n, parts))]
    .map(([part, numbers]) => ({ part, means: meanWeights(model, placed, numbers), name: stretchName(part, parts) }))
    .filter((stretch) => stretch.means.size);
  const behind = (part, topic) => address("passages", "", { book: book.book_id, part, of: parts, topic });
  const values = stretches.flatMap(({ part, means, name }) =>
    topics.map(({ topic, label }) => {
      const weight = means.get(topic) ?? 0;
      const cell = { name: `${topic}  ${label}`, from: (part - 1) / parts, to: part / parts, weight };
      return {
        ...cell,
        tip: `${label}, ${name}: ${percent(weight, 0)}`,
        link: behind(part, weight >= 0.01 ? topic : ""),
      };
    }),
  );
  const height = 26 * topics.length + 105;
  const spec = {
    data: { values },
    width: "container",
    height,
    room: height + 8,
    autosize: "fit",
    mark: { type: "rect", cursor: "pointer", stroke: "#fdfcf8", strokeWidth: 1 },
    encoding: {
      x: {
        field: "from",
        type: "quantitative",
        title: null,
        scale: { domain: [0, 1] },
        axis: { format: "%", tickCount: narrow ? 2 : 5, grid: false },
      },
      x2: { field: "to" },
      y: {
        field: "name",
        type: "nominal",
        sort: null,
        title: null,
        axis: { labelLimit: narrow ? 110 : 240, ticks: false, domain: false, labelPadding: 8 },
      },
      color: {
        field: "weight",
        type: "quantitative",
        title: "Mean weight",
        scale: { domainMin: 0, range: ["#f1efe8", "#5aa2cf", "#06375c"], interpolate: "lab" },
        legend: {
          orient: "bottom",
          format: "%",
          gradientLength: 120,
          gradientThickness: 8,
          titleOrient: "left",
          tickCount: 2,
        },
      },
      ...TIP,
    },
  };
  const caption = [
    "The book’s main topics, counting each passage’s strongest three. Choose a cell to read its passages.",
    placed.size < chunks.length &&
      ` This model has only ${count(placed.size)} of the ${count(chunks.length)} passages, and is blank where it has none.`,
  ];
  return figure(
    spec,
    caption,
    asTable(stretches, [
      ["Place", (row) => link(behind(row.part), row.name)],
      ["Strongest topics", (row) => strongestOf(model, row.means), "small"],
    ]),
  );
}

const stretchName = (part, parts) => `${percent((part - 1) / parts, 0)} to ${percent(part / parts, 0)}`;

const strongestOf = (model, means) =>
  [...means]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 2)
    .filter(([, weight]) => weight >= 0.01)
    .map(([topic, weight]) => h("div", topicLink(findTopic(model, topic)), h("span.gloss", " ", percent(weight, 0))));

function chapters(book, model, list, placed) {
  const rows = list.chapters.filter((row) => row.book === book.number);
  const numbers = (row) => Array.from({ length: row.passages }, (_, step) => row.first + step);
  return (
    rows.length > 1 &&
    section(
      "Its chapters",
      table(
        rows,
        [
          [
            "Chapter",
            (row) => passagesLink({ book: book.book_id, chapter: row.chapter }, row.title ?? `No. ${row.chapter}`),
          ],
          placed.size > 0 && [
            "Strongest topics",
            (row) => strongestOf(model, meanWeights(model, placed, numbers(row))),
            "small",
          ],
        ],
        12,
      ),
    )
  );
}
