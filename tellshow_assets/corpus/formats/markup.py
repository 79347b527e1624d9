"""What the HTML and XML formats share: a safe XML parser, and the walk from a tree to blocks."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto

from lxml import etree

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.story.blocks import Block, note_left_out, tidy

type Element = etree._Element


class Role(Enum):
    """What an element is to the text. A heading is given as its level instead."""

    SKIP = auto()
    BLOCK = auto()
    INLINE = auto()
    SPACED = auto()  # inline, but its last word ends with it, as in a table's cell or a line of verse


def parse_xml(raw: bytes) -> Element:
    """The tree, with no namespace on any tag. Nothing outside the file is ever loaded."""
    parser = etree.XMLParser(
        resolve_entities="internal", load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(raw.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError(
            f"The XML is damaged, or needs an entity from outside the file ({error.msg}). "
            "Download it again, or correct it in an XML editor."
        ) from error
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    return root


def text_of(element: Element | None) -> str:
    return "" if element is None else tidy("".join(element.itertext()))


def note_skipped(left_out: list[str], what: str, element: Element) -> None:
    note_left_out(left_out, f"the part marked as {what}", len(text_of(element).split()))


def natural_name(name: str) -> str:
    """A catalogue's "Austen, Jane (1775-1817)" as "Jane Austen"."""
    name = re.split(r"[(\[]|,? \d", name)[0].strip()
    surname, _, forenames = name.partition(", ")
    if not forenames or "," in forenames or forenames.rstrip(".") in ("Jr", "Sr"):
        return name
    return f"{forenames} {surname}"


def walk(root: Element, role_of: Callable[[Element], Role | int]) -> Iterator[tuple[Block, Element]]:
    """The text between each two block boundaries, untidied, with the block element that holds it."""
    pieces: list[str] = []
    holders: list[tuple[Element, int]] = [(root, 0)]
    roles: list[Role | int] = []
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        starts = event == "start"
        role = role_of(element) if starts else roles.pop()
        holder, level = holders[-1]
        opens = starts and (role is Role.BLOCK or isinstance(role, int)) and not level  # a heading stays whole
        closes = not starts and element is holder
        if (opens or closes) and pieces:
            if (text := "".join(pieces)).strip() or level:
                yield Block(text, level), holder
            pieces = []
        if opens:
            holders.append((element, role if isinstance(role, int) else 0))
        elif closes:
            holders.pop()
        if not starts:
            pieces += ["" if role in (Role.SKIP, Role.INLINE) else " ", element.tail or ""]
            continue
        roles.append(role)
        if role is Role.SKIP:
            walker.skip_subtree()
        else:
            pieces.append(element.text or "")
