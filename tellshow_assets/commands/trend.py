"""`tellshow trend`: a topic's share by decade or by any metadata, with its trend or difference."""

import sys

import pandas as pd

from tellshow_assets.commands.terminal import table
from tellshow_assets.core.progress import plain
from tellshow_assets.results import connect
from tellshow_assets.sheets.write import write_csv
from tellshow_assets.trends.answer import Answer, ask

TITLES = {
    "share": "Share of a book, in percent",
    "trend": "Trend, in percentage points a decade",
    "difference": "Difference, in percentage points",
}


def trend(
    study: str | None, topics: list[str], by: list[str] | None, where: list[str] | None, model: str | None, format: str
) -> None:
    with connect(study) as db:
        found = ask(db, topics, by=by or "decade", where=where or (), model=model)
    if format == "csv":
        rows = found.rows.astype(object).where(found.rows.notna(), None)
        write_csv(sys.stdout, list(rows.columns), rows.to_numpy().tolist())
        print(plain("\n".join([_subject(found), *found.notes])), file=sys.stderr)
    else:
        parts = [_section(str(measure), rows) for measure, rows in found.rows.groupby("measure", sort=False)]
        print(plain("\n\n".join([_subject(found), *parts, "\n".join(found.notes)]).rstrip()))


def _subject(found: Answer) -> str:
    return f"In {found.model_id}: " + " + ".join(f"topic {topic} ({label})" for topic, label in found.topics.items())


def _section(measure: str, rows: pd.DataFrame) -> str:
    def percent(*values: float) -> str:
        sign = "" if measure == "share" else "+"
        return "" if pd.isna(values[0]) else " to ".join(f"{100 * value:{sign}.2f}" for value in values)

    cells = [
        [r.cell, percent(r.value), percent(r.low, r.high), percent(r.seed_low, r.seed_high), r.books, r.authors]
        for r in rows.itertuples()
    ]
    return f"{TITLES[measure]}\n{table(['', measure, '95% interval', 'across seeds', 'books', 'authors'], cells)}"
