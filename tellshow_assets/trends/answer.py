"""Answering one question: the share in each cell, and the trend or the difference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.section import listed
from tellshow_assets.trends import estimates
from tellshow_assets.trends.books import Books
from tellshow_assets.trends.conditions import Condition
from tellshow_assets.trends.groups import Group, Topics, load_group

COLUMNS = ["measure", "cell", "decade", "value", "low", "high", "seed_low", "seed_high", "books", "authors"]
TIME = ("decade", "year")


@dataclass(frozen=True)
class Answer:
    model_id: str
    topics: dict[int, str]  # labels by number
    rows: pd.DataFrame  # as in the table `question_answers`
    notes: list[str]


def ask(
    db: DuckDBPyConnection,
    topics: int | str | Topics,
    *,
    by: str | Sequence[str] = "decade",
    where: str | Sequence[str] = (),
    model: str | None = None,
) -> Answer:
    """The share of these topics, added up, in the books that meet `where`, grouped and crossed `by` columns.

    With a decade or year in `by`, it also gives the trend in each cell of the other columns. Without, it gives the
    differences between the last column's values.
    """
    if not (_several(topics) and _several(by)):
        raise StudyError("A question needs at least one topic, and at least one column to group by.")
    return answer(load_group(db, _several(topics), model), Books.load(db), _several(by), _several(where))


def answer(group: Group, books: Books, by: Sequence[str], where: Sequence[str]) -> Answer:
    columns = list(dict.fromkeys(books.column(name) for name in by))
    chosen, notes = _choose(group, books, columns, where)
    rows = [
        _row("share", cell, part, books, estimates.mean(*_sample(group, books, part)))
        for cell, part in _cells(chosen, columns)
    ]
    rows += (_trends if set(columns) & set(TIME) else _differences)(group, books, chosen, columns)
    frame = pd.DataFrame(rows, columns=COLUMNS).dropna(subset="value").astype({"decade": "Int64"})
    if unknown := chosen["author"].isna().sum():
        notes.append(f"Books with no known author, each counted as a different author's: {unknown:,}.")
    if frame["low"].isna().any():
        notes.append(f"Rows that rest on too few authors (under {estimates.MIN_AUTHORS}) have no interval.")
    return Answer(group.model_id, group.labels, frame.reset_index(drop=True), notes)


def _several(given: object) -> list:
    return listed(list(given) if isinstance(given, tuple | set | range) else given)


def _choose(group: Group, books: Books, by: list[str], where: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """The books that the question is about, and notes on those that it may be about but can't use."""
    try:
        conditions = [Condition.parse(text) for text in where]
    except ValueError as error:
        raise StudyError(f"{error}.") from error
    chosen, notes, has = books.fields, [], []
    for condition in conditions:
        name = books.column(condition.column)
        met = condition.holds(books.fields[name])
        chosen = chosen[met.reindex(chosen.index, fill_value=True)]
        has.append((f"usable {name}", met.index))
    has += [(f"known {name}", books.fields[name].dropna().index) for name in by]
    for what, known in [*has, ("modelled passage", group.shares.index)]:
        kept = chosen.index.isin(known)
        notes += [] if kept.all() else [f"Books left out because they have no {what}: {(~kept).sum():,}."]
        chosen = chosen[kept]
    if chosen.empty:
        raise StudyError(" ".join(["No book is left to answer the question. Loosen its conditions.", *notes]))
    return chosen, notes


def _cells(chosen: pd.DataFrame, columns: list[str]) -> Iterator[tuple[dict[str, object], pd.DataFrame]]:
    for values, part in chosen.groupby(columns) if columns else [((), chosen)]:
        yield dict(zip(columns, values, strict=True)), part


def _sample(group: Group, books: Books, part: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return group.shares.loc[part.index].to_numpy(), books.authors(part.index)


def _trends(group: Group, books: Books, chosen: pd.DataFrame, columns: list[str]) -> Iterator[dict[str, object]]:
    for cell, part in _cells(chosen, [name for name in columns if name not in TIME]):
        decades = part["year"].to_numpy(float) / 10
        yield _row("trend", cell, part, books, estimates.slope(*_sample(group, books, part), decades))


def _differences(group: Group, books: Books, chosen: pd.DataFrame, columns: list[str]) -> Iterator[dict[str, object]]:
    *outer, last = columns
    if last in ("author", "title"):  # no side could have enough authors
        return
    for cell, part in _cells(chosen, outer):
        values, sample = sorted(set(part[last])), _sample(group, books, part)
        for value in values if len(values) > 2 else values[:-1]:
            compared = {last: f"{value} minus {'the others' if len(values) > 2 else values[1]}"}
            found = estimates.difference(*sample, (part[last] == value).to_numpy(bool))
            yield _row("difference", cell | compared, part, books, found)


def _row(
    measure: str, cell: dict[str, object], part: pd.DataFrame, books: Books, found: estimates.Estimate
) -> dict[str, object]:
    seeds = {"seed_low": found.value.min(), "seed_high": found.value.max()} if len(found.value) > 1 else {}
    return seeds | {
        "measure": measure,
        "cell": ", ".join(f"{name}={value}" for name, value in cell.items()) or "all",
        "decade": cell.get("decade"),
        "value": found.value[0],
        "low": found.low[0],
        "high": found.high[0],
        "books": len(part),
        "authors": len(set(books.authors(part.index))),
    }
