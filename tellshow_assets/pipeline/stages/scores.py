"""The stages that score every model and topic, whatever the method."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations

import duckdb
import numpy as np
import pandas as pd

from tellshow_assets.lm.retell import Retelling
from tellshow_assets.lm.tables import RETELLINGS
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.stages.corpus import SAMPLE
from tellshow_assets.pipeline.stages.models import Model, load_models
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.tables import DOCUMENTS
from tellshow_assets.validation.scores import sweep, trust, words
from tellshow_assets.validation.scores.labelled import OVERALL, label_scores, prominent_topics
from tellshow_assets.validation.scores.tables import (
    K_SWEEP,
    LEADERBOARD,
    PROMPT_DIVERGENCE,
    SCORES,
    THEME_TOPICS,
    TOPIC_MATCHES,
    TOPIC_TRUST,
)

Pairs = list[tuple[Retelling, Retelling]]


def score_stages(study: Study, models: tuple[str, ...], labels: tuple[str, ...]) -> list[Stage]:
    """`models` names the stages that fit models, and `labels` those that label passages."""
    pairs = [(a, b) for a, b in combinations(study.cells, 2) if a.lm_name == b.lm_name]
    topic_trust = Stage(
        "topic_trust",
        "scores",
        "Each topic's stability across seeds, its coherence and its main book and author, and a sweep over k.",
        (TOPIC_TRUST, TOPIC_MATCHES, K_SWEEP),
        partial(_trust, models),
        tuple,
        needs=(*SAMPLE, *models),
    )
    scores = Stage(
        "scores",
        "scores",
        "Every model's precision and recall against the labels, and the scores that need no labels.",
        (SCORES, THEME_TOPICS),
        partial(_scores, models, labels),
        tuple,
        needs=(*SAMPLE, *labels, *models, "topic_trust"),
    )
    divergence = Stage(
        "prompt_divergence",
        "scores",
        "How far a language model's words differ between prompts.",
        (PROMPT_DIVERGENCE,),
        partial(_divergence, pairs),
        tuple,
        needs=tuple(dict.fromkeys(f"retellings_{cell.name}" for pair in pairs for cell in pair)),
    )
    return [topic_trust, scores, *([divergence] if pairs else [])]


def _scores(stages: tuple[str, ...], label_stages: tuple[str, ...], run: Run) -> Built:
    labels = run.working.query(
        """SELECT passage_id, book_id, source, tag, theme FROM passage_themes t JOIN passages USING (passage_id)
        WHERE theme IS NOT NULL AND list_contains(?, t.stage) ORDER BY ALL""",
        [list(label_stages)],
    )
    npmi = run.working.read(TOPIC_TRUST, "topic_trust").dropna(subset="npmi").groupby("model_id")["npmi"].mean()
    scores, prominent = [], []
    for model in load_models(run, stages):
        named = {"model_id": model.model_id}
        scores += [row | named for row in [*label_scores(model.fit, labels), *_label_free(model, npmi)]]
        prominent += [row | named for row in prominent_topics(model.fit, labels)]
    rows = pd.DataFrame(scores, columns=SCORES.names)
    return Built({SCORES: rows, THEME_TOPICS: prominent}, preview=_leaderboard(rows, run) if scores else None)


def _label_free(model: Model, npmi: pd.Series) -> list[dict[str, object]]:
    strongest = trust.strongest_topics(model.fit)
    values = {"largest_topic": strongest.value_counts().max() / len(strongest)}
    if model.model_id in npmi:
        values |= {"npmi": npmi[model.model_id], "diversity": words.diversity(_top_words(model))}
    shared = {"source": OVERALL, "passages": len(strongest)}
    return [{"metric": metric, "value": value} | shared for metric, value in values.items()]


def _top_words(model: Model) -> list[list[str]]:
    return [model.fit.top_words(topic, words.SCORED_WORDS) for topic in range(model.described["k"])]


def _leaderboard(scores: pd.DataFrame, run: Run) -> pd.DataFrame:
    with duckdb.connect() as db:
        db.register("scores", scores)
        db.register("topic_models", run.working.query("SELECT * FROM topic_models"))
        return db.sql(LEADERBOARD.query).df().drop(columns="repeat").dropna(axis=1, how="all")


def _trust(stages: tuple[str, ...], run: Run) -> Built:
    passages = run.working.query("SELECT passage_id, book_id, author FROM passages JOIN books USING (book_id)")
    passages = passages.set_index("passage_id")
    parts = [part for stage in stages for part in _trust_of_stage(stage, passages, run)]
    if not parts:
        return Built({})
    topics, matches = (pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True))
    stability = matches.astype({"correlation": float}).groupby(["model_id", "topic"])["correlation"].mean()
    topics = topics.join(stability.rename("stability"), on=["model_id", "topic"])
    topics = topics.assign(sound=sweep.is_sound(topics, passages["book_id"].nunique()))
    ks = sweep.sweep(topics)
    notes = [
        f"Of the k that were tried, {row.k} gives {' '.join(filter(pd.notna, [row.method, row.lm, row.prompt]))} the "
        f"most sound topics ({row.sound_topics:.1f} a seed). The table `k_sweep` has the others."
        for row in ks[ks["recommended"]].itertuples()
    ]
    preview = ks.drop(columns="repeat") if notes else None
    return Built({TOPIC_TRUST: topics, TOPIC_MATCHES: matches, K_SWEEP: ks}, notes, preview=preview)


def _trust_of_stage(stage: str, passages: pd.DataFrame, run: Run) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """For each k, the topics of all its seeds, and their matches."""
    reference = _reference(stage, run)
    topics: dict[int, list[pd.DataFrame]] = defaultdict(list)
    profiles: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for model in load_models(run, [stage]):
        k, described = model.described["k"], {name: model.described[name] for name in ["model_id", *sweep.FAMILY]}
        npmi = np.array([reference and reference.coherence(top) for top in _top_words(model)], float)
        owned = trust.ownership(trust.strongest_topics(model.fit), passages, k)
        topics[k].append(owned.assign(npmi=npmi, k=k, **described))
        profiles[k][model.model_id] = trust.profile(model.fit)
    for k, seeds in profiles.items():
        matches = [
            trust.match_topics(seeds[a], seeds[b]).assign(model_id=a, other_model_id=b)
            for a, b in permutations(seeds, 2)
        ]
        yield pd.concat(topics[k]).reset_index(), pd.concat(matches or [pd.DataFrame(columns=TOPIC_MATCHES.names)])


def _reference(stage: str, run: Run) -> words.Reference | None:
    """The texts that a stage's topic words come from. A method that only names its topics has none."""
    sources = [name for name in run.stages[stage].needs if DOCUMENTS in run.stages[name].tables]
    texts = run.working.read(DOCUMENTS, sources[-1])["tokens"].tolist() if sources else []
    return words.Reference(texts) if any(texts) else None


def _divergence(pairs: Pairs, run: Run) -> Built:
    rows = []
    for a, b in pairs:
        first, second = (run.working.read(RETELLINGS, f"retellings_{c.name}").query("status == 'ok'") for c in (a, b))
        both = first.merge(second, on="passage_id")
        if len(both):
            divergence = words.jensen_shannon(both["text_x"], both["text_y"])
            rows.append((a.lm_name, a.prompt_name, a.repeat, b.prompt_name, b.repeat, divergence, len(both)))
    return Built({PROMPT_DIVERGENCE: rows})
