"""What every method's stage shares: making each model's tables, and loading it again."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd

from tellshow_assets.core.digests import file_stamps
from tellshow_assets.core.schema import Table
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.run import Built, Run
from tellshow_assets.pipeline.stages.corpus import rejected
from tellshow_assets.pipeline.study import Study
from tellshow_assets.sheets import Problem
from tellshow_assets.topics import result
from tellshow_assets.topics.lda import default_k
from tellshow_assets.topics.lineage import continue_from
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.tables import BOOK_TOPICS, PASSAGE_TOPICS, TOPIC_MODELS, TOPIC_WORDS, TOPICS
from tellshow_assets.topics.user_labels import UserLabel, apply_labels, label_files, read_labels

MODEL_TABLES = (TOPICS, TOPIC_MODELS, TOPIC_WORDS, PASSAGE_TOPICS, BOOK_TOPICS, REJECTED)
MODELS_A_STAGE = 10**5  # keeps the priorities of two stages apart
Job = tuple[int, int]  # k and seed


@dataclass(frozen=True)
class Model:
    """A fitted model. Topic n of the tables is index n - 1 of its fit."""

    model_id: str
    described: dict[str, Any]  # its row of topic_models
    fit: Fit


def load_models(run: Run, stages: Sequence[str], only: Collection[str] | None = None) -> Iterator[Model]:
    """The models of these stages, the leading one first, and one at a time, since each may be large."""
    query = "SELECT * FROM topic_models WHERE list_contains(?, stage) ORDER BY priority"
    for row in run.working.query(query, [list(stages)]).astype(object).to_dict("records"):
        described = {name: None if pd.isna(value) else value for name, value in row.items()}
        kind = f"model {row['stage'].removeprefix('topics_')}"
        if only is None or row["model_id"] in only:
            yield Model(row["model_id"], described, Fit.from_bytes(run.cache.get(kind, row["model_id"])))


def model_settings(study: Study, order: int) -> object:
    """What every method's stage depends on."""
    return study.settings.topics, order, file_stamps(label_files(study.folder))


def model_jobs(study: Study, run: Run) -> list[Job]:
    return list(product(numbers_of_topics(study, run), range(1, study.settings.topics.seeds + 1)))


def numbers_of_topics(study: Study, run: Run) -> list[int]:
    sampled = run.working.query("SELECT count(*) AS n FROM sampled_passages WHERE fitted")["n"][0]
    wanted = study.settings.topics.k or [max(default_k(sampled), 2 * len(study.settings.topics.seed_words))]
    found = run.working.query("SELECT k FROM topic_models WHERE method = 'topicgpt' AND k > 1 ORDER BY priority")["k"]
    return list(dict.fromkeys(k for entry in wanted for k in (found.tolist() if entry == "topicgpt" else [entry])))


def model_rows(
    study: Study,
    run: Run,
    name: str,
    described: dict[str, object],
    order: int,
    jobs: Sequence[Job],
    fits: Iterable[Fit],
) -> Built:
    """The tables of the stage `topics_NAME`, whatever its method. `order` is the stage's place in the study.

    The jobs' fits are taken one at a time, since each may be large.
    """
    passages = run.working.query("SELECT passage_id, book_id, kind, words FROM passages").set_index("passage_id")
    user_labels = read_labels(label_files(study.folder))
    frames: dict[Table, list[pd.DataFrame]] = defaultdict(list)
    problems = []
    for priority, ((k, seed), fit) in enumerate(zip(jobs, fits, strict=True), start=order * MODELS_A_STAGE):
        model_id, previous = f"{name}_k{k}_s{seed}", _previous(run, name, k, seed)
        fit = continue_from(previous, fit.largest_first(passages["words"]))
        run.cache.put(f"model {name}", model_id, fit.to_bytes())
        own = [row for row in user_labels if _is_meant(row.model_id, name, (k, seed), jobs, leads=priority == 0)]
        labels, unplaced = apply_labels(own, previous or fit, fit, run.cache)
        problems += unplaced
        model = {"weights": "probability"} | described
        model |= {"k": k, "seed": seed, "passages": len(fit.passage_ids), "priority": priority}
        rows = {
            TOPIC_MODELS: pd.DataFrame([model]),
            TOPICS: result.topics(fit, passages).assign(label=labels),
            TOPIC_WORDS: result.topic_words(fit),
            PASSAGE_TOPICS: result.passage_topics(fit),
            BOOK_TOPICS: result.book_topics(fit, passages),
        }
        for table, frame in rows.items():
            frames[table].append(frame.assign(model_id=model_id))
    if order == 0:
        problems += _of_no_model(user_labels, run)
    return Built(
        {table: pd.concat(parts, ignore_index=True) for table, parts in frames.items()}
        | {REJECTED: rejected("row", problems)},
        [f"{problem.file}, line {problem.line}: {problem.reason}" for problem in problems],
        preview=frames[TOPICS][0][["topic", "label", "share", "words"]],
    )


def _previous(run: Run, name: str, k: int, seed: int) -> Fit | None:
    """The model that this one follows: the last with its k and seed or, for a new k, with the nearest."""
    earlier = {job[1]: model_id for model_id in run.cache.keys(f"model {name}") if (job := _parts(model_id))[2] == seed}
    nearest = min(sorted(earlier), key=lambda other: abs(other - k), default=None)
    return None if nearest is None else Fit.from_bytes(run.cache.get(f"model {name}", earlier[nearest]))


def _parts(model_id: str) -> tuple[str, int, int]:
    match = re.fullmatch(r"(.+)_k(\d+)_s(\d+)", model_id)
    return (match[1], int(match[2]), int(match[3])) if match else ("", 0, 0)


def _is_meant(model_id: str | None, name: str, job: Job, jobs: Collection[Job], *, leads: bool) -> bool:
    """Whether a label is for this model. One for a k that is gone, as when the corpus has grown, goes to the first."""
    if model_id is None:
        return leads
    stage, k, seed = _parts(model_id)
    return stage == name and job == ((k, seed) if (k, seed) in jobs else next(iter(jobs)))


def _of_no_model(labels: Sequence[UserLabel], run: Run) -> list[Problem]:
    return [
        Problem(row.file, row.line, f"The study has no model {row.model_id}, so {row.label!r} labels nothing.")
        for row in labels
        if row.model_id and f"topics_{_parts(row.model_id)[0]}" not in run.stages
    ]
