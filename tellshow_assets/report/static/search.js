// Searching the index that search.py wrote, and marking what was found.
"use strict";

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`, "gu");
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const [BASE, LAST_DIGIT, OTHER_DIGIT] = [32, "#".charCodeAt(0), "]".charCodeAt(0)];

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

/** The passages that have all the phrases, in their texts of this kind. */
async function passagesWith(kind, phrases) {
  const size = study[kind].index_span;
  const parts = Array.from({ length: Math.ceil(study.counts.passages / size) }, async (_, part) => {
    const [lengths, ...starts] = await Promise.all([
      load(`lengths-${part}`, study[kind].folder),
      ...phrases.map((phrase) => placesOfPhrase(kind, part, phrase)),
    ]);
    const having = starts.map((places) => passagesAt(places, lengths));
    return indices(lengths, (_, n) => having.every((has) => has[n])).map((n) => part * size + n);
  });
  return (await Promise.all(parts)).flat();
}

/** Where a phrase begins, in ascending order. */
async function placesOfPhrase(kind, part, phrase) {
  const places = await Promise.all(phrase.map((term) => placesOfTerm(kind, part, term)));
  return places.reduce((starts, later, step) => {
    let at = 0;
    return starts.filter((start) => {
      while (at < later.length && later[at] < start + step) at++;
      return later[at] === start + step;
    });
  });
}

async function placesOfTerm(kind, part, term) {
  const [first = 0, second = 0] = [...term.word].map((letter) => letter.codePointAt(0));
  const entries = await load(`words-${part}-${(31 * first + second) % study[kind].index_files}`, study[kind].folder);
  const meant = entries.filter(([word]) => word && fits(term, word));
  const places = new Int32Array(meant.reduce((sum, [, digits]) => sum + digits.length, 0));
  let count = 0;
  for (const [, digits] of meant) {
    for (let at = 0, place = 0, step = 0; at < digits.length; at++) {
      const digit = digits.charCodeAt(at);
      if (digit >= OTHER_DIGIT) step = (step + digit - OTHER_DIGIT) * BASE;
      else (places[count++] = place += step + digit - LAST_DIGIT), (step = 0);
    }
  }
  return meant.length > 1 ? places.subarray(0, count).sort() : places.subarray(0, count);
}

/** For each passage, whether one of the places lies in it. */
function passagesAt(places, lengths) {
  const has = new Uint8Array(lengths.length);
  let [n, end] = [0, lengths[0]];
  for (const place of places) {
    while (place >= end) end += lengths[++n];
    has[n] = 1;
  }
  return has;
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
