"""The stages that read and check annotations, and measure their agreement."""

from functools import partial

import pandas as pd

from tellshow_assets.core.digests import file_stamps
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.stages.corpus import load_book_names
from tellshow_assets.pipeline.stages.validation import files
from tellshow_assets.pipeline.study import Study
from tellshow_assets.sheets import read_sheet
from tellshow_assets.validation.annotations.agreement import agreement
from tellshow_assets.validation.annotations.checks import CHECKS, Fault, failing, screen
from tellshow_assets.validation.annotations.codebook import HEADER, Code, read_codebook
from tellshow_assets.validation.annotations.codings import COLUMNS, one_spelling, read_codings
from tellshow_assets.validation.annotations.consensus import annotators_values, item_values
from tellshow_assets.validation.annotations.items import Items
from tellshow_assets.validation.annotations.tables import AGREEMENT, ANNOTATIONS, CODEBOOK, DATA_CHECKS, ITEM_VALUES
from tellshow_assets.validation.concepts.features import read_features


def annotations_stage(study: Study, corpus: tuple[str, ...]) -> Stage:
    def settings() -> object:
        named = [(concept.code, concept.features) for concept in study.settings.concept]
        layout = (study.settings.validation.annotator_columns, study.settings.corpus.encoding)
        return file_stamps(files.annotation_files(study).values()), files.concept_stamps(study), named, layout

    return Stage(
        "annotations",
        files.GROUP,
        "What annotators wrote of books and passages, checked row by row, and one value for each item.",
        (ANNOTATIONS, ITEM_VALUES, CODEBOOK, DATA_CHECKS, REJECTED),
        partial(_annotations, study),
        settings,
        needs=corpus,
        warnings=CHECKS,
    )


def agreement_stage(study: Study) -> Stage:
    return Stage(
        "agreement",
        files.GROUP,
        "How far the annotators agree on each code.",
        (AGREEMENT, DATA_CHECKS),
        partial(_agreement, study),
        lambda: (study.settings.validation.min_agreement, files.concept_stamps(study)),
        needs=("annotations",),
        warnings={"agreement_high_enough": "Krippendorff's alpha reaches `min_agreement` for every code."},
    )


def load_codebook(study: Study) -> dict[str, Code]:
    path = files.codebook_file(study)
    return read_codebook(read_sheet(path, expect=HEADER, encoding=study.settings.corpus.encoding)) if path else {}


def load_items(run: Run) -> Items:
    return Items(load_book_names(run), run.working.query("SELECT passage_id, book_id FROM passages"))


def _read(study: Study, codebook: dict[str, Code]) -> tuple[pd.DataFrame, list[Fault]]:
    sheets, faults = files.read_annotation_files(study, ratings=False)
    codes = [*codebook, *(concept.code for concept in study.settings.concept)]
    wide = {name.removeprefix("annotations/"): of for name, of in study.settings.validation.annotator_columns.items()}
    absent = "`annotator_columns` names this file, but there is no such table. Check its name."
    faults += [Fault("files_readable", f"annotations/{name}", None, absent) for name in sorted(wide.keys() - sheets)]
    rows = []
    for name, sheet in sheets.items():
        try:
            rows += read_codings(name, sheet, codes, wide.get(name))
        except UnreadableError as error:
            faults.append(Fault("files_readable", f"annotations/{name}", None, str(error)))
    return one_spelling(pd.DataFrame(rows, columns=COLUMNS), codebook), faults


def _annotations(study: Study, run: Run) -> Built:
    codebook, items = load_codebook(study), load_items(run)
    codings, faults = _read(study, codebook)
    known = items.books | items.passages.keys()
    for name in {name for concept in study.settings.concept for name in concept.features}:
        known |= set(read_features(study.folder / name, items)[0].index)
    allowed = {name: code.values for name, code in codebook.items() if code.values}
    screening = screen(codings.assign(item=items.find_all(codings["item"])), allowed, known)
    values = item_values(screening.rows, codebook)
    values["book_id"] = values["item"].map(items.book_of)
    values["passage_id"] = values["item"].map(lambda item: item if item in items.passages else None)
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
        {ANNOTATIONS: screening.rows, ITEM_VALUES: values, CODEBOOK: codes} | files.fault_rows(faults),
        notes=files.fault_notes(faults),
        faults=files.findings(faults),
        files=_adjudication_sheet(run, values.dropna(subset="votes")),
    )


def _adjudication_sheet(run: Run, disputed: pd.DataFrame) -> dict[str, bytes]:
    """Earlier decisions are filled in, so that the new sheet can replace the old one."""
    if disputed.empty:
        return {}
    ids = [disputed["passage_id"].dropna().tolist()]
    texts = run.working.query("SELECT passage_id, text FROM passages WHERE passage_id IN (SELECT unnest(?))", ids)
    titles = run.working.query("SELECT book_id, title FROM books")
    sheet = disputed.assign(
        title=disputed["book_id"].map(dict(titles.to_numpy())),
        text=disputed["passage_id"].map(dict(texts.to_numpy())),
        adjudicated=disputed["value"].where(disputed["decided"] == "adjudicated"),
    ).sort_values(["code", "item"])
    columns = ["item", "code", "title", "text", "votes", "decided", "adjudicated"]
    return {"sheets/adjudication.csv": files.csv_bytes(sheet[columns])}


def _agreement(study: Study, run: Run) -> Built:
    codebook, codings = load_codebook(study), run.working.read(ANNOTATIONS, "annotations")
    found = []
    for name, rows in annotators_values(codings, codebook).groupby("code"):
        code = codebook.get(str(name), Code(str(name)))
        order = code.order(set(rows["value"]))
        found += [row | {"code": name} for row in agreement(rows, order, ordinal=code.scale == "ordinal")]
    table, least = pd.DataFrame(found, columns=AGREEMENT.names), study.settings.validation.min_agreement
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
    notes = [alone] if len(codings) and not found and not study.settings.concept else files.fault_notes(faults)
    return Built({AGREEMENT: table, DATA_CHECKS: faults}, notes, files.findings(faults), preview=table.head(20))
