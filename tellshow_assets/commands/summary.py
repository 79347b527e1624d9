"""What a run ends with: the topics, what was left out, and where the results are."""

from collections.abc import Iterator
from pathlib import Path

from duckdb import DuckDBPyConnection

from tellshow_assets.commands.terminal import table
from tellshow_assets.core.folders import PARTIAL, READING_COPY, REPORT, RESULTS
from tellshow_assets.core.progress import plain
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.results import connect

FILES_NAMED = 5
_HOLDS = {"excerpts": "short excerpts only", False: "no book text", True: "the whole books, as study.toml asks"}
_KINDS = {"file": "files", "part": "parts of books", "row": "rows of tables", "passage": "passages"}


def summarize(folder: Path) -> str:
    with connect(folder, newest=True) as db:
        parts = [_leaderboard(db), _themes(db), "\n".join([*_counts(db), *_left_out(db)])]
    if (folder / PARTIAL).exists():
        parts.append(f"The last whole results stay until a whole run. What is newer is in {(folder / PARTIAL).parent}.")
    parts.append("\n".join(_places(folder)))
    return plain("\n" + "\n\n".join(part for part in parts if part))


def _places(folder: Path) -> Iterator[str]:
    yield f"Results: {folder / RESULTS}"
    if (page := folder / READING_COPY).exists():
        yield f"Report:  {page.as_uri()}"  # as an address, which most terminals let one click
        holds = _HOLDS[load_study(folder).settings.report.book_text]
        yield f"That copy is for you alone. To pass on, with {holds}: {folder / REPORT.parent}"


def _leaderboard(db: DuckDBPyConnection) -> str:
    rows = db.sql("""
        SELECT method, lm, prompt, k, format('{:.3f} ({:.3f} to {:.3f})', precision, low, high) AS precision,
            format('{:.3f}', chance) AS chance, format('{:.3f}', recall) AS recall
        FROM leaderboard WHERE precision IS NOT NULL""")
    found = rows.fetchall()
    return f"Against your labels\n{table(rows.columns, found)}" if found else ""


def _themes(db: DuckDBPyConnection) -> str:
    """A label is shown where it is more than some of the words."""
    rows = db.sql("""
        SELECT model_id, topic, format('{:.1f}%', share * 100),
            if(list_has_any(split(words, ', '), split(label, ', ')), words, label || ': ' || words)
        FROM themes""").fetchall()
    return f"Topics of {rows[0][0]}\n{table(['topic', 'share', 'words'], [row[1:] for row in rows])}" if rows else ""


def _counts(db: DuckDBPyConnection) -> Iterator[str]:
    names = ("books", "passages", "sampled_passages", "topic_models")
    counts = (db.sql(f"SELECT count(*) FROM {name}").fetchall()[0][0] for name in names)
    yield "Books: {:,}. Passages: {:,}, of which {:,} are sampled. Topic models: {:,}.".format(*counts)
    for lm, prompt, statuses, cut in db.sql("""
        SELECT lm, prompt, string_agg(format('{:,} {}', n, status), ', ' ORDER BY n DESC, status), sum(cut)
        FROM (SELECT lm, prompt, status, count(*) AS n,
                  count(*) FILTER (status = 'ok' AND finish_reason = 'length') AS cut
              FROM retellings GROUP BY ALL)
        GROUP BY ALL ORDER BY ALL""").fetchall():
        shortened = f" {cut:,} were cut at the token limit, and are used." if cut else ""
        yield f"Retellings by {lm} ({prompt}): {statuses}.{shortened}"


def _left_out(db: DuckDBPyConnection) -> Iterator[str]:
    if kinds := db.sql("SELECT kind, count(*) FROM rejected GROUP BY ALL ORDER BY ALL").fetchall():
        counts = ", ".join(f"{_KINDS.get(kind, kind)} ({count:,})" for kind, count in kinds)
        yield f"Left out: {counts}. The report and the table `rejected` say why."
    for file, reason in db.sql(f"SELECT file, reason FROM rejected WHERE kind = 'file' LIMIT {FILES_NAMED}").fetchall():
        yield f"  {file}: {reason}"
    if outdated := db.sql("SELECT asset FROM freshness WHERE status != 'current'").fetchall():
        yield f"Out of date until a whole run: {', '.join(asset for (asset,) in outdated)}."
