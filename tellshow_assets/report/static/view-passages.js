// The passages behind a number. Each option of the address narrows the list, and can be taken off again.
"use strict";

views.passages = async (_, options) => {
  const [model, list] = await Promise.all([loadModel(options.model, "passage-topics"), load("passages")]);
  const topic = options.topic && findTopic(model, Number(options.topic));
  const conditions = await passageConditions(options, model, list);
  const all = topic
    ? passagesOf(model, topic.topic)
    : indices(list.id, (_, n) => !list.quote[n] || options.set || !options.book);
  const numbers = all.filter((n) => conditions.every(({ test }) => test(n)));
  const without = ({ option, text }) =>
    h("li", text, " ", h("a.drop", { href: amended({ [option]: "" }), ariaLabel: "Take this condition off" }, "×"));
  const order = topic ? ", best first" : ", in the order of the books";
  const inferred = topic && model.placed.inferred.includes(1);
  return [
    h("h1", topic ? ["Passages of ", link(address("topic", topic.topic), topic.label)] : "Passages"),
    conditions.length > 0 && h("ul.conditions", conditions.map(without)),
    h("p.lead", numbers.length ? `${some(numbers.length, "passage")}${order}.` : "No passage meets all of these."),
    topic &&
      note("These have the topic among their strongest three.", inferred && " Those that were retold come first."),
    await pagedPassages(numbers, model, { phrases: topic?.top?.slice(0, 10).flatMap(parseQuery) }),
  ];
};

async function passageConditions(options, model, list) {
  const among = (numbers) => Set.prototype.has.bind(new Set(numbers));
  const ofBooks = (text) => {
    const chosen = study.books.map((book) => meets(book, text));
    return [`in books with ${text.replace("=", ": ")}`, (n) => chosen[list.book[n]]];
  };
  const sets = options.set ? new Map(await load("sets")) : null;
  const parts = Number(options.of) || 10;
  const kinds = {
    book: (id, book = findBook(id)) => [["in ", bookLink(book)], (n) => list.book[n] === book.number],
    where: ofBooks,
    group: ofBooks,
    chapter: (number) => [`in chapter ${number}, counted from the start`, (n) => list.chapter[n] === Number(number)],
    part: (part) => [
      `${stretchName(Number(part), parts)} through`,
      (n) => !list.quote[n] && partOf(list, n, parts) === Number(part),
    ],
    set: (name) => [name, among(found(sets.get(name), `passages ${name}`))],
    and: (other) => [["also of ", topicLink(findTopic(model, Number(other)))], among(passagesOf(model, Number(other)))],
    first: () => {
      const { n, rank, topic } = found(model, "topics").placed;
      return [
        "whose strongest topic it is",
        among(indices(rank, (each, row) => each === 1 && topic[row] === Number(options.topic)).map((row) => n[row])),
      ];
    },
  };
  return Object.keys(kinds)
    .filter((option) => options[option])
    .map((option) => {
      const [text, test] = kinds[option](options[option]);
      return { option, text, test };
    });
}
