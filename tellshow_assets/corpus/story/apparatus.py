"""What editors and publishers add before and after the story: introductions, notes, advertisements."""

import re
from collections.abc import Iterator

from tellshow_assets.corpus.story.author import Author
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
_PROLOGUE = re.compile(r"prolog|prelude", re.IGNORECASE)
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
        tail += block.words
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
    name = Author.named(author)
    sections = _with_whole_appendix(sections, name) if name else sections
    added = list(_candidates(sections, name))
    story = sum(section.words for section, is_added in zip(sections, added, strict=True) if not is_added)
    kept: list[Section] = []
    before = 0
    for section, is_added in zip(sections, added, strict=True):
        # In the midst of the story, even "Biographical Notes" is fiction.
        at_an_edge = min(before, story - before) <= max(300, story / 8)
        if is_added and (at_an_edge or section.name.lower() in ("footnotes", "fußnoten")):
            what = f'"{section.name}"' if section.name else "an opening note"
            note_left_out(left_out, f"{what}, which is not part of the story", section.words)
        else:
            kept.append(section)
        before += 0 if is_added else section.words
    return kept or sections


def _with_whole_appendix(sections: list[Section], author: Author) -> list[Section]:
    """An editor's appendix is one section to the book's end, though it may take the chapters one by one."""
    words, after = sum(section.words for section in sections), 0
    for index in reversed(range(len(sections))):
        first = sections[index]
        if (after := after + first.words) > words / 3:
            break
        if first.name.lower() == "appendix" and _mentions(first, author.surname, least=2):
            whole = Section(first.headings, [text for section in sections[index:] for text in section.paragraphs])
            rest = Section([], whole.paragraphs[len(first.paragraphs) :])
            return [*sections[:index], whole] if _mentions(rest, author.surname, least=3) else sections
    return sections


def _candidates(sections: list[Section], author: Author | None) -> Iterator[bool]:
    """For each section, whether its heading, its wording and its size are those of an addition."""
    total = sum(section.words for section in sections)
    first_chapter = next((index for index, section in enumerate(sections) if section.numbered), None)
    # With no numbered chapters, the story may follow a preface under no heading of its own.
    limit = max(total * (0.25 if first_chapter is None else 0.9), min(1000, total / 2))
    added = False
    for index, section in enumerate(sections):
        in_front = index < (first_chapter or 0)
        added = _is_added(section, author, after_added=added, in_front=in_front) and section.words <= limit
        yield added


def _is_added(section: Section, author: Author | None, *, after_added: bool, in_front: bool) -> bool:
    if any(is_labelled(text) and not text.lower().startswith("vol") for text in section.path[-2:]):
        return False
    if not section.numbered and _ADDED.fullmatch(section.name):
        return True
    if after_added and section.name.lower() == "postscript":
        return True
    if author is None:
        return False
    # Authors don't write of themselves by name.
    essay = any(_MAYBE_ADDED.match(head.text) or _ADDED.match(head.text) for head in section.headings[-2:])
    if essay and not section.numbered:
        return _is_signed_by_another(section, author) or _mentions(section, author.surname, least=2)
    if in_front and not _PROLOGUE.search(section.name):  # a life of the author, or an essay's next part
        goes_on = after_added and _mentions(section, author.surname, least=3)
        return goes_on or author.is_born_in(section.paragraphs[0])
    # This may be the story's first chapter, with a character who has the author's name.
    named = (essay or after_added) and _mentions(section, author.surname, least=3)
    return named and _mentions(section, _LITERARY, least=4)


def _mentions(section: Section, words: re.Pattern[str], *, least: int) -> bool:
    """Whether the section keeps using the words. Short paragraphs don't count: one may be a signature."""
    count = sum(len(words.findall(text)) for text in section.paragraphs if len(text) > 100)
    return count >= max(least, section.words / 1500)


def _is_signed_by_another(section: Section, author: Author) -> bool:
    signed = _SIGNED.fullmatch(section.name) or _SIGNED.fullmatch(section.paragraphs[0])
    if not signed or not signed[1][0].isupper() or re.search("author|way of", signed[1], re.IGNORECASE):
        return False
    return not author.may_sign(signed[1])
