"""Working on a study's labelled passages alone, without embedding the whole library."""

from collections.abc import Collection

import pandas as pd
from tellshow_assets.defs.graph import study_stages
from tellshow_assets.pipeline.stages.showtell import book_names, study_embedder

from tellshow_assets.pipeline.run import Run, ancestors
from tellshow_assets.pipeline.stages.loading import load_passages
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.masking import mask
from tellshow_assets.topics.search import Index


def open_run(study: Study) -> Run:
    stages = study_stages(study)
    return Run(study.private, stages, [stage.name for stage in stages])


def refresh(run: Run, names: Collection[str]) -> None:
    """These stages, and all that they need."""
    wanted = {*ancestors(names, run.stages.values()), *names}
    for name in filter(wanted.__contains__, run.stages):
        run.refresh(name)
    run.end_step()


def themes_of(run: Run) -> pd.DataFrame:
    return run.working.query("FROM passage_themes JOIN passages USING (passage_id) WHERE theme IS NOT NULL")


def masked_index(study: Study, run: Run) -> Index:
    passages, tiles = load_passages(run), load_passages(run, sampled=False).query("kind == 'chunk'")
    books = tiles[tiles["book_id"].isin(passages["book_id"])].groupby("book_id")
    names = {book_id: book_names(study, run, rows) for book_id, rows in books}
    masked = [mask(text, names[book_id]) for text, book_id in passages[["text", "book_id"]].to_numpy()]
    return Index(passages["passage_id"].to_numpy(str), study_embedder(study, run).embed(masked, run.cache))
