"""What editors and publishers add before and after the story: introductions, notes, advertisements."""

import re
from collections.abc import Iterator

from tellshow_assets.corpus.story.blocks import Block, count_words, note_left_out
from tellshow_assets.corpus.story.headings import is_labelled, is_numbered
from tellshow_assets.corpus.story.prose import is_prose
from tellshow_assets.corpus.story.sections import Section

_ESSAY = r"(?:introduction|introductory note|preface|foreword|afterword|notes?|vorwort|nachwort|einleitung)"
_ADDED = re.compile(
    rf"(?:the |an? |original |PG )?(?:(?:editor|translator|publisher|transcriber|preparer)['’]?s?['’]?"
    rf" {_ESSAY}.*"
    rf"|{_ESSAY} (?:by|from|des|der) (?:the )?(?:editor|translator|publisher|herausgeber|übersetzer).*"
    r"|preface to .{0,30}edition.*|biographical (?:note|notice|sketch|introduction).*|notes? on the text"
    r"|about the (?:author|translator|publisher)|about this (?:translation|edition)|also by .*"
    r"|(?:foot|end)?notes|(?:select(?:ed)? )?bibliography|further reading|glossary|index|errata|dedication"
    r"|acknowledge?ments|colophon|imprint|(?:un)?copyright|anmerkungen|fußnoten|impressum|widmung)",
    re.IGNORECASE,
)
_MAYBE_ADDED = re.compile(rf"(?:the |an? )?(?:{_ESSAY}|appendix)\b", re.IGNORECASE)
_SIGNED = re.compile(rf"(?:{_ESSAY},? )?by (.{{3,60}})", re.IGNORECASE)
_LITERARY = re.compile(r"\b(?:author|novel|publish|publicat|translat|litera|edition|critic|writer|writings)")
_THE_END = re.compile(r"(?:THE END|The End|FINIS|Finis|ENDE|Ende|FIN)\.?")
_AFTER_END = re.compile(
    r"FOOTNOTES:|(?:Appendix: )?Produc(?:tion|er['’]s) notes\b.{0,40}$"
    r"|(?:Transcriber['’]?s?['’]? Notes?|Typographical errors corrected.{0,40})[.:]?$",
    re.IGNORECASE,
)
_PRINTER = re.compile(r"\bPRINTED (?:BY|IN)\b|^Printed (?:by|in) [A-Z]|\bPrinters,|\bPRINTERS\b")
_SEQUEL = re.compile(r"epilog|postscript|sequel|conclusion", re.IGNORECASE)


def drop_end_matter(blocks: list[Block], left_out: list[str]) -> list[Block]:
    """Without "THE END" and the little that follows it, unless that is more of the story."""
    total = count_words(blocks)
    room = min(total / 2, max(500, total / 25))
    end, tail = len(blocks), 0
    for index in range(len(blocks) - 1, 0, -1):
        block = blocks[index]
        if tail > room or (block.level and (is_numbered(block.text) or _SEQUEL.search(block.text))):
            break
        if _is_the_end(blocks, index) or _AFTER_END.match(block.text):
            end = index
        tail += block.text.count(" ") + 1
    note_left_out(left_out, "what follows the end of the story", count_words(blocks[end:]))
    if end > 1 and len(blocks[end - 1].text) < 200 and _PRINTER.search(blocks[end - 1].text):
        end -= 1
    return blocks[:end]


def _is_the_end(blocks: list[Block], index: int) -> bool:
    """A last chapter may be called "The End" too."""
    if not _THE_END.fullmatch(blocks[index].text):
        return False
    return not (blocks[index].level and any(is_prose(block.text) for block in blocks[index + 1 : index + 2]))


def drop_apparatus(sections: list[Section], author: str | None, left_out: list[str]) -> list[Section]:
    """Without the sections that are not the author's. An unsigned preface stays, since it may be fiction."""
    added = list(_candidates(sections, _surname(author)))
    story = sum(section.words for section, is_added in zip(sections, added, strict=True) if not is_added)
    kept: list[Section] = []
    before = 0
    for section, is_added in zip(sections, added, strict=True):
        # In the midst of the story, even "Biographical Notes" is fiction.
        at_an_edge = min(before, story - before) <= max(300, story / 8)
        if is_added and (at_an_edge or section.name.lower() in ("footnotes", "fußnoten")):
            note_left_out(left_out, f'"{section.name}", which is not part of the story', section.words)
        else:
            kept.append(section)
        before += 0 if is_added else section.words
    return kept or sections


def _candidates(sections: list[Section], surname: re.Pattern[str] | None) -> Iterator[bool]:
    """For each section, whether its heading, its wording and its size are those of an addition."""
    total = sum(section.words for section in sections)
    # With no numbered chapters, the story may follow a preface under no heading of its own.
    share = 0.9 if any(section.numbered for section in sections) else 0.25
    limit = max(total * share, min(1000, total / 2))
    added = False
    for section in sections:
        added = _is_added(section, surname, after_added=added) and section.words <= limit
        yield added


def _is_added(section: Section, surname: re.Pattern[str] | None, *, after_added: bool) -> bool:
    if any(is_labelled(text) and not text.lower().startswith("vol") for text in section.path[-2:]):
        return False
    if not section.numbered and _ADDED.fullmatch(section.name):
        return True
    if after_added and section.name.lower() == "postscript":
        return True
    essay = any(_MAYBE_ADDED.match(head.text) or _ADDED.match(head.text) for head in section.headings[-2:])
    # Authors don't write of themselves by name.
    if surname is None or not (essay or after_added):
        return False
    if essay and not section.numbered:
        return _is_signed_by_another(section, surname) or _mentions(section, surname, least=2)
    # This may be the story's first chapter, with a character who has the author's name.
    return _mentions(section, surname, least=3) and _mentions(section, _LITERARY, least=4)


def _mentions(section: Section, words: re.Pattern[str], *, least: int) -> bool:
    """Whether the section keeps using the words. Short paragraphs don't count: one may be a signature."""
    count = sum(len(words.findall(text)) for text in section.paragraphs if len(text) > 100)
    return count >= max(least, section.words / 1500)


def _is_signed_by_another(section: Section, surname: re.Pattern[str]) -> bool:
    signed = _SIGNED.fullmatch(section.name) or _SIGNED.fullmatch(section.paragraphs[0])
    if not signed or not signed[1][0].isupper():
        return False
    return not surname.search(signed[1]) and not re.search("author|way of", signed[1], re.IGNORECASE)


def _surname(author: str | None) -> re.Pattern[str] | None:
    """A pattern for the author's last name or names, as written and in capitals."""
    names = re.findall(r"[^\W\d_]+", re.split(r"[(,\[]", author or "")[0])
    last = [name for name in (names[1:] or names)[-2:] if len(name) > 2 and name[0].isupper()]
    stems = [name[:-1] if len(name) > 5 else name for name in last]  # the header's Bronte is Brontë
    spellings = "|".join(spelling for stem in stems for spelling in (stem, stem.upper()))
    return re.compile(rf"(?:{spellings})\w?\b") if last else None
