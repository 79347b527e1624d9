"""The stages that put all methods' models in the study's order, and the user's names to their topics."""

from collections.abc import Sequence
from functools import partial

from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import LEFT_OUT, TIES, load_ties, rejected
from tellshow_assets.topics.lineage import former_ids
from tellshow_assets.topics.naming import name_topics
from tellshow_assets.topics.tables import FITS, FORMER_MODELS, TOPIC_MODELS, TOPICS
from tellshow_assets.topics.user_labels import read_labels


def model_stages(order: Sequence[str]) -> list[Stage]:
    """`order` names the stages that fit models, the leading one first."""
    models = Stage(
        "topic_models",
        "topics",
        "The models of all methods, in the study's order.",
        partial(_models, order),
        writes=[TOPIC_MODELS, FORMER_MODELS],
        reads=[FITS],
        sources=[Source("order_of_models", value=lambda study: order)],
    )
    topics = Stage(
        "topics",
        "topics",
        "Every model's topics, under your own names where you have given any.",
        _topics,
        writes=[TOPICS, REJECTED],
        reads=TIES,
        sources=[sources.TOPIC_LABELS, sources.RECORD],
        warnings={LEFT_OUT: "Every name that you have given has its topic."},
    )
    return [models, topics]


def _models(order: Sequence[str], inputs: Inputs) -> Built:
    models = inputs.sql("FROM fits ORDER BY list_position(?, stage), priority", [list(order)])
    models["priority"] = range(len(models))
    former: dict[str, str] = {}
    for model_id, lens in models[["model_id", "lens"]].to_numpy():
        for former_id in set(former_ids(model_id, lens, inputs.record)).difference(models["model_id"]):
            former.setdefault(former_id, model_id)
    preview = models[["model_id", "passages"]].assign(leads=models.index == 0)
    return Built({TOPIC_MODELS: models, FORMER_MODELS: sorted(former.items())}, preview=preview)


def _topics(inputs: Inputs) -> Built:
    topics = inputs.sql("FROM found_topics JOIN topic_models USING (model_id) ORDER BY priority, topic")
    labels = read_labels(list(inputs.files[sources.TOPIC_LABELS].values()))
    names, problems = name_topics(labels, load_ties(inputs))
    topics["label"] = [names.get((row.model_id, row.topic), row.label) for row in topics.itertuples()]
    return Built(
        {TOPICS: topics, REJECTED: rejected("row", problems)},
        [f"{problem.file}, line {problem.line}: {problem.reason}" for problem in problems],
        {LEFT_OUT: problems},
        preview=topics.query("priority == 0")[["model_id", "topic", "label", "share", "words"]],
    )
