"""Scores of models and of topics."""

from dataclasses import replace

from tellshow_assets.core.columns import BOOK_ID, LM, MODEL_ID, PROMPT, REPEAT, TOPIC, optional, weight
from tellshow_assets.core.schema import Column, Table, View

_LABEL_SOURCE = Column("source", "VARCHAR", "The source whose labels were used, or 'all'.")
_NPMI = Column("npmi", "DOUBLE", "The coherence of the ten strongest words, from -1 to 1.", True, low=-1, high=1)
_STABILITY = Column(
    "stability", "DOUBLE", "The mean correlation with partners under other seeds; null with one seed.", True, low=-1
)

SCORES = Table(
    "scores",
    "Every model's scores. Those that need labels are missing from a study without any.",
    (
        MODEL_ID,
        Column(
            "metric",
            "VARCHAR",
            "'precision' and 'recall' of pairs of passages, each also with '_chance' or '_lift' (above chance), and "
            "all six also with '_across_books'; 'largest_topic', 'npmi' and 'diversity'.",
        ),
        _LABEL_SOURCE,
        Column("value", "DOUBLE", "The score.", low=-1, high=1),
        Column("low", "DOUBLE", "The lower end of its 95% interval, from resampling books.", optional=True),
        Column("high", "DOUBLE", "The upper end. Only scores of pairs from five books or more have one.", True),
        Column("passages", "INTEGER", "How many passages it was measured on.", low=1),
    ),
    key=("model_id", "metric", "source"),
)
THEME_TOPICS = Table(
    "theme_topics",
    "The most prominent topic of each set of passages that are labelled with one theme.",
    (
        MODEL_ID,
        _LABEL_SOURCE,
        Column("theme", "VARCHAR", "The theme."),
        TOPIC,
        weight("The topic's mean probability, or its mean reciprocal rank, in the set."),
        Column("passages", "INTEGER", "How many of the set's passages the model has.", low=1),
    ),
    key=("model_id", "source", "theme"),
)
PROMPT_DIVERGENCE = Table(
    "prompt_divergence",
    "How far a language model's words differ between two prompts, or two runs of one.",
    (
        LM,
        *(replace(column, name=f"{column.name}_{side}") for side in "ab" for column in (PROMPT, REPEAT)),
        weight("The Jensen-Shannon divergence in bits: 0 for the same words, 1 for none in common.", "jensen_shannon"),
        Column("passages", "INTEGER", "How many passages both retold.", low=1),
    ),
    key=("lm", "prompt_a", "repeat_a", "prompt_b", "repeat_b"),
)
TOPIC_TRUST = Table(
    "topic_trust",
    "How far each topic can be trusted. A topic's passages are those whose strongest topic it is.",
    (
        MODEL_ID,
        TOPIC,
        Column("sound", "BOOLEAN", "Whether it is stable and not one book's; null with one seed.", optional=True),
        _STABILITY,
        _NPMI,
        Column("passages", "INTEGER", "How many passages it has.", low=0),
        Column("books", "INTEGER", "How many books those are from.", low=0),
        replace(BOOK_ID, comment="The book that has most of them.", optional=True),
        optional(weight("That book's share of them.", "book_share")),
        Column("author", "VARCHAR", "The known author who has most of them.", optional=True),
        optional(weight("That author's share of them.", "author_share")),
    ),
    key=("model_id", "topic"),
)
TOPIC_MATCHES = Table(
    "topic_matches",
    "Each topic's partner in each model that differs only in its seed. Topics are paired one to one.",
    (
        MODEL_ID,
        TOPIC,
        Column("other_model_id", "VARCHAR", "The model with another seed."),
        Column("other_topic", "INTEGER", "The partner's number in that model.", low=1),
        Column("correlation", "DOUBLE", "The correlation of their weights over the passages.", low=-1, high=1),
    ),
    key=("model_id", "topic", "other_model_id"),
)
K_SWEEP = Table(
    "k_sweep",
    "The numbers of topics side by side, as means over topics and seeds. It uses no labels.",
    (
        Column("method", "VARCHAR", "How its topics were found."),
        optional(LM),
        optional(PROMPT),
        optional(REPEAT),
        Column("k", "INTEGER", "The number of topics.", low=1),
        Column("seeds", "INTEGER", "How many seeds were fitted.", low=1),
        _STABILITY,
        _NPMI,
        weight("The share of a topic's passages that its main book has.", "book_share"),
        Column("sound_topics", "DOUBLE", "How many topics are stable and not one book's.", optional=True, low=0),
        Column("recommended", "BOOLEAN", "Whether this k has the most sound topics, and is the smallest that does."),
    ),
)


def _mean(metric: str, name: str = "", column: str = "value") -> str:
    return f"avg({column}) FILTER (metric = '{metric}') AS \"{name or metric}\""


LEADERBOARD = View(
    "leaderboard",
    "The methods, language models, prompts and k, as means over seeds and by precision above chance.",
    f"""SELECT method, lm, prompt, repeat, k, count(DISTINCT seed) AS seeds,
        {_mean("precision")}, {_mean("precision", "low", "low")}, {_mean("precision", "high", "high")},
        {_mean("precision_chance", "chance")}, {_mean("precision_lift", "lift")},
        {_mean("precision_lift_across_books", "lift_across_books")}, {_mean("recall")},
        min(s.passages) FILTER (metric = 'precision') AS labelled,
        {_mean("largest_topic")}, {_mean("npmi")}, {_mean("diversity")}
    FROM scores s JOIN topic_models USING (model_id) WHERE source = 'all'
    GROUP BY ALL ORDER BY lift DESC NULLS LAST, min(priority)""",
    {
        "seeds": "How many seeds were fitted.",
        "precision": "Of the pairs of labelled passages with the same strongest topic, the share with a common theme.",
        "low": "The lower end of the precision's 95% interval, as a mean over seeds.",
        "high": "The upper end, likewise.",
        "chance": "The precision of topics that are dealt out at random.",
        "lift": "Precision minus chance.",
        "lift_across_books": "The same, on pairs from different books only.",
        "recall": "Of the pairs with a common tag, the share with a common topic among their strongest three.",
        "labelled": "How many labelled passages it gives topics to. Compare only rows in which this is about equal.",
        "largest_topic": "The share of all modelled passages whose strongest topic is the commonest.",
        "npmi": "The mean coherence of the topics' words, in the texts that they come from.",
        "diversity": "The share of distinct words among all topics' strongest ten.",
    },
)
