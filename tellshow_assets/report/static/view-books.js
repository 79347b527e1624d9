"use strict";

views.books = async (_, options) => {
  const model = await loadModel(options.model, "details");
  const shares = new Map(model?.details.shares);
  const orders = { title: (book) => book.title, author: (book) => book.author, year: (book) => book.year };
  const known = Object.keys(orders).filter((name) => new Set(study.books.map(orders[name])).size > 1);
  const key = orders[known.includes(options.order) ? options.order : "title"];
  const { compare } = new Intl.Collator("en", { numeric: true });
  const books = study.books.filter((book) => meets(book, options.where));
  books.sort((a, b) => (key(a) == null) - (key(b) == null) || compare(key(a), key(b)));
  const strongest = (book) =>
    bookTopics(model, shares.get(book.book_id))
      .slice(0, 2)
      .map((row) => h("div", topicLink(row)));
  return [
    h("h1", "The books"),
    controls(
      modelMenu(model),
      filterMenu(),
      menu(
        "order",
        "Order",
        known.map((name) => [name, name]),
      ),
    ),
    table(
      books,
      [
        ["Book", (book) => [h("div.entry", bookLink(book)), h("div.gloss", joined([book.author, book.year]))]],
        ["Words", (book) => passagesLink({ book: book.book_id }, count(book.words)), "number.optional"],
        shares.size > 0 && ["Strongest themes", strongest, "small"],
      ],
      150,
    ),
  ];
};

const bookTopics = (model, shares = []) =>
  shares.map((share, index) => ({ ...model.topics[index], share })).sort((a, b) => b.share - a.share);
