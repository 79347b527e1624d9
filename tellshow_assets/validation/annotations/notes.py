"""What annotators remark beside their answers."""

import pandas as pd

from tellshow_assets.sheets.times import NOTED_AT
from tellshow_assets.validation.annotations.codings import ADJUDICATED
from tellshow_assets.validation.annotations.newest import outdated

BETWEEN = " | "


def standing_notes(codings: pd.DataFrame) -> pd.DataFrame:
    """Each note once, with the codes beside which it stands. One that was rewritten or emptied since is left out."""
    rewritten = outdated(codings, ["item", "code", "annotator"], NOTED_AT)
    noted = codings.drop(rewritten).dropna(subset="note")
    return noted.groupby(["item", "annotator", "note"], as_index=False).agg(
        codes=("code", lambda codes: BETWEEN.join(sorted(set(codes) - {""}))),
        file=("file", "last"),
        line=("line", "last"),
    )


def _each_line_once(notes: pd.Series) -> str:
    """An earlier sheet's note comes back as a part of a later one's."""
    return "\n".join(dict.fromkeys(line for note in notes for line in note.splitlines()))


def with_notes(disputed: pd.DataFrame, notes: pd.DataFrame) -> pd.DataFrame:
    """Adds all annotators' notes on each item, and in `notes` the adjudicator's own on that code."""
    is_own = notes["annotator"] == ADJUDICATED
    signed = [f"{note.annotator}: {note.note}" for note in notes.itertuples()]
    of_annotators = notes.assign(note=signed)[~is_own].groupby("item")["note"].agg("\n".join)
    by_code = notes.assign(code=[codes.split(BETWEEN) for codes in notes["codes"]])[is_own].explode("code")
    own = by_code.groupby(["item", "code"])["note"].agg(_each_line_once).to_dict()
    return disputed.assign(
        annotators_notes=disputed["item"].map(of_annotators.to_dict()),
        notes=[own.get((row.item, row.code)) for row in disputed.itertuples()],
    )
