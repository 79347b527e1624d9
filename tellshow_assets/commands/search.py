"""`tellshow search`: passages by meaning, or like a given passage."""

import os
import sys
import textwrap
from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyConnection

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import RESULTS, study_folder
from tellshow_assets.core.progress import plain
from tellshow_assets.results import connect
from tellshow_assets.sheets.write import write_csv
from tellshow_assets.topics.embedding import Embedder, recorded_weights
from tellshow_assets.topics.search import FILE, Index

_BEST = """SELECT similarity, passage_id, title, author, place, text
    FROM found JOIN passages USING (passage_id) JOIN books USING (book_id)
    WHERE kind = 'chunk' AND passage_id IS DISTINCT FROM ? ORDER BY similarity DESC, passage_id LIMIT ?"""


def search(study: str | None, query: str | None, like: str | None, top: int, format: str) -> None:
    if study and not (query or like) and not os.path.exists(Path(study, RESULTS)):  # noqa: PTH110  # never raises
        study, query = None, study
    if bool(query) == bool(like):
        raise StudyError("Give either words, as in \"a mother's grief\", or --like and a passage's id.")
    if top < 1:
        raise StudyError("--top takes a number from 1.")
    folder = study_folder(study)
    with connect(folder) as db:
        db.register("found", _similarities(db, folder, query, like))
        rows = db.execute(_BEST, [like, top]).fetchall()
        if format == "csv":
            write_csv(sys.stdout, [name for name, *_ in db.description], rows)
            return
    for similarity, passage_id, title, author, place, text in rows:
        heading = f"{similarity:.2f}  {title}{f', by {author}' if author else ''}, {place:.0%} through  ({passage_id})"
        print(plain(f"{heading}\n{textwrap.fill(text, 100, initial_indent='    ', subsequent_indent='    ')}\n"))


def _similarities(db: DuckDBPyConnection, folder: Path, query: str | None, like: str | None) -> pd.DataFrame:
    path = folder / RESULTS.parent / FILE
    embedded_by = db.sql("SELECT model, revision FROM embeddings").fetchall()
    if not (embedded_by and path.exists()):
        raise StudyError('Search needs the embeddings of a full run with "showtell" among the methods.')
    index = Index.from_bytes(path.read_bytes())
    if query:
        model, revision = embedded_by[0]
        [vector] = Embedder(recorded_weights(model, revision, folder)).compute([query])
    elif like in index.passage_ids:
        vector = index.vectors[index.passage_ids == like][0]
    else:
        raise StudyError(f"No embedded passage has the id {like!r}. Ids are in the table `passages`.")
    return pd.DataFrame({"passage_id": index.passage_ids, "similarity": index.similarities(vector, centred=not query)})
