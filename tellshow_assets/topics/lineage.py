"""Keeping a topic's number and label through a refit, so that what a scholar has written about it stays true."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellshow_assets.core.digests import digest
from tellshow_assets.topics.embedding import unit
from tellshow_assets.topics.result import Fit

SAME_TOPIC = 0.5  # the least cosine between two fits' word weights at which a topic counts as the same
LABEL_WORDS = 3
SEEN = "topic label seen"  # in the cache: each refitted model as it was when its topics were last named
Outline = Sequence[tuple[str, Sequence[str]]]  # a model's topics in order: each one's lineage and ten words


def outline(fit: Fit) -> Outline:
    assert fit.lineage is not None
    return [(str(lineage), fit.top_words(topic, 10)) for topic, lineage in enumerate(fit.lineage)]


def model_parts(model_id: str) -> tuple[str, int, int]:
    """Its method and lens, its k and its seed."""
    match = re.fullmatch(r"(.+)_k(\d+)_s(\d+)", model_id)
    return (match[1], int(match[2]), int(match[3])) if match else ("", 0, 0)


def continue_from(previous: Fit | None, fit: Fit) -> Fit:
    """Number and label a fit's topics. One that the previous fit had keeps its number, label and lineage.

    The new topics fill the free numbers in the order that they come in.
    """
    k = len(fit.word_weights)
    matches = _matches(previous, fit) if previous is not None and previous.lineage is not None else {}
    kept = {old: new for new, old in matches.items() if old < k}
    others = (topic for topic in range(k) if topic not in kept.values())
    order = [kept[number] if number in kept else next(others) for number in range(k)]
    fit = fit.reordered(np.array(order))
    lineage = [digest(number, fit.top_words(number, 10))[:12] for number in range(k)]
    labels = [""] * k if fit.labels is None else fit.labels.tolist()
    for number, topic in enumerate(order):
        if previous is not None and previous.lineage is not None and previous.labels is not None and topic in matches:
            lineage[number], label = previous.lineage[matches[topic]], previous.labels[matches[topic]]
            if not labels[number] and set(label.split(", ")) <= set(fit.top_words(number, 30)):
                labels[number] = label
    return replace(fit, labels=np.array(_fill_labels(labels, fit)), lineage=np.array(lineage))


def _matches(previous: Fit, fit: Fit) -> dict[int, int]:
    """The earlier topic that each topic continues, if any."""
    from scipy.optimize import linear_sum_assignment

    _, own, earlier = np.intersect1d(fit.words, previous.words, return_indices=True)
    similarity = unit(fit.word_weights)[:, own] @ unit(previous.word_weights)[:, earlier].T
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
