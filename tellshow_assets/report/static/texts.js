// Reading and searching the passages and retellings that texts.py wrote. `kind` is one of those two words.
"use strict";

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`, "gu");
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => (text.match(WORD) ?? []).map(fold);

const textFile = (kind, n) => Math.floor(n / study[kind].span);
const asText = ([, text, usable, status, lm, prompt, repeat, cut]) => ({
  text,
  usable,
  status,
  lm,
  prompt,
  repeat,
  cut,
});

async function textsOf(kind, n) {
  const rows = study[kind] ? await load(`texts-${textFile(kind, n)}`, study[kind].folder) : [];
  return rows.filter((row) => row[0] === n).map(asText);
}

/** A query is a list of phrases, each of one or more terms. A term that ends in * stands for all that begin so. */
function parseQuery(query) {
  const parts = query.replace(/[“”„«»]/g, '"').match(/"[^"]*"?|[^\s"]+/g) ?? [];
  const terms = (part) =>
    [...part.matchAll(WORD)].map(({ 0: word, index }) => ({
      word: fold(word),
      open: word.length > 1 && part[index + word.length] === "*",
    }));
  return parts.map(terms).filter((phrase) => phrase.length);
}

const fits = (term, word) => (term.open ? word?.startsWith(term.word) : word === term.word);

async function passagesWith(kind, term) {
  const [first = 0, second = 0] = [...term.word].map((letter) => letter.codePointAt(0));
  const entries = await load(`words-${(31 * first + second) % study[kind].index_files}`, study[kind].folder);
  const has = new Uint8Array(study.counts.passages);
  for (const [, gaps] of entries.filter(([word]) => fits(term, word))) {
    let n = 0;
    for (const gap of JSON.parse(gaps)) has[(n += gap)] = 1;
  }
  return has;
}

/** The passages that have all the words, in any order. */
async function candidates(kind, phrases) {
  const having = await Promise.all(phrases.flat().map((term) => passagesWith(kind, term)));
  return indices(having[0], (_, n) => having.every((has) => has[n]));
}

/** Those of the candidates that have the phrases too. The files are not kept, since this may read most of them. */
async function withPhrases(kind, phrases, numbers, progress) {
  const files = [...groupBy(numbers, (n) => textFile(kind, n))];
  const kept = new Set();
  for (let done = 0; done < files.length && progress(done / files.length, kept.size); done += 16) {
    const batch = files.slice(done, done + 16);
    const contents = await Promise.all(batch.map(([file]) => script(`${study[kind].folder}/texts-${file}.js`)));
    const wanted = new Set(batch.flatMap(([, own]) => own));
    for (const [n, text, usable] of contents.flat()) {
      if (usable && wanted.has(n) && phrases.every((phrase) => spans(text, [phrase]).length)) kept.add(n);
    }
  }
  return [...kept];
}

/** Where the phrases stand in a text, as [start, end]. */
function spans(text, phrases) {
  const matches = phrases.length ? [...text.matchAll(WORD)] : [];
  const words = matches.map(([word]) => (/^\w+$/.test(word) ? word.toLowerCase() : fold(word)));
  const result = [];
  for (let at = 0; at < words.length; at++) {
    const phrase = phrases.find((each) => each.every((term, step) => fits(term, words[at + step])));
    if (!phrase) continue;
    const last = matches[at + phrase.length - 1];
    result.push([matches[at].index, last.index + last[0].length]);
    at += phrase.length - 1;
  }
  return result;
}

function marked(text, phrases) {
  const pieces = [];
  let done = 0;
  for (const [start, end] of spans(text, phrases)) {
    pieces.push(text.slice(done, start), h("mark", text.slice(start, end)));
    done = end;
  }
  return [...pieces, text.slice(done)];
}
