"""The columns that several tables share. One quantity has one name."""

from dataclasses import replace

from tellshow_assets.core.schema import Column

BOOK_ID = Column("book_id", "VARCHAR", "The book: the path under books/ of its file or a copy, without the ending.")
PASSAGE_ID = Column("passage_id", "VARCHAR", "The passage: a fingerprint of its text.")
MODEL_ID = Column("model_id", "VARCHAR", "The topic model.")
TOPIC = Column("topic", "INTEGER", "The topic's number in its model, from 1. It keeps it through a refit.", low=1)
LM = Column("lm", "VARCHAR", "The language model's name in study.toml.")
PROMPT = Column("prompt", "VARCHAR", "The prompt's name.")
REPEAT = Column("repeat", "INTEGER", "Which of the prompt's repeated runs, from 1.", low=1)
SOURCE = Column("source", "VARCHAR", "The texts: 'passages', or the retellings of one model and prompt.")
WORD = Column("word", "VARCHAR", "The word, in lower case.")
RANK = Column("rank", "INTEGER", "The place by weight, from 1.", low=1)


def weight(comment: str, name: str = "weight") -> Column:
    return Column(name, "DOUBLE", comment, low=0, high=1)


def optional(column: Column) -> Column:
    return replace(column, optional=True)
