"""The one place where any format's blocks become a Document."""

import re

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.document import Chapter, Document
from tellshow_assets.corpus.language import language_code
from tellshow_assets.corpus.story import licence
from tellshow_assets.corpus.story.apparatus import drop_apparatus, drop_end_matter
from tellshow_assets.corpus.story.blocks import Draft, note_left_out
from tellshow_assets.corpus.story.contents import drop_contents
from tellshow_assets.corpus.story.notes import drop_notes
from tellshow_assets.corpus.story.sections import Section, group
from tellshow_assets.corpus.story.title_page import drop_title_page


def assemble(draft: Draft) -> Document:
    draft = licence.strip(draft)
    sections = _story(draft)
    if not sections:
        raise UnreadableError("The file has no story text in it. Copy or download it again, or remove it.")
    return Document(
        chapters=[Chapter(_title(section), section.paragraphs) for section in sections],
        title=draft.title or None,
        author=draft.author or None,
        year=draft.year,
        language=language_code(re.split("[,;]| and ", draft.language)[0]) if draft.language else None,
        identifier=draft.identifier,
        left_out=draft.left_out,
    )


def _story(draft: Draft) -> list[Section]:
    left_out = draft.left_out
    sections = group(drop_end_matter(drop_notes(draft.blocks, left_out), left_out))
    sections = drop_apparatus(sections, draft.author, left_out)
    words = sum(section.words for section in sections)
    sections = drop_title_page(drop_contents(sections), draft.title, draft.author)
    note_left_out(left_out, "title page and contents", words - sum(section.words for section in sections))
    return sections


def _title(section: Section) -> str | None:
    *outer, last = section.path or [""]
    return ": ".join([*(text.rstrip(".:") for text in outer), last]) or None
