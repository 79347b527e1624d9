"use strict";
// Rows to CSV and back. The page may load nothing, so it brings no library.

// A spreadsheet would compute a cell that begins like a formula. The apostrophe is taken off when the file is read.
const csvCell = (text = "") => `"${text.replace(/^(?=[=+@-])/, "'").replaceAll('"', '""')}"`;

function toCsv(columns, rows) {
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  return lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
}

/** Also as a spreadsheet saves it again: with fewer quotes, and perhaps another separator. Throws if it is damaged. */
function fromCsv(text) {
  const separator = text.match(/[,;\t]/)?.[0] ?? ",";
  const cell = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|(?!")([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "y");
  const lines = [[]];
  while (cell.lastIndex < text.length) {
    const [, quoted, bare, end] = cell.exec(text) ?? refuse(`Its row ${lines.length} is damaged.`);
    lines.at(-1).push((quoted?.replaceAll('""', '"') ?? bare).trim().replace(/^'(?=[=+@-])/, ""));
    if (end !== separator) lines.push([]);
  }
  const [header = [], ...body] = lines.filter((cells) => cells.some(Boolean));
  return body.map((cells) => Object.fromEntries(header.map((name, at) => [name.toLowerCase(), cells[at] ?? ""])));
}

function refuse(reason) {
  throw new Error(reason);
}
