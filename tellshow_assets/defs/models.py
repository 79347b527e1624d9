"""What every method's stage shares: fitting each model once, making its tables, and loading it again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tellshow_assets.digests import digest
from tellshow_assets.parallel import spread
from tellshow_assets.progress import track
from tellshow_assets.topics import result
from tellshow_assets.topics.result import Fit
from tellshow_assets.warehouse.stages import Built, Run
from tellshow_assets.warehouse.tables.topics import BOOK_TOPICS, PASSAGE_TOPICS, TOPIC_MODELS, TOPIC_WORDS, TOPICS

MODEL_TABLES = (TOPICS, TOPIC_MODELS, TOPIC_WORDS, PASSAGE_TOPICS, BOOK_TOPICS)
MODELS_A_STAGE = 10**5  # keeps the priorities of two stages apart
Job = tuple[int, int]  # k and seed


@dataclass(frozen=True)
class Model:
    """A fitted model. Topic n of the tables is index n - 1 of its fit."""

    model_id: str
    described: dict[str, Any]  # its row of topic_models
    fit: Fit


def load_models(run: Run, stages: Sequence[str]) -> Iterator[Model]:
    """The models of these stages, the leading one first, and one at a time, since each may be large."""
    query = "SELECT * FROM topic_models WHERE list_contains(?, stage) ORDER BY priority"
    for row in run.working.query(query, [list(stages)]).astype(object).to_dict("records"):
        described = {name: None if pd.isna(value) else value for name, value in row.items()}
        kind = f"model {row['stage'].removeprefix('topics_')}"
        yield Model(row["model_id"], described, Fit.from_bytes(run.cache.get(kind, row["model_id"])))


def cached_fits(
    run: Run, name: str, fit: Callable[..., Fit], jobs: Mapping[Job, tuple[Any, ...]], identity: str, *, worth_it: bool
) -> dict[Job, Fit]:
    """Only new fits are computed, several at once."""
    kind = f"fit {name}"
    keys = {job: digest(identity, job) for job in jobs}
    stored = run.cache.keys(kind)
    new = [job for job in jobs if keys[job] not in stored]
    fitted = spread(fit, [jobs[job] for job in new], worth_it=worth_it)
    for job, each in zip(new, track(fitted, len(new), f"Fitting {name}"), strict=True):
        run.cache.put(kind, keys[job], each.to_bytes())
    run.cache.keep_only(kind, keys.values())
    return {job: Fit.from_bytes(run.cache.get(kind, key)) for job, key in keys.items()}


def model_rows(run: Run, name: str, described: dict[str, object], order: int, fits: Mapping[Job, Fit]) -> Built:
    """The tables of the stage `topics_NAME`, whatever its method. `order` is the stage's place in the study."""
    passages = run.working.query("SELECT passage_id, book_id, kind, words FROM passages").set_index("passage_id")
    frames: dict[Any, list[pd.DataFrame]] = {table: [] for table in MODEL_TABLES}
    for priority, ((k, seed), fit) in enumerate(fits.items(), start=order * MODELS_A_STAGE):
        model_id, fit = f"{name}_k{k}_s{seed}", fit.largest_first(passages["words"])
        run.cache.put(f"model {name}", model_id, fit.to_bytes())
        model = {"weights": "probability"} | described
        model |= {"k": k, "seed": seed, "passages": len(fit.passage_ids), "priority": priority}
        rows = {
            TOPIC_MODELS: pd.DataFrame([model]),
            TOPICS: result.topics(fit, passages),
            TOPIC_WORDS: result.topic_words(fit),
            PASSAGE_TOPICS: result.passage_topics(fit),
            BOOK_TOPICS: result.book_topics(fit, passages),
        }
        for table, frame in rows.items():
            frames[table].append(frame.assign(model_id=model_id))
    return Built(
        {table: pd.concat(parts, ignore_index=True) for table, parts in frames.items()},
        preview=frames[TOPICS][0][["topic", "share", "words"]],
    )
