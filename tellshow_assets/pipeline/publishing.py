"""Publishing a run's rows and files, with the report. A run that would take results away only marks them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd

from tellshow_assets.core import folders
from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest, file_stamps
from tellshow_assets.core.errors import DISK_ADVICE, StudyError
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.inputs import Shared
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.shown import record_published
from tellshow_assets.pipeline.stage import Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.state import Faults
from tellshow_assets.report.files import FOLDER
from tellshow_assets.report.settings import BookText
from tellshow_assets.report.write import write_report
from tellshow_assets.results import open_results
from tellshow_assets.warehouse.foreign import refuse_links
from tellshow_assets.warehouse.publish import drafted_database, drafted_files, fill_anew, fill_as_before, log_of
from tellshow_assets.warehouse.tables import CURRENT, FRESHNESS, OUT_OF_DATE, SUPERSEDED, TABLES

PUBLISHED, REPORT = "published", "report"
WARNINGS = "no_warnings"


def publishing_stages(stages: Sequence[Stage]) -> list[Stage]:
    """`publish` makes both at once, so that the report never tells of other results than the file has."""
    published = Stage(
        PUBLISHED,
        "evidence",
        "The read-only DuckDB file that people query. Every run of any asset ends by publishing what it can.",
        None,
        writes=[FRESHNESS],
        reads=[table for stage in stages for table in stage.writes],
        code=[fill_anew],
    )
    report = Stage(
        REPORT,
        "results",
        "What you read, and the edition to pass on. Every change reaches it, and it gathers all warnings.",
        None,
        writes=[],
        reads=[FRESHNESS],
        sources=[sources.BOOK_TEXT],
        warnings={WARNINGS: "No asset warns of anything, such as a book that was left out."},
        code=[write_report],
    )
    return [published, report]


def publish(run: Run) -> None:
    study, state, graph = run.study, run.state, run.graph
    refuse_links(study.results.parent)
    for name in graph.built:
        if name in state.receipts and state.is_foreign(state.receipts[name]) and name not in state.reasons():
            run.build(name, Shared())
    reasons = {name: reason for name, reason in state.reasons().items() if name in graph.built}
    current = {name: state.receipts[name].version for name in graph.built if name not in reasons}
    held = _held(study.results)
    if not (current or held):
        return
    if reasons and not held.keys() <= current.keys():
        _keep_whole_results(run, reasons, current, held)
    else:
        freshness = _freshness(run, reasons, current)
        _replace(run, _fill(run, current, freshness), _files(run, current, ""), freshness)
        if "topics" in current:
            record_published(run)
    _refresh_report(run, study.results)  # it may be due where the database is not
    if not reasons:
        warned = [
            {"asset": name} | row for name in current for rows in state.receipts[name].warnings.values() for row in rows
        ]
        _receipt(run, PUBLISHED, digest(current), _outputs(run, _files(run, current, "")), {})
        _receipt(run, REPORT, digest(current, study.settings.report.book_text), _report_parts(run), {WARNINGS: warned})


def _keep_whole_results(run: Run, reasons: dict[str, str], current: dict[str, str], held: dict[str, str]) -> None:
    """What is newer goes beside them, since its rows must not be joined to theirs."""
    newer = [name for name in current if current[name] != held.get(name)]
    fill_partial = _fill(run, current, _freshness(run, reasons, current)) if newer else None
    freshness = _freshness(run, reasons, held, newer)
    fill = partial(fill_as_before, run.state.working, run.study.results, freshness)
    files = _files(run, newer, f"{folders.PARTIAL.parent.name}/")
    kept = [name for name in run.cache.keys("published file") if not name.startswith(folders.PARTIAL.parent.name)]
    _replace(run, fill, files, freshness, kept, fill_partial)


def _held(results: Path) -> dict[str, str]:
    """The version of each asset that the file has rows of."""
    with suppress(StudyError, duckdb.Error), open_results(results) as db:
        return dict(db.sql("SELECT asset, version FROM freshness WHERE version IS NOT NULL").fetchall())
    return {}


def _freshness(run: Run, reasons: dict[str, str], held: dict[str, str], newer: Collection[str] = ()) -> pd.DataFrame:
    rows = []
    for name in dict.fromkeys([*run.graph.built, *held]):
        stage = run.graph.stages.get(name)
        if not stage:
            status, reason = SUPERSEDED, "The study no longer has this asset."
        elif name in newer:
            status, reason = SUPERSEDED, f"Its new rows are in {folders.PARTIAL.as_posix()} until a whole run."
        else:
            status, reason = (OUT_OF_DATE, reasons[name]) if name in reasons else (CURRENT, "")
        # Nearly every asset has rows of `rejected`, and those of a partial run are worth reading.
        tables = [table.name for table in stage.writes if table.published and table != REJECTED] if stage else []
        rows.append((name, status, reason or None, tables, held.get(name)))
    return pd.DataFrame(rows, columns=FRESHNESS.names)


def _fill(run: Run, stages: Collection[str], freshness: pd.DataFrame) -> Callable[[Path], None]:
    return partial(
        fill_anew, run.state.working, {table: run.graph.writers(table, stages) for table in TABLES}, freshness
    )


def _files(run: Run, stages: Collection[str], folder: str) -> dict[str, tuple[str, str]]:
    """By path under results/: each one's stage, and its name there."""
    return {folder + path: (name, path) for name in stages for path in run.state.receipts[name].files}


def _outputs(run: Run, files: Collection[str]) -> list[Path]:
    results = run.study.results
    return [results, log_of(results), run.study.folder / folders.PARTIAL, *(results.parent / path for path in files)]


def _replace(
    run: Run,
    fill: Callable[[Path], None],
    files: dict[str, tuple[str, str]],
    freshness: pd.DataFrame,
    kept: Collection[str] = (),
    fill_partial: Callable[[Path], None] | None = None,
) -> None:
    """Unless all is there already. Nothing is replaced until the report has been written of the draft."""

    def state() -> str:
        versions = {name: receipt.version for name, receipt in run.state.receipts.items() if name in run.graph.built}
        return digest(code_digest(fill_anew), versions, freshness.to_csv(), file_stamps(_outputs(run, files)))

    if run.cache.get(PUBLISHED, "state") != state():
        target = run.study.results
        contents = ((path, run.cache.get(f"files {stage}", name)) for path, (stage, name) in files.items())
        with (
            drafted_files(target.parent, contents, run.cache, run.record, kept),
            drafted_database(target, fill) as draft,
            _partial_results(run.study.folder / folders.PARTIAL, fill_partial),
        ):
            _refresh_report(run, draft)
        _remove_empty((run.study.folder / folders.PARTIAL).parent)
        run.cache.put(PUBLISHED, "state", state())


@contextmanager
def _partial_results(path: Path, fill: Callable[[Path], None] | None) -> Iterator[None]:
    """They are replaced or removed first, since they pass for newer than the whole results."""
    if fill:
        with drafted_database(path, fill):
            yield
    else:
        yield
        path.unlink(missing_ok=True)


def _remove_empty(top: Path) -> None:
    for folder in [*top.glob("*/"), top]:
        with suppress(OSError):  # it may have a sheet that someone has filled
            folder.rmdir()


def _report_parts(run: Run) -> list[Path]:
    return [part for page in (folders.READING_COPY, folders.REPORT) for part in _parts(run.study.folder / page)]


def _parts(page: Path) -> list[Path]:
    return [page, *sorted((page.parent / FOLDER).glob("*"))]


def _refresh_report(run: Run, database: Path) -> None:
    _refresh_edition(run, database, folders.READING_COPY, True)
    _refresh_edition(run, database, folders.REPORT, run.study.settings.report.book_text)


def _refresh_edition(run: Run, database: Path, page: Path, book_text: BookText) -> None:
    """Rewrite it, unless it and the database, published or a draft, are as when it was last written."""
    folder = run.study.folder / page.parent

    def state() -> str:
        written = [(size, changed) for _, size, changed, _ in file_stamps([database])]  # which outlast a renaming
        return digest(code_digest(write_report), book_text, written, file_stamps(_parts(folder / page.name)))

    if run.cache.get(REPORT, folder.name) != state():
        try:
            with open_results(database) as db:
                write_report(db, folder, book_text=book_text, reading_copy=page == folders.READING_COPY)
        except OSError as error:
            raise StudyError(f"The report in {folder} can't be written: {error}. {DISK_ADVICE}") from error
        run.cache.put(REPORT, folder.name, state())


def _receipt(run: Run, name: str, work: str, paths: list[Path], warnings: Faults) -> None:
    receipt = replace(
        run.new_receipt(name, work), warnings=warnings, written=[list(stamp) for stamp in file_stamps(paths)]
    )
    if run.state.receipts.get(name) != receipt:
        run.store(name, receipt)
