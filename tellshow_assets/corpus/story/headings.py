"""Recognising headings where no markup says which paragraphs they are."""

import re
from collections import Counter
from collections.abc import Iterable

from tellshow_assets.corpus.story.blocks import Block
from tellshow_assets.corpus.story.prose import ends_sentence, is_speech, is_title_like

CHAPTER, SECTION, SUBTITLE = 4, 5, 7
_LEVELS = {
    **dict.fromkeys(["volume", "vol", "band", "tome"], 1),
    **dict.fromkeys(["book", "buch", "livre", "libro", "epoch", "phase"], 2),
    **dict.fromkeys(["part", "teil", "theil", "partie", "parte", "act", "akt", "acte"], 3),
    **dict.fromkeys(["chapter", "chap", "stave", "canto", "letter", "kapitel", "capitel"], CHAPTER),
    **dict.fromkeys(["chapitre", "capítulo", "capitolo", "hoofdstuk"], CHAPTER),
    **dict.fromkeys(["section", "scene", "abschnitt"], SECTION),
}
_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXLC])"
_SPELLED = (
    r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|first|second|third|fifth|eighth|ninth"
    r"|twelfth|last|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ie)"
    r")(?:th)?|(?:ers|zwei|drit|vier|fünf|sechs|sieb|ach|neun|zehn|elf|zwölf|zwanzig|letz|ein|drei)\w{0,20}te[srn]"
    r"|premi(?:er|ère)|seconde|\w{3,12}ième"
)
_NUMBER = rf"(?:\d{{1,3}}|{_ROMAN}|(?:{_SPELLED})(?:[- ](?:{_SPELLED}))?)\b"
_UNIT = "|".join(_LEVELS)
_LABELLED = re.compile(rf"({_UNIT})\.? (?:the )?{_NUMBER}|(?:the )?(?:{_SPELLED}) ({_UNIT})\b", re.IGNORECASE)
_BARE_NUMBER = re.compile(rf"[-—–\[(§ ]{{0,4}}(?:\d{{1,3}}|{_ROMAN})[-—–\]). ]{{0,4}}")
_NUMBERED = re.compile(rf"(?:\d{{1,3}}|{_ROMAN})(?:[.:)]? |\.?(?:--|—))")
_NAMED = re.compile(
    r"(?:the |original |PG )?(?:(?:author|editor|translator|publisher|transcriber)['’]?s?['’]? )?"
    r"(?:biographical |introductory )?"
    r"(?:preface|foreword|introduction|prologue|epilogue|afterword|conclusion|appendix|dedication|(?:foot|end)?notes?|notice"
    r"|(?:table of )?contents|(?:list of )?illustrations|glossary|index|bibliography"
    r"|vorwort|vorrede|einleitung|nachwort|inhalt(?:sverzeichnis)?|anmerkungen|fußnoten"
    r"|préface|table des matières)"
    r"(?:[.:]?$|(?= (?:by|about|to the|of the|von|des) ))",
    re.IGNORECASE,
)
_LONGEST = 300


def is_labelled(text: str) -> bool:
    """Whether it opens like "Chapter 3" or "First Book"."""
    return bool(_LABELLED.match(text))


def is_numbered(text: str) -> bool:
    return bool(_LABELLED.match(text) or _BARE_NUMBER.fullmatch(text) or _NUMBERED.match(text))


def label_of(text: str) -> str:
    """What a heading shares with its entry in the contents: "chapter ii"."""
    label = _LABELLED.match(text)
    return " ".join(re.findall(r"\w+", label[0] if label else text)[: 3 if label else 2]).lower()


def guess(paragraphs: Iterable[tuple[Block, int]]) -> list[Block]:
    """Give a level to the headings among paragraphs, each of which comes with the space above it."""
    spaced = list(paragraphs)
    usual_gap = max(Counter(gap for _, gap in spaced).most_common(1), default=(0, 0))[0]
    previous, previous_gap = Block(""), 0
    for block, gap in spaced:
        text = block.text
        if len(text) <= _LONGEST and not block.level and text[0] not in "“‘\"'":
            # The space under a heading doesn't make the next line one.
            set_apart = gap > usual_gap and (not previous.level or gap >= previous_gap)
            block.level = _level(text, set_apart=set_apart, under_heading=bool(previous.level))
        if previous.level and _is_subtitle(block, previous):
            block.level = SUBTITLE
        previous, previous_gap = block, gap
    return [block for block, _ in spaced]


def _level(text: str, *, set_apart: bool, under_heading: bool) -> int:
    if label := _LABELLED.match(text):
        rest = text[label.end() :]
        if _is_name(rest, set_apart=set_apart):
            return _LEVELS.get((label[1] or label[2]).lower(), CHAPTER)
    if len(text) > 100:
        return 0
    if _BARE_NUMBER.fullmatch(text):
        return SECTION
    if (number := _NUMBERED.match(text)) and (set_apart or under_heading or text.isupper()):
        name = text[number.end() :].lstrip("“‘\"'")
        return CHAPTER if is_title_like(name) and not name.startswith("II ") else 0  # "I II III" is a list
    if (named := _NAMED.match(text)) and (named.end() == len(text) or is_title_like(text)):
        return CHAPTER if text[0].isupper() else 0
    if set_apart and is_title_like(text) and text[-1] not in ",;:!?-—" and (text.isupper() or text[-1] != "."):
        return CHAPTER
    return 0


def _is_name(rest: str, *, set_apart: bool) -> bool:
    """Whether what follows "Chapter 3" is the chapter's name, and not the rest of a sentence."""
    name = rest.lstrip(" .:-—–")
    if not name or is_title_like(name):
        return not rest.startswith(",") or set_apart or name.isupper()
    if name[0].islower() or name[0] == ",":
        return False
    return set_apart or not ends_sentence(name) or (rest[0] != " " and len(name) < 120)


def _is_subtitle(block: Block, heading: Block) -> bool:
    """Whether a block is the name of the chapter whose bare number stands above it."""
    text, number = block.text, heading.text.rstrip(".:")
    if len(text) > _LONGEST or not (_LABELLED.fullmatch(number) or _BARE_NUMBER.fullmatch(number)):
        return False
    if block.level:
        return not is_numbered(text) and (heading.level >= CHAPTER or heading.level == block.level)
    if text.isupper():
        return text[-1] != "," and not (is_speech(text) and len(text) < 15)  # "TOM!" opens a chapter
    return len(text) <= 100 and is_title_like(text) and not is_speech(text) and text[-1] not in ",:;!-—"
