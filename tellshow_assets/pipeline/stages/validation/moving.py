"""The stage that follows annotated passages whose ids are gone."""

from collections.abc import Collection, Iterator
from typing import Any

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.corpus.tables import PASSAGES
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.validation import files
from tellshow_assets.validation.annotations.codings import IDS
from tellshow_assets.validation.annotations.moving import (
    MARKS,
    PASSAGE_ID,
    TEXTS,
    Place,
    crowded_out,
    find_places,
    marks,
)
from tellshow_assets.validation.annotations.tables import MOVED_PASSAGES


def remember_passages(inputs: Inputs, passage_ids: Collection[str]) -> None:
    """From PASSAGES and the source BOOK_TEXT, without which their texts stay in the private cache."""
    query = "SELECT passage_id, book_id, kind, text FROM passages WHERE passage_id IN (SELECT unnest(?)) ORDER BY 1"
    texts = inputs.record.all(TEXTS)
    for passage_id, book_id, kind, text in inputs.sql(query, [list(passage_ids)]).to_numpy():
        inputs.record.put(MARKS, passage_id, {"book_id": book_id, "kind": kind, "marks": marks(text)})
        texts[passage_id] = text
    for passage_id, text in texts.items():
        (inputs.record if inputs.settings.report.book_text else inputs.cache).put(TEXTS, passage_id, text)
    if not inputs.settings.report.book_text:
        inputs.record.remove(TEXTS)


def _annotated(inputs: Inputs) -> dict[str, str | None]:
    """The passages that annotation tables name, each with its text if a table has that too."""
    found: dict[str, str | None] = {}
    for sheet in files.read_annotation_files(inputs, ratings=False)[0].values():
        id_column, text_column = sheet.column(*IDS) or sheet.columns[0], sheet.column("text", "passage")
        for row in sheet.rows:
            if PASSAGE_ID.fullmatch(passage_id := (row.get(id_column) or "").lower()):
                found[passage_id] = found.get(passage_id) or row.get(text_column)
    return found


def _follow(inputs: Inputs) -> Built:
    annotated, today = _annotated(inputs), inputs.sql("SELECT passage_id, book_id FROM passages ORDER BY ALL")
    remember_passages(inputs, annotated)
    present = set(today["passage_id"]).intersection(annotated)
    texts, lost = {}, {}
    for old_id in sorted(annotated.keys() - present):
        texts[old_id] = inputs.record.get(TEXTS, old_id) or inputs.cache.get(TEXTS, old_id) or annotated[old_id]
        if known := inputs.record.get(MARKS, old_id):
            lost[old_id] = known
        elif text := texts[old_id]:
            lost[old_id] = {"book_id": None, "kind": "chunk", "marks": marks(text)}
    key = digest(code_digest(find_places), lost, today["passage_id"].tolist() if lost else None)
    found = inputs.cache.latest("moved passages", key, lambda: dict(_search(inputs, lost)))
    places = {old_id: Place(*place) for old_id, place in found.items()}
    left_out = crowded_out(places, present)
    rows = []
    for old_id in lost:
        status = "crowded out" if old_id in left_out else "moved" if old_id in places else "not found"
        rows.append((old_id, status, *places.get(old_id, (None, None, None)), texts[old_id]))
    moved = len(places) - len(left_out)
    note = f"{moved:,} annotated passages have new ids, and their codes have followed. See the table moved_passages."
    return Built({MOVED_PASSAGES: rows}, [note] if moved else [])


def _search(inputs: Inputs, lost: dict[str, dict[str, Any]]) -> Iterator[tuple[str, Place]]:
    """First in their own books, which is quick, and then in all."""
    query = "SELECT passage_id, text FROM passages WHERE kind = ? AND (? OR list_contains(?, book_id)) ORDER BY 1"
    for kind in sorted({known["kind"] for known in lost.values()}):
        wanted = {old_id: known["marks"] for old_id, known in lost.items() if known["kind"] == kind}
        books = [lost[old_id]["book_id"] or "" for old_id in wanted]
        for everywhere in (False, True):
            if wanted:
                found = find_places(wanted, inputs.sql(query, [kind, everywhere, books]).itertuples(index=False))
                wanted = {old_id: own for old_id, own in wanted.items() if old_id not in found}
                yield from found.items()


MOVING_STAGE = Stage(
    "moved_passages",
    "evidence",
    "Where annotated passages are now, after a new edition of their book or a new passage length.",
    _follow,
    writes=[MOVED_PASSAGES],
    reads=[PASSAGES],
    sources=[sources.ANNOTATIONS, sources.ENCODING, sources.BOOK_TEXT, sources.RECORD],
)
