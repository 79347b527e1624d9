"""Names, vocabulary and topic models."""

from dataclasses import replace

from tellshow_assets.core.columns import (
    BOOK_ID,
    LM,
    MODEL_ID,
    PASSAGE_ID,
    PROMPT,
    RANK,
    REPEAT,
    SOURCE,
    TOPIC,
    WORD,
    optional,
    weight,
)
from tellshow_assets.core.schema import Column, Table, View

REMOVED_NAMES = Table(
    "removed_names",
    "The names that were kept out of the topics, book by book.",
    (
        SOURCE,
        BOOK_ID,
        Column("name", "VARCHAR", "One word of a name, as it is written."),
        Column("kind", "VARCHAR", "What it was taken for.", values=("character", "place", "other")),
        Column("mentions", "INTEGER", "How often it was removed.", low=1),
    ),
    key=("source", "book_id", "name"),
)
VOCABULARY = Table(
    "vocabulary",
    "The words that topics are made of, after names and filters.",
    (SOURCE, WORD, Column("documents", "INTEGER", "How many of the modelled texts have it.", low=1)),
    key=("source", "word"),
)
DOCUMENTS = Table(
    "documents",
    "The bags of words that are modelled.",
    (
        Column("passage_ids", "VARCHAR", "The passages that the bag stands for, with spaces between."),
        Column("tokens", "VARCHAR", "Its words, with spaces between."),
    ),
    published=False,
)
PLACED_DOCUMENTS = replace(DOCUMENTS, name="placed_documents", comment="The bags that are only placed in a model.")
EMBEDDINGS = Table(
    "embeddings",
    "The model that embedded the passages. Its vectors are in results/search/.",
    (
        Column("model", "VARCHAR", "The embedding model."),
        Column("revision", "VARCHAR", "Its commit or fingerprint."),
        Column("passages", "INTEGER", "How many passages it embedded.", low=0),
    ),
)
TOPIC_MODELS = Table(
    "topic_models",
    "One row for each method, language model, prompt, k and seed.",
    (
        MODEL_ID,
        Column("method", "VARCHAR", "How its topics were found."),
        optional(LM),
        optional(PROMPT),
        optional(REPEAT),
        Column("k", "INTEGER", "The number of topics.", low=1),
        Column("seed", "INTEGER", "The random seed."),
        Column(
            "weights",
            "VARCHAR",
            "Whether a passage's weights are a 'probability', or reciprocal 'rank's that need not sum to 1.",
            values=("probability", "rank"),
        ),
        Column("passages", "INTEGER", "How many passages it gives topics to.", low=1),
        Column("priority", "INTEGER", "Its order in the study. The views show the lowest."),
    ),
    key=("model_id",),
)
TOPICS = Table(
    "topics",
    "The topics of every model.",
    (
        MODEL_ID,
        TOPIC,
        Column("label", "VARCHAR", "The user's name for the topic, or else a few of its strongest words."),
        Column("words", "VARCHAR", "The topic's ten strongest words."),
        weight("The topic's share of the modelled text.", "share"),
        Column("topic_id", "VARCHAR", "An id that it keeps through refits. Questions and concepts take it too."),
    ),
    key=("model_id", "topic"),
)
# What a method's stage finds, before the study's order of methods and the user's names are put to it.
FITS = Table(
    "fits",
    "The fitted models, which are in the cache.",
    (
        *TOPIC_MODELS.columns,
        Column("fit", "VARCHAR", "Its key in the cache."),
        Column("lens", "VARCHAR", "A fingerprint of its method, language model and prompt."),
        Column("documents", "VARCHAR", "The stage whose words it has.", optional=True),
    ),
    key=("model_id",),
    published=False,
)
FOUND_TOPICS = replace(
    TOPICS, name="found_topics", comment="The topics of every model, labelled by their words.", published=False
)
FORMER_MODELS = Table(
    "former_models",
    "The ids that models had before their language model or prompt was renamed.",
    (Column("former_id", "VARCHAR", "An id that no model has now."), MODEL_ID),
    key=("former_id",),
    published=False,
)
TOPIC_WORDS = Table(
    "topic_words",
    "Each topic's strongest words, 30 at most.",
    (MODEL_ID, TOPIC, WORD, weight("The word's probability in the topic."), RANK),
    key=("model_id", "topic", "rank"),
)
PASSAGE_TOPICS = Table(
    "passage_topics",
    "Each modelled passage's strongest topics: 10 at most, and 3 where they are inferred.",
    (
        MODEL_ID,
        PASSAGE_ID,
        TOPIC,
        weight("The topic's probability in the passage."),
        RANK,
        Column("inferred", "BOOLEAN", "Whether the passage was placed by its embedding alone, without a retelling."),
    ),
    key=("model_id", "passage_id", "rank"),
)
BOOK_TOPICS = Table(
    "book_topics",
    "Every topic's share of every book.",
    (
        MODEL_ID,
        BOOK_ID,
        TOPIC,
        weight("The mean over the book's modelled passages, weighted by their length."),
    ),
    key=("model_id", "book_id", "topic"),
)
THEMES = View(
    "themes",
    "The topics of the leading model: the first method, language model, prompt, k and seed of the study.",
    """SELECT topic, label, words, share, model_id FROM topics
    WHERE model_id = (SELECT arg_min(model_id, priority) FROM topic_models) ORDER BY topic""",
    {"words": "The topic's ten strongest words."},
)
BOOK_THEMES = View(
    "book_themes",
    "Each book's topics in the leading model, strongest first.",
    """SELECT title, author, year,
        row_number() OVER (PARTITION BY book_id ORDER BY weight DESC, topic) AS rank,
        topic, label, weight, book_id, model_id
    FROM book_topics JOIN themes USING (model_id, topic) JOIN books USING (book_id)
    ORDER BY title, book_id, rank""",
    {"weight": "The topic's share of the book."},
)
TOPIC_PASSAGES = View(
    "topic_passages",
    "Each topic's passages in the leading model, best first, beside their retellings. Inferred ones come last.",
    # Ranked before the texts are joined, so that a query for the best few reads only those.
    """SELECT topic, label, rank, weight, title, author, p.text AS passage, r.text AS retelling, inferred,
        pt.passage_id, book_id, model_id
    FROM (SELECT * REPLACE (row_number() OVER (PARTITION BY topic ORDER BY inferred, weight DESC, passage_id) AS rank)
        FROM passage_topics WHERE rank <= 3 AND model_id IN (SELECT model_id FROM themes)) pt
    JOIN themes USING (model_id, topic) JOIN topic_models m USING (model_id)
    JOIN passages p USING (passage_id) JOIN books USING (book_id)
    LEFT JOIN retellings r ON r.passage_id = pt.passage_id
        AND r.lm = m.lm AND r.prompt = m.prompt AND r.repeat = m.repeat
    ORDER BY topic, rank""",
    {
        "weight": "The topic's probability in the passage.",
        "passage": "The passage's text.",
        "retelling": "What the language model wrote of it; null if the leading model had no retelling of it.",
    },
)
