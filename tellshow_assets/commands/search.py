"""`tellshow search`: passages by meaning, or like a given passage."""

import sys
import textwrap

import pandas as pd

from tellshow_assets.commands.terminal import plain
from tellshow_assets.errors import StudyError
from tellshow_assets.export import write_csv
from tellshow_assets.folders import RESULTS, study_folder
from tellshow_assets.results import connect
from tellshow_assets.topics.embedding import Embedder, recorded_weights
from tellshow_assets.topics.search import FILE, Index

_BEST = """SELECT similarity, passage_id, title, author, place, text
    FROM found JOIN passages USING (passage_id) JOIN books USING (book_id)
    WHERE kind = 'chunk' AND passage_id IS DISTINCT FROM ? ORDER BY similarity DESC, passage_id LIMIT ?"""


def search(study: str | None, query: str | None, like: str | None, top: int, format: str) -> None:
    if study and not (query or like):
        study, query = None, study
    if bool(query) == bool(like):
        raise StudyError("Give either words, as in \"a mother's grief\", or --like and a passage's id.")
    folder = study_folder(study)
    path = folder / RESULTS.parent / FILE
    with connect(folder) as db:
        models = db.sql("SELECT model, revision FROM embeddings").fetchall()
        if not (models and path.exists()):
            raise StudyError('Search needs the embeddings of a full run with "showtell" among the methods.')
        index = Index.from_bytes(path.read_bytes())
        if like and like not in index.passage_ids:
            raise StudyError(f"No embedded passage has the id {like!r}. Ids are in the table `passages`.")
        if like:
            vector = index.vectors[index.passage_ids == like][0]
        else:
            vector = next(Embedder(recorded_weights(models[0][0], models[0][1], folder)).compute([query or ""]))
        similarities = index.similarities(vector, centred=bool(like))
        db.register("found", pd.DataFrame({"passage_id": index.passage_ids, "similarity": similarities}))
        rows = db.execute(_BEST, [like, max(top, 1)]).fetchall()
        if format == "csv":
            write_csv(sys.stdout, [name for name, *_ in db.description], rows)
            return
    for similarity, passage_id, title, author, place, text in rows:
        heading = f"{similarity:.2f}  {title}{f', by {author}' if author else ''}, {place:.0%} through  ({passage_id})"
        print(plain(f"{heading}\n{textwrap.fill(text, 100, initial_indent='    ', subsequent_indent='    ')}\n"))
