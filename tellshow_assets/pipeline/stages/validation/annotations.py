"""The stages that read and check annotations, and measure their agreement."""

import pandas as pd

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.validation import files
from tellshow_assets.pipeline.stages.validation.files import load_codebook
from tellshow_assets.pipeline.stages.validation.loading import ITEMS, load_items
from tellshow_assets.sheets.write import csv_bytes
from tellshow_assets.validation.annotations.agreement import agreement
from tellshow_assets.validation.annotations.checks import CHECKS, Fault, failing, screen
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.codings import COLUMNS, Coding, read_codings
from tellshow_assets.validation.annotations.consensus import annotators_values, item_values
from tellshow_assets.validation.annotations.items import Items
from tellshow_assets.validation.annotations.moving import why_lost
from tellshow_assets.validation.annotations.notes import standing_notes, with_notes
from tellshow_assets.validation.annotations.spelling import one_spelling
from tellshow_assets.validation.annotations.tables import (
    AGREEMENT,
    ANNOTATION_NOTES,
    ANNOTATIONS,
    CODEBOOK,
    DATA_CHECKS,
    ITEM_VALUES,
)
from tellshow_assets.validation.concepts.features import read_features


def _read(inputs: Inputs, codebook: dict[str, Code]) -> tuple[pd.DataFrame, list[Fault]]:
    sheets, faults = files.read_annotation_files(inputs, ratings=False)
    codes = [*codebook, *(concept.code for concept in inputs.settings.concept)]
    wide = {name.removeprefix("annotations/"): of for name, of in inputs.settings.validation.annotator_columns.items()}
    absent = "`annotator_columns` names this file, but there is no such table. Check its name."
    faults += [Fault("files_readable", f"annotations/{name}", None, absent) for name in sorted(wide.keys() - sheets)]
    rows: list[Coding] = []
    for name, sheet in sheets.items():
        try:
            rows += read_codings(name, sheet, codes, wide.get(name))
        except UnreadableError as error:
            faults.append(Fault("files_readable", f"annotations/{name}", None, str(error)))
    return one_spelling(pd.DataFrame(rows, columns=COLUMNS), codebook), faults


def _annotations(inputs: Inputs) -> Built:
    codebook, items = load_codebook(inputs), load_items(inputs)
    codings, faults = _read(inputs, codebook)
    known = items.books | items.passages.keys()
    for name in {name for concept in inputs.settings.concept for name in concept.features}:
        known |= set(read_features(inputs.folder / name, items)[0].index)
    allowed = {name: code.values for name, code in codebook.items() if code.values}
    screening = screen(codings.assign(item=items.find_all(codings["item"])), allowed, known, _lost(inputs))
    values = _linked(item_values(screening.rows, codebook), items)
    notes = _linked(standing_notes(screening.rows), items)
    codes = [
        (
            name,
            code.definition,
            " | ".join(code.values) or None,
            code.scale or "nominal",
            " | ".join(code.parts) or None,
        )
        for name, code in codebook.items()
    ]
    faults += screening.faults
    return Built(
        {ANNOTATIONS: screening.rows, ANNOTATION_NOTES: notes, ITEM_VALUES: values, CODEBOOK: codes}
        | files.fault_rows(faults),
        notes=files.fault_notes(faults),
        faults=files.findings(faults),
        files=_adjudication_sheet(inputs, with_notes(values.dropna(subset="votes"), notes)),
    )


def _lost(inputs: Inputs) -> dict[str, str]:
    rows = inputs.sql("SELECT old_id, passage_id, text FROM moved_passages WHERE status != 'moved'")
    return {old_id: why_lost(old_id, passage_id, text) for old_id, passage_id, text in rows.fillna("").to_numpy()}


def _linked(rows: pd.DataFrame, items: Items) -> pd.DataFrame:
    passage_ids = [item if item in items.passages else None for item in rows["item"]]
    return rows.assign(book_id=rows["item"].map(items.book_of), passage_id=passage_ids)


def _adjudication_sheet(inputs: Inputs, disputed: pd.DataFrame) -> dict[str, bytes]:
    """Earlier decisions and their notes are filled in, so that the new sheet can replace the old one."""
    if disputed.empty:
        return {}
    ids = [disputed["passage_id"].dropna().tolist()]
    texts = inputs.sql("SELECT passage_id, text FROM passages WHERE passage_id IN (SELECT unnest(?))", ids)
    titles = inputs.sql("SELECT book_id, title FROM books")
    sheet = disputed.assign(
        title=disputed["book_id"].map(dict(titles.to_numpy())),
        text=disputed["passage_id"].map(dict(texts.to_numpy())),
        adjudicated=disputed["value"].where(disputed["decided"] == "adjudicated"),
    ).sort_values(["code", "item"])
    columns = ["item", "code", "title", "text", "votes", "annotators_notes", "decided", "adjudicated", "notes"]
    return {"sheets/adjudication.csv": csv_bytes(sheet[columns])}


def _agreement(inputs: Inputs) -> Built:
    codebook, codings = load_codebook(inputs), inputs.read(ANNOTATIONS)
    found = []
    for name, rows in annotators_values(codings, codebook).groupby("code"):
        code = codebook.get(str(name), Code(str(name)))
        order = code.order(set(rows["value"]))
        found += [row | {"code": name} for row in agreement(rows, order, ordinal=code.scale == "ordinal")]
    table, least = pd.DataFrame(found, columns=AGREEMENT.names), inputs.settings.validation.min_agreement
    alphas = table[table["statistic"] == "krippendorff_alpha"].dropna(subset="value")
    where = codings.groupby("code")["file"].agg(lambda each: ", ".join(each.unique()[:3]))
    faults = [
        Fault(
            "agreement_high_enough",
            where.get(row.code, "the codebook"),
            None,
            f"Krippendorff's alpha for {row.code} is {row.value:.3f}, under {least:g}. Discuss the rows of "
            "results/sheets/adjudication.csv, sharpen the code's definition, and code again.",
        )
        for row in failing(alphas, "ExpectColumnValuesToBeBetween", column="value", min_value=least).itertuples()
    ]
    alone = (
        "No item was coded by two annotators, so there is no agreement to measure. If a table's columns are its "
        "annotators, name it in `annotator_columns` under [validation]."
    )
    notes = [alone] if len(codings) and not found and not inputs.settings.concept else files.fault_notes(faults)
    return Built({AGREEMENT: table, DATA_CHECKS: faults}, notes, files.findings(faults), preview=table.head(20))


ANNOTATIONS_STAGE = Stage(
    "annotations",
    "evidence",
    "What annotators wrote of books and passages, checked row by row, and one value for each item.",
    _annotations,
    writes=[ANNOTATIONS, ANNOTATION_NOTES, ITEM_VALUES, CODEBOOK, DATA_CHECKS, REJECTED],
    reads=ITEMS,
    sources=[sources.ANNOTATIONS, sources.ANNOTATOR_COLUMNS, sources.CODES, *files.CODEBOOK],
    warnings=CHECKS,
)
AGREEMENT_STAGE = Stage(
    "agreement",
    "evidence",
    "How far the annotators agree on each code.",
    _agreement,
    writes=[AGREEMENT, DATA_CHECKS],
    reads=[ANNOTATIONS],
    sources=[sources.MIN_AGREEMENT, sources.CODES, *files.CODEBOOK],
    warnings={"agreement_high_enough": "Krippendorff's alpha reaches `min_agreement` for every code."},
)
