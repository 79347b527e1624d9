"""Data-quality checks on annotations and ratings. Great Expectations finds the rows, and this says why they fail."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from tellshow_assets.core.checks import unexpected
from tellshow_assets.validation.annotations.codings import ADJUDICATED, ATTENTION
from tellshow_assets.validation.annotations.newest import UNDATED, outdated
from tellshow_assets.validation.annotations.values import mistyped

CHECKS = {
    "files_readable": "Every file can be read.",
    "ids_known": "Every id is that of a book, a passage, a row of features or a rating task.",
    "no_missing_values": "No value, id or annotator is left empty.",
    "values_allowed": "Every value is one that the codebook or the sheet allows.",
    "no_conflicting_duplicates": "No annotator gives one item two values without a time that tells which is newer.",
    "attention_items_passed": "Every annotator answers the attention items rightly.",
}


_ANSWER = ["item", "code", "annotator"]


class Fault(NamedTuple):
    check_name: str
    file: str
    line: int | None
    reason: str


def failing(rows: pd.DataFrame, expectation: str, **arguments: object) -> pd.DataFrame:
    import great_expectations.expectations as expect

    return rows.loc[unexpected(rows, getattr(expect, expectation)(**arguments))]


def not_among(rows: pd.DataFrame, column: str, allowed: Collection[str]) -> pd.DataFrame:
    # Only what occurs is named, since a corpus may have a million ids. No cell is "\0", and the set can't be empty.
    occurring = [value for value in rows[column].unique() if value in allowed]
    return failing(rows, "ExpectColumnValuesToBeInSet", column=column, value_set=[*occurring, "\0"])


def _alike(rows: pd.DataFrame, others: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return rows[pd.MultiIndex.from_frame(rows[columns]).isin(pd.MultiIndex.from_frame(others[columns]))]


class Screening:
    """Gives each coding a status. A row that one check sets aside is not seen by the next."""

    def __init__(self, codings: pd.DataFrame) -> None:
        self.rows = codings.assign(status="ok")
        self.faults: list[Fault] = []

    @property
    def ok(self) -> pd.DataFrame:
        return self.rows[self.rows["status"] == "ok"]

    def set_aside(self, rows: pd.DataFrame, status: str, check: str = "", why: Callable[[Any], str] = str) -> None:
        self.rows.loc[rows.index, "status"] = status
        if check:
            self.faults += [Fault(check, row.file, row.line, why(row)) for row in rows.itertuples()]

    def earlier(self, within: Sequence[str] = ()) -> None:
        """Of an annotator's answers to one question the newest counts, among rows that are alike in `within`."""
        self.set_aside(self.rows.loc[outdated(self.ok, [*_ANSWER, *within])], "replaced")

    def unanswered(self) -> None:
        """An empty cell is no fault if it is meant, or if another row has the answer."""
        rows = self.ok
        is_answered = rows["value"].notna().groupby([rows[column] for column in _ANSWER]).transform("any")
        self.set_aside(rows[rows["value"].isna() & (rows["is_open"] | is_answered)], "unanswered")

    def missing(self) -> None:
        """A row's empty cells are reported together."""
        rows = self.ok
        names = {"item": "the id", "annotator": "the annotator", "code": "the code"}
        empty = rows["code"].astype(object).where(rows["value"].isna())
        for column, name in names.items():
            empty = empty.mask(rows[column] == "", name)
        lacking = failing(rows.assign(empty=empty), "ExpectColumnValuesToBeNull", column="empty")
        self.set_aside(lacking, "missing")
        for (file, line), cells in lacking.groupby(["file", "line"])["empty"].agg(set).items():
            reason = f"Nothing is given for {', '.join(sorted(cells))}, so that is left out. Fill it in if you can."
            self.faults.append(Fault("no_missing_values", file, line, reason))

    def values(self, allowed: Mapping[str, Sequence[str]]) -> None:
        def why(row: Any) -> str:
            meant = mistyped(row.value, allowed[row.code])
            nearest = f" The nearest is {meant!r}." if meant else ""
            return (
                f"{row.value!r} is no value of {row.code}, so it is left out.{nearest} "
                f"Write one of {', '.join(allowed[row.code])}."
            )

        rows = self.ok[self.ok["code"].isin(list(allowed))]
        pairs = {f"{code}\n{value}" for code, values in allowed.items() for value in values}
        rows = rows.assign(pair=[f"{code}\n{value}" for code, value in zip(rows["code"], rows["value"], strict=True)])
        self.set_aside(not_among(rows, "pair", pairs), "not allowed", "values_allowed", why)

    def attention(self, answers: Mapping[tuple[str, str], str]) -> None:
        """`answers` is by item and code. Who fails one has all their rows of that file set aside."""
        rows = self.rows[(self.rows["annotator"] != ADJUDICATED) & (self.rows["status"] != "replaced")]
        right = [answers.get(pair) for pair in zip(rows["item"], rows["code"], strict=True)]
        items = rows.assign(right=right).dropna(subset="right")
        self.set_aside(items[items["status"] == "ok"], "attention")
        asked = items[items["annotator"] != ATTENTION].dropna(subset="value")
        failed = failing(asked, "ExpectColumnPairValuesToBeEqual", column_A="value", column_B="right")
        self.set_aside(
            failed,
            "failed attention",
            "attention_items_passed",
            lambda row: (
                f"{row.annotator} gave {row.value!r} on an attention item whose answer is {row.right!r}, so "
                "all their rows in this file are left out. Have those items judged again."
            ),
        )
        careless = _alike(self.ok, failed, ["file", "annotator"])
        self.set_aside(careless, "failed attention")
        # A file that was saved earlier in the same sitting has copies of these answers.
        timed = careless[careless["answered_at"].fillna(UNDATED) != UNDATED]
        self.set_aside(_alike(self.ok, timed, [*_ANSWER, "answered_at"]), "failed attention")

    def duplicates(self, within: Sequence[str] = ()) -> None:
        """Only rows that are alike in the columns `within` can conflict."""
        key = [*_ANSWER, *within]
        repeats = failing(self.ok, "ExpectCompoundColumnsToBeUnique", column_list=key)
        places = pd.Series([f"{r.value!r} ({r.file}, line {r.line})" for r in repeats.itertuples()], repeats.index)
        groups = repeats.assign(places=places).groupby(key)
        conflicts = repeats.assign(places=groups["places"].transform(lambda each: " and ".join(each.head(3))))
        self.set_aside(
            conflicts[groups["value"].transform("nunique") > 1],
            "conflict",
            "no_conflicting_duplicates",
            lambda row: (
                f"For {row.item}, {row.annotator} gives {row.code} as {row.places}, so it is left out for "
                "that code: nothing tells which is newer. Delete the wrong row, or name each annotator in a column "
                "`annotator`."
            ),
        )
        self.set_aside(self.ok[self.ok.duplicated([*_ANSWER, "value"])], "repeated")

    def ids(self, known: Collection[str], lost: Mapping[str, str]) -> None:
        """These rows keep their status, since agreement needs no link. `lost` says what became of some ids."""
        is_settled = self.rows["status"].isin(["attention", "failed attention", "replaced"])
        rows = self.rows[~is_settled & (self.rows["item"] != "")]
        for row in not_among(rows.drop_duplicates(["file", "line"]), "item", known).itertuples():
            reason = lost.get(row.item.lower()) or (
                f"{row.item!r} matches no book, passage or row of features, so it counts for agreement only. Use a "
                "book's file name or title, or a passage_id."
            )
            self.faults.append(Fault("ids_known", row.file, row.line, reason))


def screen(
    codings: pd.DataFrame,
    allowed: Mapping[str, Sequence[str]],
    known: Collection[str],
    lost: Mapping[str, str] | None = None,
) -> Screening:
    """All checks on annotations. Without any known id there is nothing to link to, and ids aren't checked."""
    screening = Screening(codings)
    screening.earlier()
    screening.unanswered()
    screening.missing()
    screening.values(allowed)
    answers = screening.ok[screening.ok["annotator"] == ATTENTION]
    screening.attention({(row.item, row.code): row.value for row in answers.itertuples()})
    screening.duplicates()
    if known:
        screening.ids(known, lost or {})
    return screening
