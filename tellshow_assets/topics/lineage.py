"""Keeping a topic's number, label and id through a refit, so that what a scholar has written about it stays true."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tellshow_assets.core.digests import digest
from tellshow_assets.core.record import Record
from tellshow_assets.topics.result import Fit

SAME_TOPIC = 0.5  # the least cosine between two fits' word weights at which a topic counts as the same
LABEL_WORDS = 3
PROFILE_WORDS = 50
OUTLINES = "topics"  # in the record, by model_id and lens


class Profile(NamedTuple):
    """What the record keeps of a topic."""

    topic_id: str
    label: str
    words: dict[str, float]  # the strongest first


def outline(fit: Fit) -> list[Profile]:
    assert fit.lineage is not None and fit.labels is not None
    return [Profile(*each) for each in zip(fit.lineage.tolist(), fit.labels.tolist(), _profiles(fit), strict=True)]


def _profiles(fit: Fit) -> list[dict[str, float]]:
    profiles = []
    for weights in fit.word_weights:
        strongest = [index for index in np.argsort(-weights, kind="stable")[:PROFILE_WORDS] if weights[index]]
        profiles.append({str(fit.words[index]): float(f"{weights[index]:.3g}") for index in strongest})
    return profiles


def model_parts(model_id: str) -> tuple[str, int, int]:
    """Its method and lens, its k and its seed."""
    match = re.fullmatch(r"(.+)_k(\d+)_s(\d+)", model_id)
    return (match[1], int(match[2]), int(match[3])) if match else ("", 0, 0)


def numbered(fit: Fit, model_id: str, lens: str, record: Record) -> Fit:
    """Number a fit after the model that it follows, and record it. `lens` is a fingerprint of what it looks through."""
    fit = continue_from(_previous(model_id, lens, record), fit)
    record.put(OUTLINES, f"{model_id} {lens}", outline(fit))
    return fit


def _previous(model_id: str, lens: str, record: Record) -> list[Profile]:
    """The last with its lens, under whatever name, or else with its name. For a new k, that with the nearest."""
    name, k, seed = model_parts(model_id)
    by_lens: dict[int, Any] = {}
    by_name: dict[int, Any] = {}
    for key, topics in record.all(OUTLINES).items():
        earlier_id, _, earlier_lens = key.partition(" ")
        earlier_name, earlier_k, earlier_seed = model_parts(earlier_id)
        if earlier_seed != seed:
            continue
        if earlier_name == name:
            by_name[earlier_k] = topics
        if earlier_lens == lens or (earlier_name == name and not earlier_lens):  # version 0.1 kept no lens
            by_lens[earlier_k] = topics
    earlier = by_lens or by_name
    if not earlier:
        return []
    nearest = min(sorted(earlier), key=lambda other: abs(other - k))
    return [Profile(*topic) for topic in earlier[nearest]]


def former_ids(model_id: str, lens: str, record: Record) -> list[str]:
    """What a model was called before its language model or prompt was renamed."""
    keys = (key.partition(" ") for key in record.all(OUTLINES))
    names = dict.fromkeys(model_parts(earlier_id)[0] for earlier_id, _, earlier_lens in keys if earlier_lens == lens)
    name, k, seed = model_parts(model_id)
    return [f"{former}_k{k}_s{seed}" for former in names if former != name]


def continue_from(previous: Sequence[Profile], fit: Fit) -> Fit:
    """Number and label a fit's topics. One that the previous model had keeps its number, label and id.

    The new topics fill the free numbers in the order that they come in.
    """
    k, matches = len(fit.word_weights), _matches(previous, fit)
    kept = {old: new for new, old in matches.items() if old < k}
    others = (topic for topic in range(k) if topic not in kept.values())
    order = [kept[number] if number in kept else next(others) for number in range(k)]
    fit = fit.reordered(np.array(order))
    # The letter keeps spreadsheets from reading an id as a number.
    lineage = [f"t{digest(number, fit.top_words(number, 10))[:12]}" for number in range(k)]
    labels = [""] * k if fit.labels is None else fit.labels.tolist()
    for number, topic in enumerate(order):
        if topic in matches:
            lineage[number], label, _ = previous[matches[topic]]
            if not labels[number] and set(label.split(", ")) <= set(fit.top_words(number, 30)):
                labels[number] = label
    return replace(fit, labels=np.array(_fill_labels(labels, fit)), lineage=np.array(lineage))


def _matches(previous: Sequence[Profile], fit: Fit) -> dict[int, int]:
    """The earlier topic that each topic continues, if any."""
    from scipy.optimize import linear_sum_assignment
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.metrics.pairwise import cosine_similarity

    if not any(topic.words for topic in previous):
        return {}
    vectors = DictVectorizer().fit_transform([*(topic.words for topic in previous), *_profiles(fit)])
    similarity = cosine_similarity(vectors[len(previous) :], vectors[: len(previous)])
    similarity[similarity < SAME_TOPIC] = 0
    pairs = zip(*linear_sum_assignment(similarity, maximize=True), strict=True)
    return {int(new): int(old) for new, old in pairs if similarity[new, old]}


def _fill_labels(labels: list[str], fit: Fit) -> list[str]:
    """A topic without a label gets its strongest words: three, or as many as tell it from the others."""
    for number, label in enumerate(labels):
        if not label:
            words = _distinct(fit.top_words(number, 10))
            taken = {frozenset(other.split(", ")) for other in labels}
            options = [words[:count] for count in range(min(LABEL_WORDS, len(words)), len(words) + 1) if count]
            free = (", ".join(option) for option in options if frozenset(option) not in taken)
            labels[number] = next(free, f"topic {number + 1}")
    return labels


def _distinct(words: list[str]) -> list[str]:
    """Without the second of `society` and `societal`, or of `war` and `wars`."""
    return [
        word
        for index, word in enumerate(words)
        if not any(word[:5] == other[:5] or word.rstrip("s") == other.rstrip("s") for other in words[:index])
    ]
