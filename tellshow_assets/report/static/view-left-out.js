"use strict";

views["left-out"] = async () => {
  const [{ rejected, retellings, quotes, statuses }, names] = await Promise.all([load("left-out"), load("names")]);
  const unplaced = quotes.filter((row) => row.status !== "matched");
  return [
    h("h1", "What was left out"),
    rejected.length > 0 &&
      section(
        "Files, parts and rows",
        table(
          rejected,
          [
            ["What", (row) => row.kind],
            ["From", (row) => [row.file, row.line != null && `, line ${row.line}`], "path"],
            ["Why", (row) => row.reason, "long"],
          ],
          15,
        ),
      ),
    retellings.length > 0 &&
      section(
        "Retellings",
        note("Those that gather in some books bias the topics."),
        table(
          retellings,
          [
            ["Book", (row) => bookLink(study.books[row.book])],
            ["Retold by", lensName],
            ["Why", (row) => statuses[row.status]],
            [
              "Retellings",
              (row) =>
                passagesLink(
                  { book: study.books[row.book].book_id, set: `whose retelling is ${row.status}` },
                  count(row.retellings),
                ),
              "number",
            ],
          ],
          15,
        ),
      ),
    unplaced.length > 0 &&
      section(
        "Quotes that were not placed",
        table(unplaced, [
          ["Source", (row) => row.source],
          ["Why", (row) => row.status],
          ["Quotes", (row) => count(row.quotes), "number"],
          ["Of the source’s", (row) => percent(row.share), "number"],
        ]),
      ),
    names.length > 0 &&
      section(
        "Names",
        note(
          "Names would make each topic one book’s. If a word here is no name, add it to ",
          h("code", "keep"),
          " under ",
          h("code", "[vocabulary]"),
          " in study.toml.",
        ),
        table(
          names,
          [
            ["Book", ([book]) => bookLink(study.books[book]), "wide"],
            ["Removed, the commonest first", removedNames],
          ],
          30,
        ),
      ),
  ];
};

function removedNames([book, names]) {
  const inBook = (name) =>
    study.book_text === true ? link(address("search", "", { q: name, book: study.books[book].book_id }), name) : name;
  const rest = h("details", h("summary", `and ${count(names.length - 25)} more`));
  rest.addEventListener("toggle", () => rest.append(h("span", joined(names.slice(25).map(inBook)))), { once: true });
  return h("div.small.quiet", joined(names.slice(0, 25).map(inBook)), names.length > 25 && rest);
}
