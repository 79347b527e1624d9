"""Title pages, dedications and lists of contents."""

import re

from tellshow_assets.corpus.formats.blocks import Block
from tellshow_assets.corpus.formats.headings import is_numbered
from tellshow_assets.corpus.formats.prose import is_prose

_CONTENTS = re.compile(r"(?:table of )?contents|(?:list of )?illustrations|inhalt(?:sverzeichnis)?", re.I)
_IMPRINT = re.compile(
    r"copyright|all rights reserved|first published|printed (?:in|by)|dedicated|^to [A-Z]", re.I
)


def drop_contents(blocks: list[Block]) -> list[Block]:
    kept: list[Block] = []
    listed: list[Block] | None = None
    for block in blocks:
        if listed is None:
            if block.level and _CONTENTS.fullmatch(block.text.rstrip(".:")):
                listed = []
            else:
                kept.append(block)
        elif not block.level and is_prose(block.text, 25) and not is_numbered(block.text):
            start = max((i for i, entry in enumerate(listed) if entry.level), default=len(listed))
            while 0 < start < len(listed) and 0 < listed[start - 1].level < listed[start].level:
                start -= 1
            kept += [*listed[start:], block]
            listed = None
        else:
            listed.append(block)
    return kept + (listed or [])


def drop_title_page(blocks: list[Block]) -> list[Block]:
    first = next((i for i, block in enumerate(blocks[:100]) if block.level and is_numbered(block.text)), 0)
    for index, block in enumerate(blocks[:first]):
        if not block.level and is_prose(block.text) and not _IMPRINT.search(block.text[:300]):
            return blocks[index - (index > 0 and blocks[index - 1].level > 0) :]
    return blocks[first:]
