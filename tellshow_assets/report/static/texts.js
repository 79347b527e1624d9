// Reading the passages and retellings that texts.py wrote. `kind` is one of those two words.
"use strict";

async function textsOf(kind, n) {
  const rows = study[kind] ? await load(`texts-${Math.floor(n / study[kind].span)}`, study[kind].folder) : [];
  return rows
    .filter((row) => row[0] === n)
    .map(([, text, usable, status, lm, prompt, repeat, cut]) => ({ text, usable, status, lm, prompt, repeat, cut }));
}
