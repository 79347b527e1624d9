"""Working on a study's labelled passages alone, without embedding the whole library."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from tellshow_assets.corpus.tables import PASSAGES
from tellshow_assets.labels.tables import PASSAGE_THEMES
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.inputs import Inputs, Shared
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stage import From
from tellshow_assets.pipeline.stages.embeddings import book_names, study_embedder
from tellshow_assets.pipeline.stages.loading import all_passages, load_passages
from tellshow_assets.pipeline.stages.material import Lens
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.masking import mask
from tellshow_assets.topics.methods.showtell import SHOWTELL, Embedded


def open_run(study: Study) -> Run:
    graph = study_graph(study)
    return Run(study, graph, graph.stages)


def refresh(run: Run, names: Collection[str]) -> None:
    """These stages, and all that they need."""
    for step in run.graph.steps(run.graph.with_ancestors(names)):
        with Shared() as shared:
            for name in step:
                run.refresh(name, shared)


def themes_of(run: Run) -> pd.DataFrame:
    inputs = run.reading(PASSAGE_THEMES, PASSAGES)
    return inputs.sql("FROM passage_themes JOIN passages USING (passage_id) WHERE theme IS NOT NULL")


def masked_embeddings(inputs: Inputs) -> pd.DataFrame:
    """From SAMPLE, by passage id."""
    passages, tiles = load_passages(inputs), all_passages(inputs).query("kind == 'chunk'")
    books = tiles[tiles["book_id"].isin(passages["book_id"])].groupby("book_id")
    names = {book_id: book_names(inputs, rows) for book_id, rows in books}
    masked = [mask(text, names[book_id]) for text, book_id in passages[["text", "book_id"]].to_numpy()]
    return pd.DataFrame(study_embedder(inputs).embed(masked, inputs.cache), passages["passage_id"].to_numpy(str))


def embedded_texts(run: Run, cells: Sequence[Retelling], embeddings: pd.DataFrame) -> Embedded:
    """What `showtell` would read, were these the study's embeddings."""
    lens, parts = Lens("showtell", SHOWTELL, cells), [part for part in SHOWTELL.reads if part != "embeddings"]
    reads = (read if isinstance(read, From) else (read, run.graph.built) for read in lens.reads(parts))
    inputs = replace(run.reading(), tables={table: run.graph.writers(table, among) for table, among in reads})
    return Embedded.of(replace(lens.load(parts, inputs), embeddings=embeddings))
