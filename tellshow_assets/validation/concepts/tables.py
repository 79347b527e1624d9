"""Concepts: their tests, their case studies and their verdicts."""

from tellshow_assets.core.columns import MODEL_ID, PASSAGE_ID, RANK, SOURCE, TOPIC, WORD, optional, weight
from tellshow_assets.core.schema import Column, Table, View
from tellshow_assets.validation.annotations.tables import CODE, CONCEPT, one_of


def _number(name: str, comment: str) -> Column:
    return Column(name, "DOUBLE", comment, optional=True)


_N_YES = Column("n_yes", "INTEGER", "How many items have the concept, and a score.", low=0)
_N_NO = Column("n_no", "INTEGER", "How many items lack the concept, and have a score.", low=0)
_TOPICS = Column("topics", "VARCHAR", "The topics, with + between. Of several, the strongest is an item's score.")

CONCEPTS = Table(
    "concepts",
    "Each concept's annotations, as the tests find them.",
    (
        CONCEPT,
        CODE,
        Column("definition", "VARCHAR", "What annotators are told.", optional=True),
        Column("unit", "VARCHAR", "Whether a 'book' or a 'passage' is an item.", values=("book", "passage")),
        _N_YES,
        _N_NO,
        Column("books_yes", "INTEGER", "How many books the items with the concept come from.", low=0),
        Column("books_no", "INTEGER", "How many books the items without it come from.", low=0),
        Column("ties", "INTEGER", "Items left out because their annotators are tied.", low=0),
        Column("unused", "INTEGER", "Items left out as being on neither side, of the other unit, or unscored.", low=0),
        _number("alpha", "Krippendorff's alpha on whether the concept is present."),
        Column("doubly_coded", "INTEGER", "How many items that rests on.", low=0),
        Column("model_labelled", "BOOLEAN", "Whether an annotator's or a file's name says that a model labelled it."),
        Column("obstacle", "VARCHAR", "Why these annotations allow no verdict, and what to do.", optional=True),
    ),
    key=("concept",),
)
CONCEPT_TESTS = Table(
    "concept_tests",
    "Each candidate against each concept's annotations. For t, U and d, a book's passages on one side are one mean.",
    (
        CONCEPT,
        Column("feature", "VARCHAR", "The candidate: 'topic 3', a word list's name, or an outside feature's column."),
        one_of("origin", "topic", "word list", "outside"),
        optional(MODEL_ID),
        optional(TOPIC),
        _N_YES,
        _N_NO,
        _number("mean_yes", "The mean score with the concept."),
        _number("mean_no", "The mean score without it."),
        _number("welch_t", "Welch's t, which allows unequal variances. Null for a score that never varies."),
        _number("welch_p", "Its two-sided p, uncorrected."),
        _number("student_t", "Student's t."),
        _number("student_p", "Its two-sided p, uncorrected."),
        _number("u", "The Mann-Whitney U."),
        _number("u_p", "Its two-sided p, uncorrected."),
        _number("cohen_d", "The difference of the means, in pooled standard deviations."),
        _number("auc", "The chance that a score with the concept is above one without it."),
        _number("accuracy", "A logistic regression's mean accuracy on held-out books, over balanced resamples."),
        _number("chance", "The accuracy of guessing."),
        _number("baseline_accuracy", "The accuracy from the 5,000 commonest words' tf-idf; null without texts."),
        _number("permutation_p", "How often shuffled annotations fit this candidate as well. One-sided."),
        _number("corrected_p", "How often they fit any of the concept's candidates as well."),
        Column("supported", "BOOLEAN", "Whether corrected_p is significant and the annotations pass their checks."),
    ),
)
WORD_LISTS = Table(
    "word_lists",
    "The word lists that are tested beside the topics.",
    (CONCEPT, Column("word_list", "VARCHAR", "Its file, or 'grown word list'."), WORD, RANK),
    key=("concept", "word_list", "word"),
)
GRID_SEARCH = Table(
    "grid_search",
    "The two-sample search: each model's best topic on half of the books, and the winner's test on the other half.",
    (
        CONCEPT,
        MODEL_ID,
        SOURCE,
        Column("k", "INTEGER", "The number of topics.", low=1),
        Column("chunk_words", "INTEGER", "The length of its chunks; null for single passages.", optional=True),
        Column("priors", "VARCHAR", "'fixed' or 'optimised'; null for a model of the study's own.", optional=True),
        TOPIC,
        Column("topic_words", "VARCHAR", "The topic's ten strongest words."),
        _number("search_accuracy", "Its accuracy on the half that chose it, which flatters it."),
        Column("chosen", "BOOLEAN", "Whether it is the winner. Only that is tested on the other half."),
        Column("test_yes", "INTEGER", "How many items of the other half have the concept.", optional=True),
        Column("test_no", "INTEGER", "How many of them lack it.", optional=True),
        _number("test_accuracy", "Its accuracy on the other half: the figure to report."),
        _number("test_welch_t", "Welch's t on the other half."),
        _number("test_p", "The permutation test on the other half, which needs no correction."),
    ),
    key=("concept", "model_id"),
)
KEYWORDS = Table(
    "keywords",
    "The words by which passages are drawn for annotation.",
    (
        CONCEPT,
        Column("keyword", "VARCHAR", "The word or phrase, in lower case."),
        Column("companion_of", "VARCHAR", "The word that brought it in; null if it was given.", optional=True),
        _number("npmi", "Its normalised pointwise mutual information with that word, over passages."),
        Column("found_in", "INTEGER", "How many passages have it.", low=0),
    ),
    key=("concept", "keyword"),
)
CHOSEN_TOPICS = Table(
    "chosen_topics",
    "The topics that concepts name, under today's numbers.",
    (CONCEPT, optional(MODEL_ID), optional(TOPIC), Column("detached", "VARCHAR", "Why it has none.", optional=True)),
    published=False,
)
DRAWN_PASSAGES = Table(
    "drawn_passages",
    "The passages that were drawn for annotation, and how.",
    (
        CONCEPT,
        PASSAGE_ID,
        Column("stratum", "VARCHAR", "Drawn by 'keyword', or at 'random' from the rest.", values=("keyword", "random")),
        weight("Its chance of being drawn.", "probability"),
        Column("stratum_size", "INTEGER", "How many passages its stratum has.", low=1),
        Column("sheet", "VARCHAR", "Its sheet under results/; null if an earlier draw had it.", optional=True),
        Column("sheet_row", "INTEGER", "Its place on that sheet, from 1.", optional=True),
    ),
    key=("concept", "passage_id"),
)
ANNOTATION_TOPICS = Table(
    "annotation_topics",
    "The most prominent topics in the items of each value of a concept's code (Lucy et al., table 4).",
    (
        CONCEPT,
        MODEL_ID,
        Column("code_value", "VARCHAR", "The value, such as discuss, mention or neither."),
        Column("items", "INTEGER", "How many items have that value, and a score.", low=1),
        TOPIC,
        weight("The topic's mean score in those items.", "mean_score"),
        RANK,
    ),
    key=("concept", "model_id", "code_value", "rank"),
)
THRESHOLD_CURVES = Table(
    "threshold_curves",
    "Precision and recall of finding a concept by a threshold on its topics (Lucy et al., figure 2).",
    (
        CONCEPT,
        MODEL_ID,
        _TOPICS,
        Column("threshold", "DOUBLE", "Items that score this or more are taken to have the concept."),
        Column("flagged", "INTEGER", "How many annotated items do.", low=1),
        weight("The share of those that have it, weighted by how each passage was drawn.", "precision"),
        weight("The share of the items with it that are found, weighted likewise.", "recall"),
        Column("weighted", "BOOLEAN", "False if tellshow drew none of the items, so that they speak for no others."),
    ),
    key=("concept", "model_id", "topics", "threshold"),
)
CONCEPT_PASSAGES = Table(
    "concept_passages",
    "The passages to read closely for each concept and model: the worst errors, and the best unannotated ones.",
    (
        CONCEPT,
        MODEL_ID,
        _TOPICS,
        one_of("listed_as", "false positive", "false negative", "read next"),
        RANK,
        PASSAGE_ID,
        weight("The passage's score on those topics.", "score"),
    ),
    key=("concept", "model_id", "listed_as", "rank"),
)
CLOSE_READING = View(
    "close_reading",
    "The rows of concept_passages, with each passage's book, text and retelling.",
    """SELECT concept, model_id, listed_as, rank, score, title, p.text AS passage, r.text AS retelling, c.passage_id
    FROM concept_passages c JOIN topic_models m USING (model_id)
    JOIN passages p USING (passage_id) JOIN books USING (book_id)
    LEFT JOIN retellings r ON r.passage_id = c.passage_id
        AND r.lm = m.lm AND r.prompt = m.prompt AND r.repeat = m.repeat
    ORDER BY concept, priority, listed_as, rank""",
    {"passage": "The passage's text.", "retelling": "What the language model wrote of it, if it was retold."},
)
VERDICTS = Table(
    "verdicts",
    "The validation report: each concept's verdict on the three relations of Schröter and Du, and on all three.",
    (
        CONCEPT,
        Column(
            "relation",
            "VARCHAR",
            "Which relation, or 'all three'.",
            values=("topic to concept", "concept to annotations", "annotations to topic", "all three"),
        ),
        one_of("verdict", "supported", "not supported", "not yet tested"),
        Column("evidence", "VARCHAR", "What the verdict rests on, in plain words."),
        Column("next_step", "VARCHAR", "What to do next, if anything.", optional=True),
    ),
    key=("concept", "relation"),
)
CONCEPT_TOPICS = Table(
    "concept_topics",
    "The topics that may stand for a concept, since all three relations are supported.",
    (CONCEPT, MODEL_ID, TOPIC),
    key=("concept", "model_id", "topic"),
)
