"""Blocks grouped under their headings: the unit that is kept as a chapter or dropped."""

from dataclasses import dataclass, field
from functools import cached_property

from tellshow_assets.corpus.document import word_count
from tellshow_assets.corpus.story.blocks import Block
from tellshow_assets.corpus.story.headings import is_labelled, is_numbered, label_of


@dataclass(frozen=True)
class Section:
    """Headings with nothing between them, and the paragraphs that follow."""

    headings: list[Block] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)

    @cached_property
    def path(self) -> list[str]:
        """The last heading and those that it is under, such as ["Part One", "Chapter 1", "The Mill"]."""
        path: list[Block] = []
        for heading in self.headings:
            path = [*(outer for outer in path if outer.level < heading.level), heading]
        return [heading.text for heading in path if heading.text and not self._is_listed(heading)]

    def _is_listed(self, heading: Block) -> bool:
        """Whether it only ends a list of contents: Book One, Book Two, Book Three with no text between."""
        peers = [peer.text for peer in self.headings if peer.level == heading.level and is_labelled(peer.text)]
        if len(peers) < (3 if heading is self.headings[-1] else 2) or not is_labelled(heading.text):
            return False
        return label_of(heading.text) not in map(label_of, peers[:-1])

    @property
    def name(self) -> str:
        return self.headings[-1].text.rstrip(".:") if self.headings else ""

    @property
    def numbered(self) -> bool:
        return any(map(is_numbered, self.path[-2:]))

    @cached_property
    def words(self) -> int:
        return sum(map(word_count, self.paragraphs))


def group(blocks: list[Block]) -> list[Section]:
    sections = [Section()]
    for block in blocks:
        if not block.level:
            sections[-1].paragraphs.append(block.text)
        elif sections[-1].paragraphs:
            sections.append(Section([block]))
        else:
            sections[-1].headings.append(block)
    return [section for section in sections if section.paragraphs]
