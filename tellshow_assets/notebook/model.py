"""Fitting a topic model from Python, by the stages that a study has."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.schema import literal
from tellshow_assets.corpus.tables import PASSAGES
from tellshow_assets.lm.weights import REVISIONS
from tellshow_assets.notebook.frames import Frames
from tellshow_assets.notebook.scratch import scratch_study
from tellshow_assets.notebook.texts import Texts, as_frame, folder_stages, frame_tables, given_stage, is_folder
from tellshow_assets.pipeline.catalogue import lenses, material_stages, topic_stages
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.inputs import Shared
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stage import Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import MODELS, load_models
from tellshow_assets.pipeline.stages.sample import SAMPLE_STAGE
from tellshow_assets.pipeline.stages.scores import score_stages
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.result import Fit
from tellshow_assets.warehouse.foreign import has_code

FORMAT = 1  # of a saved model
SECTIONS = ("corpus", "lm", "retell", "vocabulary", "lda", "topics", "showtell", "topicgpt")
# New texts are all placed, by whichever of their words the model has.
_PLACING: dict[str, dict[str, Any]] = {
    "corpus": {"sample": "all", "gutenberg": [], "gutenberg_query": [], "metadata": []},
    "topics": {"place_only": []},
    "vocabulary": {"min_documents": 1, "max_share": 1},
    "lda": {"chunk_words": None},
    "retell": {"max_failures": 1},
}


@dataclass(frozen=True, repr=False, eq=False)
class Model(Frames):
    """Its attributes are frames like a study's tables and views: `topics`, `passage_topics`, `book_themes` and more."""

    settings: dict[str, Any]
    _fit: Fit  # the leading one
    _revisions: dict[str, str]  # of the language and embedding models, so that new texts meet the same ones

    def transform(self, texts: Texts, *, progress: bool = True) -> pd.DataFrame:
        """A row for each text, or for each book of a folder, and a column for each topic.

        A row is all zeros if the method can't place its text, as when it is empty or in another language.
        """
        settings = self.settings | {name: self.settings.get(name, {}) | own for name, own in _PLACING.items()}
        with scratch_study(settings, progress=progress) as (study, (cache, record)):
            for key, revision in self._revisions.items():
                record.put(REVISIONS, key, revision)
            lens = next(lenses(study))
            if not lens.method.place:
                raise StudyError(f"The method {lens.method_name} has no `place`, so it can't take new texts.")
            parts = lens.method.places_by or lens.method.reads
            placing = Stage("placing", "", "", None, [], list(lens.reads(parts)), list(lens.sources(parts)))
            stages, given = _corpus([texts] if isinstance(texts, str) and not is_folder(texts) else texts, study)
            graph = Graph([*stages, SAMPLE_STAGE, *material_stages(study, parts), placing])
            with Run(study, graph, graph.ancestors([placing.name]), stores=(cache, record)) as run, Shared() as shared:
                run.refresh_all()
                weights = lens.method.place(lens.load(parts, run.inputs(placing.name, shared)), self._fit)
                passages = given[1] if given else run.reading(PASSAGES).read(PASSAGES)
        shares = _shares(weights, passages, "row" if given else "book_id")
        return shares.reindex(range(len(given[0])), fill_value=0.0).set_axis(given[0]) if given else shares

    def save(self, path: str | Path) -> None:
        """As one DuckDB file, which holds the texts too, and no pickle. An earlier model there is replaced."""
        path = Path(path).expanduser()
        if path.exists():
            load(path)  # or it is someone's own file
        draft = path.with_name(f".{path.name}.draft")
        draft.unlink(missing_ok=True)
        with duckdb.connect() as db:
            db.execute(f"ATTACH {literal(str(draft))} AS saved (STORAGE_VERSION 'v1.0.0'); USE saved")
            self.fill(db)
            described = [
                FORMAT,
                json.dumps(self.settings, default=str),
                self._fit.to_bytes(),
                json.dumps(self._revisions),
            ]
            db.execute("CREATE TABLE model AS SELECT ? AS format, ? AS settings, ? AS fit, ? AS revisions", described)
        draft.replace(path)


def fit(
    texts: Texts,
    method: str = "showtell",
    k: int | Sequence[int] | None = None,
    *,
    progress: bool = True,
    **sections: Any,
) -> Model:
    """Find the topics of a folder of books, a list of strings, or a frame with a column `text`.

    Further arguments are sections of study.toml, such as `corpus={"sample": 500}`.
    """
    for name, section in sections.items():
        if name not in SECTIONS or not isinstance(section, dict):
            raise StudyError(f"`fit` can't take {name}={section!r}. It takes a dict for each of {', '.join(SECTIONS)}.")
    topics = {"methods": [method], "seeds": 1} | ({} if k is None else {"k": pd.Series(k).tolist()})
    settings = sections | {"topics": topics | sections.get("topics", {})}
    with scratch_study(settings, progress=progress) as (study, (cache, record)):
        stages, given = _corpus(texts, study)
        stages += [SAMPLE_STAGE, *map(_without_names, topic_stages(study)), *score_stages(study.cells)]
        graph = Graph(stages)
        with Run(study, graph, graph.stages, stores=(cache, record)) as run:
            run.refresh_all()
            written = [table for stage in stages for table in stage.writes]
            inputs = run.reading(*written)
            frames = {table.name: inputs.read(table) for table in written if table.published}
            if not (leading := next(load_models(run.reading(*MODELS)), None)):
                notes = (note for receipt in run.state.receipts.values() for note in receipt.notes)
                raise StudyError(f"No topics were found. {' '.join(notes)}")
        revisions = record.all(REVISIONS)
    if given:
        frames["passages"] = given[1]
    return Model(frames, settings, leading.fit.without_passages(), revisions)


def load(path: str | Path) -> Model:
    """What `Model.save` wrote."""
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}) as db:
            db.execute(f"ATTACH {literal(str(Path(path).expanduser()))} AS saved (TYPE duckdb, READ_ONLY)")
            if has_code(db):
                raise StudyError(f"{path} has macros or views that tellshow did not write.")
            if db.sql("SELECT format FROM saved.model").fetchall()[0][0] > FORMAT:
                raise StudyError(f"{path} was written by a newer tellshow. Upgrade it to use this model.")
            [(settings, content, revisions)] = db.sql("SELECT settings, fit, revisions FROM saved.model").fetchall()
            frames = Frames.read(db.execute("USE saved"))
    except duckdb.Error as error:
        raise StudyError(f"{path} is not a model that tellshow has saved. Name another file.") from error
    return Model(frames, json.loads(settings), Fit.from_bytes(content), json.loads(revisions))


def _corpus(texts: Texts, study: Study) -> tuple[list[Stage], tuple[pd.Index, pd.DataFrame] | None]:
    """The stages that give its passages and, unless it is a folder, its rows' labels and those passages."""
    if isinstance(texts, str | Path):
        return folder_stages(texts, study), None
    frame = as_frame(texts)
    books, passages = frame_tables(frame, study.settings.corpus.passage_words)
    return [given_stage(books, passages)], (frame.index, passages)


def _without_names(stage: Stage) -> Stage:
    """A topic_labels.csv in the current folder is some study's."""
    unnamed = replace(sources.TOPIC_LABELS, files=lambda _: {})
    return replace(stage, sources=[unnamed if each == unnamed else each for each in stage.sources])


def _shares(weights: pd.DataFrame, passages: pd.DataFrame, owner: str) -> pd.DataFrame:
    """Each owner's passages, weighted by their length, as in `book_topics`."""
    passages = passages.set_index("passage_id")
    totals = weights.reindex(passages.index).mul(passages["words"], axis=0).groupby(passages[owner]).sum().astype(float)
    shares = totals.div(totals.sum(axis=1), axis=0).fillna(0.0)
    return shares.set_axis(pd.RangeIndex(1, shares.shape[1] + 1, name="topic"), axis=1)
