"""The `Title:` and `Author:` lines that open a file, Project Gutenberg's or anyone's."""

import re

from tellshow_assets.corpus.story.blocks import Block

FIELD = re.compile(
    r"(?:^| )(Title|Author|Language|Translator|Editor|Illustrator|Release Date|Posting Date|Last Updated"
    r"|Credits|Character set encoding|Edition|Original publication|Most recently updated)s? ?: ",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\[E-?(?:Book|text) ?#(\d+)\]", re.IGNORECASE)
_BANNER = re.compile(r"Project Gutenberg(?:['’]s)? E-?(?:Book|text),? (?:of )?([^#]{1,200}?),? by ([^*#]+)", re.I)
_LONG_TITLE = re.compile(r"^(Title: .*)((?:\n {6,8}\S.*)+)", re.MULTILINE)  # further lines are indented under it
_FULL_LINE = 58  # characters; a longer line may only have been wrapped
_HEADER_CHARACTERS = 20_000
_SERIES = re.compile(r"in our series by ([^*#(]+)")


def join_subtitle(text: str) -> str:
    """The same text with its `Title:` on one line, and a colon before a subtitle that had a line of its own."""
    if not (found := _LONG_TITLE.search(text, 0, _HEADER_CHARACTERS)):
        return text
    first, rest = found[1].rstrip(), " ".join(found[2].split())
    runs_on = len(first) > _FULL_LINE or first[-1] in ",;:.!?-—" or rest.startswith("(")
    return f"{text[: found.start()]}{first}{' ' if runs_on else ': '}{rest}{text[found.end() :]}"


def split(blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    """The header lines that the blocks begin with, if any, and the rest."""
    count = next((i for i, block in enumerate(blocks) if not FIELD.match(block.text)), len(blocks))
    return blocks[:count], blocks[count:]


def describe(header: list[Block]) -> dict[str, str]:
    """The header's fields by their lower-case names, and Gutenberg's number as "identifier"."""
    found: dict[str, str] = {}
    for block in header:
        if FIELD.match(block.text):
            parts = FIELD.split(block.text)
            for name, value in zip(parts[1::2], parts[2::2], strict=True):
                found.setdefault(name.lower(), value.strip())
        if number := _NUMBER.search(block.text):
            found.setdefault("identifier", number[1])
    return _from_banner(" # ".join(block.text[:400] for block in header[:3])) | found


def _from_banner(text: str) -> dict[str, str]:
    """The oldest headers have no fields, only "The Project Gutenberg Etext of TITLE, by AUTHOR"."""
    if not (banner := _BANNER.search(text)):
        return {}
    series = _SERIES.search(text)  # it has the whole name where the banner has room for the surname only
    return {"title": banner[1].strip('"'), "author": (series[1] if series else banner[2]).strip()}
