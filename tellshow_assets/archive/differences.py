"""What has changed between two sets of results, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from tellshow_assets.core.spelling import fold

TABLES = (
    "book_files",
    "study_settings",
    "topic_models",
    "topics",
    "leaderboard",
    "verdicts",
    "agreement",
    "question_answers",
)
Tables = Mapping[str, pd.DataFrame]


def differences(then: Tables, now: Tables) -> dict[str, list[str]]:
    """By heading, without those under which nothing has changed."""
    pairs = list(_paired_models(then, now))
    found = {
        "Books": _books(then["book_files"], now["book_files"]),
        "Settings and versions": _changes(_settings(then), _settings(now)),
        "Topics": [*_models(then, now, pairs), *(line for pair in pairs for line in _topics(*pair))],
        "Names": [line for pair in pairs for line in _names(*pair)],
        "Scores against labels": _changes(_scores(then), _scores(now)),
        "Verdicts": _changes(_verdicts(then), _verdicts(now)),
        "Evidence for the verdicts": _changes(_evidence(then), _evidence(now)),
        "Agreement": _changes(_agreement(then), _agreement(now)),
        "Answers": _changes(_answers(then), _answers(now)),
    }
    return {heading: lines for heading, each in found.items() if (lines := list(each))}


def _changes(then: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    before = {fold(name): value for name, value in then.items()}
    for name, value in now.items():
        if fold(name) not in before:
            yield f"{name}: new, {value}"
        elif before[fold(name)] != value:
            yield f"{name}: {before[fold(name)]} -> {value}"
    kept = set(map(fold, now))
    yield from (f"{name}: gone, was {value}" for name, value in then.items() if fold(name) not in kept)


def _books(then: pd.DataFrame, now: pd.DataFrame) -> Iterator[str]:
    """By their texts, so that a renamed file is no change."""
    gone, new = (set(one["file"][~one["digest"].isin(other["digest"])]) for one, other in ((then, now), (now, then)))
    for file in sorted(gone | new):
        yield f"{file}: {'removed' if file not in new else 'changed' if file in gone else 'added'}"


def _settings(tables: Tables) -> dict[str, str]:
    return dict(tables["study_settings"][["name", "value"]].to_numpy())


def _scores(tables: Tables) -> dict[str, str]:
    scores = {}
    for row in tables["leaderboard"].dropna(subset="precision").itertuples():
        source = "" if pd.isna(row.lm) else f" ({row.lm}, {row.prompt}, repeat {row.repeat})"
        scores[f"{row.method}{source}, k = {row.k}"] = f"precision {row.precision:.3f}, recall {row.recall:.3f}"
    return scores


def _verdicts(tables: Tables) -> dict[str, str]:
    return {f"{row.concept}, {row.relation}": str(row.verdict) for row in tables["verdicts"].itertuples()}


def _evidence(tables: Tables) -> dict[str, str]:
    """A figure that was cited may move while its verdict stands."""
    return {f"{row.concept}, {row.relation}": f'"{row.evidence}"' for row in tables["verdicts"].itertuples()}


def _agreement(tables: Tables) -> dict[str, str]:
    of_all = tables["agreement"].query("annotator_a.isna()")
    return {f"{row.code}, {row.statistic}": f"{row.value:.3f} on {row.items} items" for row in of_all.itertuples()}


def _answers(tables: Tables) -> dict[str, str]:
    def figure(row: Any) -> str:
        interval = "" if pd.isna(row.low) else f" ({100 * row.low:.2f} to {100 * row.high:.2f})"
        return f"{100 * row.value:.2f}{'%' if row.measure == 'share' else ' points'}{interval}"

    return {
        f"{row.question}, {row.measure}, {row.cell}": figure(row) for row in tables["question_answers"].itertuples()
    }


def _paired_models(then: Tables, now: Tables) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Each of today's models with the earlier one of its id, or else with the one that has most of its topics."""
    earlier, today = _by_model(then), _by_model(now)
    for model_id, topics in today.items():
        shared = {
            each: own["topic_id"].isin(topics["topic_id"]).sum() for each, own in earlier.items() if each not in today
        }
        if model_id in earlier:
            yield earlier[model_id], topics
        elif any(shared.values()):
            yield earlier[max(shared, key=shared.__getitem__)], topics


def _by_model(tables: Tables) -> dict[str, pd.DataFrame]:
    """Further seeds only repeat the first."""
    models, topics = tables["topic_models"].query("seed == 1").sort_values("priority"), tables["topics"]
    return {model_id: topics[topics["model_id"] == model_id].sort_values("topic") for model_id in models["model_id"]}


def _models(then: Tables, now: Tables, pairs: list[tuple[pd.DataFrame, pd.DataFrame]]) -> Iterator[str]:
    followed = {new["model_id"].iloc[0]: old["model_id"].iloc[0] for old, new in pairs}
    yield from (f"{old} is now {new}" for new, old in followed.items() if old != new)
    yield from (f"{model_id}: a new model" for model_id in _by_model(now) if model_id not in followed)
    yield from (f"{model_id}: gone" for model_id in _by_model(then) if model_id not in followed.values())


def _topics(then: pd.DataFrame, now: pd.DataFrame) -> Iterator[str]:
    for old, new in _paired_topics(then, now):
        if new is None:
            yield f"{old.model_id}, topic {old.topic} ({old.label}): gone"
            continue
        changes = list(_topic_changes(old, new)) if old else [f"new, {new.words}"]
        if changes:
            yield f"{new.model_id}, topic {new.topic} ({new.label}): {'; '.join(changes)}"


def _topic_changes(old: Any, new: Any) -> Iterator[str]:
    before, after = old.words.split(", "), new.words.split(", ")
    if old.topic != new.topic:
        yield f"was topic {old.topic}"
    if f"{old.share:.1%}" != f"{new.share:.1%}":
        yield f"share {old.share:.1%} -> {new.share:.1%}"
    if gained := [word for word in after if word not in before]:
        yield f"gained {', '.join(gained)}"
    if lost := [word for word in before if word not in after]:
        yield f"lost {', '.join(lost)}"


def _names(then: pd.DataFrame, now: pd.DataFrame) -> Iterator[str]:
    for old, new in _paired_topics(then, now):
        if old and new and old.label != new.label:
            yield f"{new.model_id}, topic {new.topic}: {old.label} -> {new.label}"


def _paired_topics(then: pd.DataFrame, now: pd.DataFrame) -> list[tuple[Any, Any]]:
    before, after = ({row.topic_id: row for row in topics.itertuples()} for topics in (then, now))
    return [(before.get(topic_id), after.get(topic_id)) for topic_id in after | before]
