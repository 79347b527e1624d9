"""From a PDF's lines to paragraphs and headings, without running heads, page numbers and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from tellshow_assets.corpus.formats.hyphens import mend_blocks
from tellshow_assets.corpus.story import headings
from tellshow_assets.corpus.story.blocks import Block
from tellshow_assets.corpus.story.prose import ends_sentence

_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(?:(?:Page|Seite) )?(?:\d{1,4}|[ivxl]{1,6})(?: ?(?:of|/) ?\d+)?[-–—\]) ]*")
_NOTE = re.compile(r"[\d*†‡\[]")


@dataclass(frozen=True, slots=True)
class Line:
    """Places are in points from the page's lower left corner."""

    text: str
    left: float
    right: float
    bottom: float
    size: float


@dataclass(frozen=True)
class _Type:
    """How the body text is set."""

    size: float
    leading: float
    width: float


def to_blocks(pages: list[list[Line]]) -> list[Block]:
    body = _body_type(pages)
    pages = [_without_footnotes(page, body) for page in _without_running_heads(pages, body)]
    paragraphs = list(_paragraphs(pages, body))
    blocks = mend_blocks([_block(lines, body) for lines, _ in paragraphs])
    return headings.guess((block, gap) for block, (_, gap) in zip(blocks, paragraphs, strict=True) if block.text)


def _commonest(values: Iterable[float], default: float) -> float:
    counts = Counter(round(value * 2) / 2 for value in values)
    return max(counts, key=lambda value: (counts[value], -value), default=default)


def _body_type(pages: list[list[Line]]) -> _Type:
    lines = [line for page in pages for line in page]
    size = _commonest((line.size for line in lines for _ in range(len(line.text) // 10)), default=12)
    steps = (above.bottom - below.bottom for page in pages for above, below in pairwise(page))
    widths = sorted(line.right - line.left for line in lines)
    return _Type(size, _commonest((step for step in steps if step > 1), size), widths[len(widths) * 9 // 10])


def _without_running_heads(pages: list[list[Line]], body: _Type) -> list[list[Line]]:
    """A running head stands at a height where, page after page, the lines repeat but for their numbers."""
    rows: dict[int, list[Line]] = defaultdict(list)
    for page in pages:
        by_height = sorted(page, key=lambda line: line.bottom)
        for line in {*by_height[:2], *by_height[-2:]}:
            rows[round(line.bottom / 4)].append(line)
    furniture = {line for row in rows.values() if _is_running(row, len(pages), body) for line in row}
    for page in filter(None, pages):  # a chapter's first page may have its number elsewhere
        if _PAGE_NUMBER.fullmatch((lowest := min(page, key=lambda line: line.bottom)).text):
            furniture.add(lowest)
    return [[line for line in page if line not in furniture] for page in pages]


def _is_running(row: list[Line], pages: int, body: _Type) -> bool:
    if len(row) < max(2, pages / 4):
        return False
    counts = Counter(_wording(line, body) for line in row)
    return sum(count for count in counts.values() if count > 1) > 0.6 * len(row)


def _wording(line: Line, body: _Type) -> str:
    """The line without its page number. A chapter's number stays, so that chapters don't seem to repeat."""
    if headings.is_labelled(line.text) or line.size > 1.3 * body.size:
        return line.text
    return re.sub(r"[\d\W]", "", line.text)


def _without_footnotes(page: list[Line], body: _Type) -> list[Line]:
    start = len(page)
    while start and page[start - 1].size < body.size * 0.92:
        start -= 1
    return page[:start] if 0 < start < len(page) and _NOTE.match(page[start].text) else page


def _paragraphs(pages: list[list[Line]], body: _Type) -> Iterator[tuple[list[Line], int]]:
    """Each paragraph's lines, and 1 if it has unusual space above it."""
    lines: list[Line] = []
    gap, margin, previous_indent = 0, 0.0, 0.0
    for page in pages:
        margin = min((line.left for line in page), default=0) if len(page) > 1 else margin
        for index, line in enumerate(page):
            if index and line.bottom > page[index - 1].bottom + 5 * body.leading:  # the next column
                margin = min(other.left for other in page[index : index + 10])
            step = page[index - 1].bottom - line.bottom if index else 0
            indent = line.left - margin
            if lines and _is_break(lines[-1], line, step, previous_indent, indent, body):
                yield lines, gap
                lines, gap = [], int(step > 2.8 * body.leading)
            lines.append(line)
            previous_indent = indent
    if lines:
        yield lines, gap


def _is_break(above: Line, line: Line, step: float, above_indent: float, indent: float, body: _Type) -> bool:
    """Whether `line` begins a paragraph. `step` is how far it lies under `above`, or 0 on a new page."""
    if line.text[:1].islower() and not ends_sentence(above.text) and step < 2.5 * body.leading:
        return above.size > body.size * 1.15 > line.size and len(above.text) > 2
    if abs(above.size - line.size) > 0.12 * body.size:
        return len(above.text) > 1 or above.size < 2 * body.size  # else it is a drop cap
    if step > 1.25 * body.leading * max(1, line.size / body.size):
        return True
    if line.size > body.size * 1.15:
        return False
    if indent > above_indent + body.size / 2:
        return True
    # The next word would have fitted, so it wasn't the margin that ended the line above.
    word = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 1) / max(1, len(line.text))
    filled = above_indent + above.right - above.left + word
    indented_alike = indent > body.size / 2 and ends_sentence(above.text) and line.text[:1] in '“"‘„»«'
    return indented_alike or filled < body.width * (0.95 if ends_sentence(above.text) else 0.7)


def _block(lines: list[Line], body: _Type) -> Block:
    drop_cap = len(lines) > 1 and len(lines[0].text) == 1 and lines[0].size > 2 * body.size
    text = "\n".join(line.text for line in lines).replace("—\n", "—").replace("\n—", "—")
    large = lines[-1].size > body.size * 1.15 and len(text) < 200
    return Block(text.replace("\n", "", drop_cap), headings.CHAPTER if large else 0)
