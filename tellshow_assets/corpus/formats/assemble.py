"""The one place where any format's blocks become a Document."""

from tellshow_assets.corpus.document import Chapter, Document
from tellshow_assets.corpus.formats import gutenberg
from tellshow_assets.corpus.formats.blocks import Block, Draft
from tellshow_assets.corpus.formats.front_matter import drop_contents, drop_title_page
from tellshow_assets.corpus.formats.languages import language_code
from tellshow_assets.corpus.formats.notes import drop_notes
from tellshow_assets.errors import UnreadableError


def assemble(draft: Draft) -> Document:
    draft = gutenberg.strip(draft)
    chapters = _chapters(drop_title_page(drop_contents(drop_notes(draft.blocks))))
    if not chapters:
        raise UnreadableError("The file has no story text in it. Copy or download it again, or remove it.")
    return Document(
        chapters=chapters,
        title=draft.title or None,
        author=draft.author or None,
        year=draft.year,
        language=language_code(draft.language),
        identifier=draft.identifier,
        left_out=draft.left_out,
    )


def _chapters(blocks: list[Block]) -> list[Chapter]:
    chapters: list[Chapter] = []
    heads: list[Block] = []
    for block in blocks:
        if block.level:
            heads = [*(head for head in heads if head.level < block.level), block]
            continue
        if heads or not chapters:
            chapters.append(Chapter(": ".join(head.text.rstrip(".:") for head in heads) or None, []))
            heads = []
        chapters[-1].paragraphs.append(block.text)
    return chapters
