"""Topics set against the books' years, metadata and course."""

from tellshow_assets.core.columns import MODEL_ID, TOPIC
from tellshow_assets.core.schema import Column, Table

_QUESTION = Column("question", "VARCHAR", "The question's name in study.toml.")
_EVIDENCE = (
    Column("low", "DOUBLE", "The lower end of its 95% interval, from resampling authors.", optional=True),
    Column("high", "DOUBLE", "The upper end. Both are null where too few authors bear on it.", optional=True),
    Column("books", "INTEGER", "How many books it rests on.", low=1),
    Column("authors", "INTEGER", "How many authors wrote them. Each book without one counts as one.", low=1),
)
_MEAN_SHARE = Column("weight", "DOUBLE", "The topic's mean share. Books weigh equally.", low=0)
GROUP_SHARES = Table(
    "group_shares",
    "The leading model's topics by decade, author, language and each metadata column with up to 200 values.",
    (
        MODEL_ID,
        Column("field", "VARCHAR", "What the books are grouped by."),
        Column("value", "VARCHAR", "The group.", book_text="if long"),
        TOPIC,
        _MEAN_SHARE,
        *_EVIDENCE,
    ),
    key=("field", "value", "topic"),
)
PLACE_SHARES = Table(
    "place_shares",
    "The leading model's topics by place in the narrative.",
    (MODEL_ID, Column("tenth", "INTEGER", "Which tenth of a book.", low=1, high=10), TOPIC, _MEAN_SHARE, *_EVIDENCE),
    key=("tenth", "topic"),
)
TOPIC_PAIRS = Table(
    "topic_pairs",
    "Which of the leading model's topics occur together. Shares sum to 1, so unrelated topics fall just below 0.",
    (
        MODEL_ID,
        TOPIC,
        Column("other_topic", "INTEGER", "A topic with a higher number.", low=2),
        Column("within_books", "DOUBLE", "The correlation of their weights over a book's passages.", True, low=-1),
        Column("across_books", "DOUBLE", "The correlation of their shares over five books or more.", True, low=-1),
    ),
    key=("topic", "other_topic"),
)
QUESTION_ANSWERS = Table(
    "question_answers",
    "The answers to the questions in study.toml.",
    (
        _QUESTION,
        MODEL_ID,
        Column(
            "measure",
            "VARCHAR",
            "A cell's mean 'share', its 'trend' in a decade, or the 'difference' between cells.",
            values=("share", "trend", "difference"),
        ),
        Column("cell", "VARCHAR", "The books that the row is about."),
        Column("decade", "INTEGER", "The cell's decade, by its first year, if it has one.", optional=True),
        Column("value", "DOUBLE", "The measure, where 1 is a whole book. Books weigh equally."),
        *_EVIDENCE,
        Column("seed_low", "DOUBLE", "Its least value under any seed, by the topics' partners there.", optional=True),
        Column("seed_high", "DOUBLE", "Its greatest. Both are null with one seed.", optional=True),
    ),
)
QUESTION_TOPICS = Table(
    "question_topics",
    "The topics that each question was taken to mean.",
    (_QUESTION, MODEL_ID, TOPIC, Column("label", "VARCHAR", "The topic's label.")),
    key=("question", "topic"),
)
