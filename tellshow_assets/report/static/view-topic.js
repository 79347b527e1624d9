"use strict";

views.topic = async (number, options) => {
  const [model, list] = await Promise.all([
    loadModel(options.model, "passage-topics", "details", "course"),
    load("passages"),
  ]);
  const topic = findTopic(model, Number(number));
  const filter = model.number === 0 ? study.filters.map(condition).indexOf(options.where) : -1;
  const where = filter < 0 ? "" : options.where;
  const course = where ? await load(`course-0-${filter}`) : model.course;
  const chosen = study.books.map((book) => meets(book, where));
  const passages = passagesOf(model, topic.topic).filter((n) => chosen[list.book[n]]);
  const behind = (more) => address("passages", "", { topic: topic.topic, where, ...more });
  const words = topic.top ?? [];
  const linked = words.map((word) => wordLink(model, word));
  const phrases = words.slice(0, 10).flatMap(parseQuery);
  const cards = await passageCards(examples(passages, list), model, { phrases });
  const narrowing = (id) => controls(model.number === 0 && filterMenu(id));
  const turn = (step, text) =>
    model.topics[topic.topic - 1 + step] && link(address("topic", topic.topic + step, { where, by: options.by }), text);
  const sections = [
    cards.length > 0 &&
      section(
        "Its best passages",
        cards,
        h("p", link(behind(), `All ${some(passages.length, "passage")}, best first →`)),
      ),
    topicBooks(model, topic, chosen),
    topicDecades(course, topic, behind, narrowing("decades")),
    topicGroups(course, topic, behind),
    topicNarrative(model, topic, where),
    relatedTopics(model, topic),
  ].filter(Boolean);
  return [
    h(
      "div.kicker",
      h("span", `Topic ${topic.topic} · ${modelName(model)}`),
      h("span", joined([turn(-1, "← Previous"), turn(1, "Next →")], " · ")),
    ),
    h("h1", capital(topic.label)),
    h("p.words", joined(linked.slice(0, 10)), " ", h("span.lesser", joined(linked.slice(10)))),
    topicFacts(model, topic),
    contents(sections),
    narrowing("top"),
    sections,
  ];
};

/** Three of the very best, from different books if those allow. A quote's lead-up would only repeat its neighbour. */
function examples(passages, list) {
  const chunks = passages.filter((n) => !list.quote[n]);
  const candidates = (chunks.length ? chunks : passages).slice(0, 12);
  const readable = candidates.filter((n) => list.has_text[n]);
  const best = readable.length ? readable : candidates;
  const firsts = [...groupBy(best, (n) => list.book[n]).values()].map(([n]) => n);
  return [...new Set([...firsts, ...best])].slice(0, 3);
}

function wordLink(model, word) {
  const kind = ["showtell", "retell"].includes(model.method) ? "retellings" : "passages";
  return study[kind] && study.book_text === true ? link(address("search", "", { q: word, in: kind }), word) : word;
}

function topicFacts(model, topic) {
  const tests = model.details.tests.filter((row) => row.topic === topic.topic);
  const main = study.bookById.get(topic.book_id);
  const fact = (name, ...content) => [h("dt", name), h("dd", content)];
  const tested = (row) =>
    h(
      "div",
      link(address("concept", row.concept), row.concept),
      ": ",
      verdict(row.verdict),
      row.validated ? " on all three relations" : " by the annotations",
      row.corrected_p != null && ` (corrected p ${pValue(row.corrected_p)})`,
      row.verdict === "supported" && !row.validated && ", but not on all three relations",
    );
  return h(
    "dl.facts",
    fact(
      "Size",
      `${percent(topic.share)} of the modelled text`,
      main && [
        ". It is the strongest topic of ",
        passagesLink({ topic: topic.topic, first: 1 }, some(topic.passages, "passage")),
        ` in ${some(topic.books, "book")}; `,
        passagesLink({ topic: topic.topic, first: 1, book: main.book_id }, percent(topic.book_share, 0)),
        " of those are from ",
        bookLink(main),
      ],
      ".",
    ),
    fact(
      "Trust",
      topic.sound == null
        ? "Unknown, since the model was fitted with one seed."
        : [
            h(topic.sound ? "span" : "span.doubt", capital(trustInWords(topic))),
            `. Its stability across seeds is ${fixed(topic.stability)}`,
            topic.npmi != null && `, and the coherence of its words (NPMI) ${fixed(topic.npmi)}`,
            ".",
          ],
    ),
    fact("Validation", tests.length ? tests.map(tested) : "It has not been tested against annotations."),
  );
}

function topicBooks(model, topic, chosen) {
  const rows = model.details.shares
    .map(([id, shares]) => ({ book: findBook(id), share: shares[topic.topic - 1] }))
    .filter((row) => chosen[row.book.number])
    .sort((a, b) => b.share - a.share);
  const figures = (row) => passagesLink({ topic: topic.topic, book: row.book.book_id }, percent(row.share));
  return (
    rows.length > 0 &&
    section(
      "Its books",
      table(
        rows,
        [
          [
            "Book",
            (row) => [
              bookLink(row.book),
              " ",
              h("span.gloss.aside", joined([study.authors > 1 && row.book.author, row.book.year])),
            ],
          ],
          ["Share of the book", (row) => bar(row.share, rows[0].share, figures(row)), "wide"],
        ],
        8,
      ),
    )
  );
}

function sharesFigure(rows, heading, caption, along) {
  for (const row of rows)
    row.tip = `${row.value}: ${percent(row.weight)}${row.low == null ? "" : ` (${interval(row, percent)})`}, ${some(row.books, "book")}`;
  const intervals = rows.some((row) => row.low != null)
    ? "Bars are 95% intervals, from resampling authors; a point without one has too few authors."
    : "No point has enough authors for an interval.";
  return figure(
    sharesChart(along ? rows : rows.slice(0, 20), along),
    [caption, " ", intervals],
    asTable(rows, [
      [heading, (row) => row.value],
      ["Share", (row) => link(row.link, percent(row.weight)), "number"],
      ["95% interval", (row) => interval(row, percent), "number"],
      ["Books", (row) => count(row.books), "number"],
      ["Authors", (row) => count(row.authors), "number"],
    ]),
  );
}

function groupRows(course, topic, field, behind) {
  const own = (column) => column[topic.topic - 1];
  return course.groups
    .filter((group) => group.field === field)
    .map((group) => ({
      ...group,
      weight: own(group.weight),
      low: own(group.low),
      high: own(group.high),
      link: behind({ group: condition([field, group.value]) }),
    }));
}

function topicDecades(course, topic, behind, narrowing) {
  const rows = groupRows(course, topic, "decade", behind).map((row) => ({
    ...row,
    at: Number(row.value),
    value: `${row.value}s`,
  }));
  if (rows.length < 2) return null;
  const [value, low, high] = ["value", "low", "high"].map((name) => course.trend[name][topic.topic - 1]);
  const points = (share) => fixed(100 * share);
  const reading =
    low == null
      ? ""
      : ` (95% interval ${interval({ low, high }, points)}), ${low > 0 ? "a rise" : high < 0 ? "a fall" : "which may be no change"}`;
  const axis = { values: rows.map((row) => row.at), format: "d", labelOverlap: true, labelFlush: false, grid: false };
  const along = { title: null, scale: { zero: false, nice: false, padding: 16 }, axis };
  return section(
    "Over the decades",
    narrowing,
    sharesFigure(
      rows,
      "Decade",
      `The trend over ${some(course.trend.books, "book")} is ${points(value)} points a decade${reading}.`,
      along,
    ),
  );
}

function topicGroups(course, topic, behind) {
  const fields = [...groupBy(course.groups, (group) => group.field)]
    .filter(([field, groups]) => field !== "decade" && groups.length > 1 && groups.some((group) => group.books > 1))
    .sort((a, b) => a[1].length - b[1].length)
    .map(([field]) => field);
  const field = fields.includes(here.options.by) ? here.options.by : fields[0];
  if (!field) return null;
  const rows = groupRows(course, topic, field, behind).sort((a, b) => b.weight - a.weight);
  return section(
    `By ${field}`,
    controls(
      menu(
        "by",
        "Group by",
        fields.map((each) => [each, each]),
        field,
      ),
    ),
    sharesFigure(rows, capital(field), rows.length > 20 && `The highest 20 of ${rows.length}.`),
  );
}

function topicNarrative(model, topic, where) {
  const rows = model.details.places
    .filter((row) => row.topic === topic.topic)
    .map((row) => ({
      ...row,
      at: (row.tenth - 0.5) / 10,
      value: `${10 * row.tenth - 10}% to ${10 * row.tenth}%`,
      link: address("passages", "", { topic: topic.topic, part: row.tenth, of: 10 }),
    }));
  const along = {
    title: "From first page to last",
    scale: { domain: [0, 1] },
    axis: { format: "%", tickCount: 5, grid: false },
  };
  return (
    rows.length > 1 &&
    section(
      "Through the narrative",
      sharesFigure(rows, "Place", `Its share of each tenth of a book${where && ", in all the books"}.`, along),
    )
  );
}

function relatedTopics(model, topic) {
  const pairs = model.details.pairs.filter((row) => row.topic === topic.topic);
  const sharing = model.topics
    .map((other) => ({
      other,
      words: other === topic ? [] : (other.top ?? []).filter((word) => topic.top?.includes(word)),
    }))
    .filter((row) => row.words.length > 1)
    .sort((a, b) => b.words.length - a.words.length);
  return (
    pairs.length + sharing.length > 0 &&
    section(
      "Related topics",
      table(pairs, [
        ["Found in the same passages", (row) => topicLink(findTopic(model, row.other_topic))],
        [
          "Correlation within books",
          (row) => passagesLink({ topic: topic.topic, and: row.other_topic }, fixed(row.within_books)),
          "number",
        ],
        ["Across books", (row) => fixed(row.across_books), "number"],
      ]),
      table(sharing.slice(0, 5), [
        ["Made of the same words", (row) => topicLink(row.other)],
        ["Words in common", (row) => row.words.join(", "), "small"],
      ]),
    )
  );
}
