"""What TopicGPT-lite was told, beside the tables that all methods have."""

from tellshow_assets.core.columns import LM, PASSAGE_ID
from tellshow_assets.core.schema import Column, Table

TOPICGPT_POOL = Table(
    "topicgpt_pool",
    "Every topic that a language model suggested to TopicGPT-lite, or that the study gave it.",
    (
        LM,
        Column("label", "VARCHAR", "The topic's name."),
        Column("suggested", "INTEGER", "How many passages it was suggested for.", low=0),
        Column("in_pool", "BOOLEAN", "Whether it could be assigned; false if the pool had no room for it."),
    ),
    key=("lm", "label"),
)
TOPICGPT_ANSWERS = Table(
    "topicgpt_answers",
    "Every answer to TopicGPT-lite's prompts, and how much of it could be used.",
    (
        LM,
        Column("step", "VARCHAR", "'suggest' grows the pool; 'assign' picks from it.", values=("suggest", "assign")),
        PASSAGE_ID,
        Column("text", "VARCHAR", "The answer, without any reasoning.", book_text="always"),
        Column("status", "VARCHAR", "'ok'; 'no_topic' if it has no usable label; or else a status of retellings."),
        Column("labels", "INTEGER", "How many usable labels it has.", low=0),
        Column("ignored_lines", "INTEGER", "How many of its lines hold no label.", low=0),
        Column("unknown_labels", "INTEGER", "How many of its labels were to come from the pool, and don't.", low=0),
        Column("note", "VARCHAR", "What the engine or server said of it.", optional=True, book_text="always"),
    ),
    key=("lm", "step", "passage_id"),
)
