"""The stages that score every model and topic, whatever the method."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations, groupby

import pandas as pd

from tellshow_assets.corpus.tables import BOOKS, PASSAGES
from tellshow_assets.labels.tables import PASSAGE_THEMES
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.lm.tables import RETELLINGS
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, From, Stage
from tellshow_assets.pipeline.stages.loading import MODELS, load_models, retellings_of
from tellshow_assets.topics.tables import DOCUMENTS
from tellshow_assets.validation.scores import sweep, words
from tellshow_assets.validation.scores.labelled import label_scores, prominent_topics
from tellshow_assets.validation.scores.models import label_free_scores, trust_by_k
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


def score_stages(cells: Sequence[Retelling]) -> list[Stage]:
    pairs = [(a, b) for a, b in combinations(cells, 2) if a.lm_name == b.lm_name]
    topic_trust = Stage(
        "topic_trust",
        "evidence",
        "Each topic's stability across seeds, its coherence and its main book and author, and a sweep over k.",
        _trust,
        writes=[TOPIC_TRUST, TOPIC_MATCHES, K_SWEEP],
        reads=[BOOKS, PASSAGES, DOCUMENTS, *MODELS],
    )
    scores = Stage(
        "scores",
        "evidence",
        "Every model's precision and recall against the labels, and the scores that need no labels.",
        _scores,
        writes=[SCORES, THEME_TOPICS],
        reads=[PASSAGES, PASSAGE_THEMES, TOPIC_TRUST, *MODELS],
    )
    divergence = Stage(
        "prompt_divergence",
        "evidence",
        "How far a language model's words differ between prompts.",
        partial(_divergence, pairs),
        writes=[PROMPT_DIVERGENCE],
        reads=[From(RETELLINGS, [retellings_of(cell) for pair in pairs for cell in pair])],
    )
    return [topic_trust, scores, *([divergence] if pairs else [])]


def _scores(inputs: Inputs) -> Built:
    labels = inputs.sql(
        """SELECT passage_id, book_id, source, tag, theme FROM passage_themes JOIN passages USING (passage_id)
        WHERE theme IS NOT NULL ORDER BY ALL"""
    )
    npmi = inputs.read(TOPIC_TRUST).dropna(subset="npmi").groupby("model_id")["npmi"].mean()
    scores, prominent = [], []
    for model in load_models(inputs):
        named = {"model_id": model.model_id}
        scores += [row | named for row in [*label_scores(model.fit, labels), *label_free_scores(model, npmi)]]
        prominent += [row | named for row in prominent_topics(model.fit, labels)]
    rows = pd.DataFrame(scores, columns=SCORES.names)
    return Built({SCORES: rows, THEME_TOPICS: prominent}, preview=_leaderboard(rows, inputs) if scores else None)


def _leaderboard(scores: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    with inputs.connection() as db:
        db.register("scores", scores)
        return db.sql(LEADERBOARD.query).df().drop(columns="repeat").dropna(axis=1, how="all")


def _trust(inputs: Inputs) -> Built:
    passages = inputs.sql("SELECT passage_id, book_id, author FROM passages JOIN books USING (book_id)")
    passages = passages.set_index("passage_id")
    by_stage = groupby(load_models(inputs), key=lambda model: (model.described["stage"], model.described["documents"]))
    parts = [part for (_, source), own in by_stage for part in trust_by_k(own, passages, _reference(source, inputs))]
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


def _reference(source: str | None, inputs: Inputs) -> words.Reference | None:
    """The texts that a stage's topic words come from. A method that only names its topics has none."""
    texts = inputs.read(DOCUMENTS, source)["tokens"].tolist() if source else []
    return words.Reference(texts) if any(texts) else None


def _divergence(pairs: Pairs, inputs: Inputs) -> Built:
    rows = []
    for a, b in pairs:
        first, second = (inputs.read(RETELLINGS, retellings_of(c)).query("status == 'ok'") for c in (a, b))
        both = first.merge(second, on="passage_id")
        if len(both):
            divergence = words.jensen_shannon(both["text_x"], both["text_y"])
            rows.append((a.lm_name, a.prompt_name, a.repeat, b.prompt_name, b.repeat, divergence, len(both)))
    return Built({PROMPT_DIVERGENCE: rows})
