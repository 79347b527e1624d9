"""The stage of a topic method, whichever it is: a model for each k and seed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import product
from typing import Any

import pandas as pd

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.parallel import spread
from tellshow_assets.core.progress import track
from tellshow_assets.core.schema import Table
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, From, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.asking import model_step
from tellshow_assets.pipeline.stages.loading import load_passages, passage_facts
from tellshow_assets.pipeline.stages.material import Lens, usable_retellings
from tellshow_assets.topics import result
from tellshow_assets.topics.lineage import numbered
from tellshow_assets.topics.method import Material, Method, Outcome, default_k
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.tables import BOOK_TOPICS, FITS, FOUND_TOPICS, PASSAGE_TOPICS, TOPIC_WORDS

MIN_PASSAGES = 10
CHECK = "few_server_errors"
Job = tuple[int, int]  # k and seed
_JOB_SOURCES = (sources.K, sources.SEEDS, sources.SEED_WORDS)


def fitting_stage(lens: Lens, *, leads: bool, k_from: Sequence[str]) -> Stage:
    """`k_from` names the stages whose own k the study takes."""
    method = lens.method
    return Stage(
        f"topics_{lens.name}",
        "topics",
        f"{method.description} {'It leads: the views and the report show its first model.' if leads else ''}".strip(),
        partial(_fit, lens),
        writes=[FOUND_TOPICS, FITS, TOPIC_WORDS, PASSAGE_TOPICS, BOOK_TOPICS, *method.tables],
        reads=[*lens.reads(method.reads), From(FITS, [] if lens.lm else k_from)],
        sources=[*lens.sources(method.reads), *([] if lens.lm else _JOB_SOURCES), sources.RECORD],
        checks={CHECK: "The server failed few passages."} if lens.lm else {},
        step=model_step(lens.name, lens.lm) if lens.lm else None,
        precheck=None if lens.lm else _require_enough,
        code=[method.fit],
    )


def _require_enough(inputs: Inputs) -> None:
    sampled = inputs.sql("SELECT count(*) AS n FROM sampled_passages")["n"][0]
    least = max([MIN_PASSAGES, *(k for k in inputs.settings.topics.k or [] if isinstance(k, int))])
    if sampled < least:
        raise StudyError(
            f"The corpus is too small to model: its sample has {sampled} passages, and it needs {least}. "
            "Add books, or in study.toml raise `sample`, or lower `passage_words` or `k`."
        )


def _jobs(inputs: Inputs, fitted: int) -> list[Job]:
    settings = inputs.settings.topics
    wanted = settings.k or [max(default_k(fitted), 2 * len(settings.seed_words))]
    found = inputs.sql("SELECT k FROM fits WHERE k > 1")["k"].tolist()
    ks = dict.fromkeys(k for entry in wanted for k in (found if entry == "topicgpt" else [entry]))
    return list(product(ks, range(1, settings.seeds + 1)))


def _fit(lens: Lens, inputs: Inputs) -> Built:
    method, sample = lens.method, load_passages(inputs)
    fitted = sample[sample["fitted"]]
    if lens.cells and len(usable_retellings(inputs, lens.cells[0], fitted)) < MIN_PASSAGES:
        return Built({}, [f"There are no topics for {lens.name}: too few passages have a usable retelling."])
    jobs, passages = [(0, 1)] if lens.lm else _jobs(inputs, len(fitted)), passage_facts(inputs)
    frames: dict[Table, list[pd.DataFrame]] = defaultdict(list)
    notes, faults, settled = [], [], True
    found = outcomes(method, lens.load(method.reads, inputs), jobs, lens.name, inputs.cache)
    for priority, ((_, seed), outcome) in enumerate(zip(jobs, found, strict=True)):
        notes += [f"{lens.name}: {note}" for note in outcome.notes]
        faults += outcome.faults
        settled &= outcome.settled
        rows = {table: frame.assign(**lens.columns) for table, frame in outcome.rows.items()}
        if outcome.fit:
            fit = _with_placed(outcome.fit, lens, inputs, sample)
            rows |= _model_rows(fit, lens, {"seed": seed, "priority": priority}, passages, inputs)
        for table, frame in rows.items():
            frames[table].append(frame)
    tables = {table: pd.concat(parts, ignore_index=True) for table, parts in frames.items()}
    inputs.cache.keep_only(f"fits topics_{lens.name}", tables[FITS]["fit"] if FITS in tables else [])
    preview = (
        tables[FOUND_TOPICS].query("seed == 1")[["k", "topic", "label", "share", "words"]] if FITS in tables else None
    )
    return Built(tables, list(dict.fromkeys(notes)), {CHECK: faults}, settled=settled, preview=preview)


def outcomes(method: Method, material: Material, jobs: Sequence[Job], name: str, cache: Cache) -> Iterator[Outcome]:
    """One at a time, since each may be large. Of a slow method, only new fits are computed, several at once."""
    from joblib import hash as content_hash

    if not method.is_slow:
        return (_outcome(method, material, job, name) for job in track(jobs, len(jobs), f"Fitting {name}"))
    kind, identity = f"fit {name}", (content_hash(material), code_digest(method.fit), version("tomotopy"))
    keys, stored = {job: digest(identity, job) for job in jobs}, cache.keys(kind)
    new = sorted((job for job in jobs if keys[job] not in stored), reverse=True)  # the slowest first
    size = sum(len(text) for part in (material.words, material.retold_words) for text in part.values())
    fitted = spread(_outcome, [(method, material, job, name) for job in new], worth_it=size > 100_000)
    unkept = {}
    for job, outcome in zip(new, track(fitted, len(new), f"Fitting {name}"), strict=True):
        if outcome.fit and not (outcome.notes or outcome.faults):
            cache.put(kind, keys[job], outcome.fit.to_bytes())
        else:
            unkept[job] = outcome
    cache.keep_only(kind, keys.values())
    return (unkept.get(job) or Outcome(Fit.from_bytes(cache.get(kind, keys[job]))) for job in jobs)


def _outcome(method: Method, material: Material, job: Job, name: str) -> Outcome:
    found = method.fit(material, *job)
    outcome = found if isinstance(found, Outcome) else Outcome(found)
    try:
        return replace(outcome, fit=outcome.fit and result.checked(outcome.fit))
    except ValueError as error:
        raise StudyError(f"The method of {name} gave a fit that can't be used: {error}.") from error


def _with_placed(fit: Fit, lens: Lens, inputs: Inputs, sample: pd.DataFrame) -> Fit:
    """With the books that are only placed, where the method has not seen them."""
    method = lens.method
    if not (method.place and lens.vocabulary) or (sample["fitted"] | sample["passage_id"].isin(fit.passage_ids)).all():
        return fit
    weights = method.place(lens.load(method.places_by or method.reads, inputs, fitted=False), fit)
    new = weights[~weights.index.isin(fit.passage_ids)]
    return fit.with_passages(new) if len(new) else fit


def _model_rows(
    fit: Fit, lens: Lens, described: dict[str, Any], passages: pd.DataFrame, inputs: Inputs
) -> dict[Table, pd.DataFrame]:
    k, seed = len(fit.word_weights), described["seed"]
    model_id = f"{lens.name}_k{k}_s{seed}"
    fit = numbered(fit.largest_first(passages["words"]), model_id, lens.fingerprint, inputs.record)
    content = fit.to_bytes()
    key = hashlib.sha256(content).hexdigest()[:32]
    inputs.cache.put(f"fits topics_{lens.name}", key, content)
    model = lens.columns | described | {"passages": len(fit.passage_ids), "fit": key, "documents": lens.vocabulary}
    rows = {
        FITS: pd.DataFrame([model | {"k": k, "lens": lens.fingerprint}]),
        FOUND_TOPICS: result.topics(fit, passages).assign(label=fit.labels, topic_id=fit.lineage, k=k, seed=seed),
        TOPIC_WORDS: result.topic_words(fit),
        PASSAGE_TOPICS: result.passage_topics(fit),
        BOOK_TOPICS: result.book_topics(fit, passages),
    }
    return {table: frame.assign(model_id=model_id) for table, frame in rows.items()}
