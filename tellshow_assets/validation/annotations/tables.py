"""What annotators wrote, what is wrong with it, and how far they agree."""

from tellshow_assets.core.columns import BOOK_ID, PASSAGE_ID, optional
from tellshow_assets.core.schema import Column, Table, View

CONCEPT = Column("concept", "VARCHAR", "The concept's name in study.toml.")
CODE = Column("code", "VARCHAR", "What was annotated: a column of an annotation table.")
ITEM = Column(
    "item", "VARCHAR", "The book's or passage's id, or the id as typed if it matches neither.", book_text="if long"
)
ANNOTATOR = Column("annotator", "VARCHAR", "Who judged: from a column, or else from the file's name.")
FILE = Column("file", "VARCHAR", "The file that it came from.")
LINE = Column("line", "INTEGER", "Its line or row in that file, where it has one.", optional=True)
STATUS = Column(
    "status",
    "VARCHAR",
    "'ok', or why it isn't counted. A 'repeated' row says what another does, a 'replaced' one has a newer answer, an "
    "'unanswered' one is empty without being a fault, and 'attention' is an attention item.",
    values=(
        *("ok", "repeated", "replaced", "unanswered", "conflict", "missing", "not allowed"),
        *("attention", "failed attention", "unknown task"),
    ),
)
NOTE = Column("note", "VARCHAR", "The annotator's remark, which may quote the book.", book_text="always")


def one_of(name: str, *values: str) -> Column:
    """A column whose values explain themselves."""
    *others, last = map(repr, values)
    return Column(name, "VARCHAR", f"{', '.join(others)} or {last}.", values=values)


CODEBOOK = Table(
    "codebook",
    "The codes of the study's codebook.",
    (
        CODE,
        Column("definition", "VARCHAR", "What annotators are told.", optional=True),
        Column("allowed", "VARCHAR", "Its values in order, with | between; null if any will do.", optional=True),
        one_of("scale", "nominal", "ordinal"),
        Column("derived_from", "VARCHAR", "For a code of groups: its codes, with | between.", optional=True),
    ),
    key=("code",),
)
ANNOTATIONS = Table(
    "annotations",
    "Every coding: one annotator's value of one code for one item.",
    (
        ITEM,
        CODE,
        ANNOTATOR,
        Column("value", "VARCHAR", "The value, in one spelling for each code.", optional=True, book_text="if long"),
        STATUS,
        FILE,
        LINE,
    ),
)
MOVED_PASSAGES = Table(
    "moved_passages",
    "The annotated passages whose ids are gone, with a new edition or passage length, and where they are now.",
    (
        Column("old_id", "VARCHAR", "The passage_id in the annotations."),
        Column(
            "status",
            "VARCHAR",
            "'moved', with its codes; 'crowded out' by another annotated passage in the same place; or 'not found'.",
            values=("moved", "crowded out", "not found"),
        ),
        Column("passage_id", "VARCHAR", "The passage that has most of its text now.", optional=True),
        Column("kept", "DOUBLE", "The share of its text that is in that passage.", optional=True),
        Column("filled", "DOUBLE", "The share of that passage which its text makes up.", optional=True),
        Column("text", "VARCHAR", "The passage as it was annotated.", optional=True, book_text="always"),
    ),
    key=("old_id",),
)
ANNOTATION_NOTES = Table(
    "annotation_notes",
    "What annotators noted of an item, answered or not. Of a note that was rewritten in a form, the newest wording.",
    (
        ITEM,
        Column("codes", "VARCHAR", "The codes beside which it was written, with | between."),
        ANNOTATOR,
        NOTE,
        optional(BOOK_ID),
        optional(PASSAGE_ID),
        FILE,
        LINE,
    ),
)
ITEM_VALUES = Table(
    "item_values",
    "The one value of each item and code that concepts are tested against.",
    (
        ITEM,
        CODE,
        Column("value", "VARCHAR", "The value; null if it is tied.", optional=True, book_text="if long"),
        Column(
            "decided",
            "VARCHAR",
            "How: 'unanimous', 'majority', 'adjudicated', 'derived' from other codes, or not at all, as 'tied'.",
            values=("unanimous", "majority", "adjudicated", "derived", "tied"),
        ),
        Column("votes", "VARCHAR", "Each annotator's value, where they differ.", optional=True, book_text="if long"),
        optional(BOOK_ID),
        optional(PASSAGE_ID),
    ),
    key=("item", "code"),
)
DATA_CHECKS = Table(
    "data_checks",
    "What the data-quality checks found in annotations and ratings. None of it stops a run.",
    (
        Column("check_name", "VARCHAR", "The asset check's name in Dagster."),
        FILE,
        LINE,
        Column("reason", "VARCHAR", "Why, and what to do about it.", book_text="in quotes"),
    ),
)
AGREEMENT = Table(
    "agreement",
    "How far annotators agree, for each code and each rating study.",
    (
        CODE,
        Column("annotator_a", "VARCHAR", "One of a pair; null for all annotators together.", optional=True),
        Column("annotator_b", "VARCHAR", "The other of the pair.", optional=True),
        Column(
            "statistic",
            "VARCHAR",
            "The measure. 'percent' runs from 0 to 100. Weighted kappas need values that have an order.",
            values=(
                "percent",
                "cohen_kappa",
                "cohen_kappa_linear",
                "cohen_kappa_quadratic",
                "fleiss_kappa",
                "krippendorff_alpha",
            ),
        ),
        Column("value", "DOUBLE", "Its value; null where it is undefined.", optional=True),
        Column("items", "INTEGER", "How many items at least two of the annotators coded.", low=1),
        Column("low", "DOUBLE", "The lower end of the 95% interval.", optional=True),
        Column("high", "DOUBLE", "The upper end of the 95% interval.", optional=True),
        Column("note", "VARCHAR", "Why it is undefined, or which form of it this is.", optional=True),
    ),
)
DISAGREEMENTS = View(
    "disagreements",
    "The items on which annotators differ, adjudicated or not: the rows of sheets/adjudication.csv.",
    """SELECT item, code, votes, decided, value, notes, title, text FROM item_values v
    LEFT JOIN books USING (book_id) LEFT JOIN passages USING (passage_id)
    LEFT JOIN (
        SELECT item, string_agg(annotator || ': ' || note, chr(10) ORDER BY annotator, note) AS notes
        FROM annotation_notes GROUP BY item
    ) USING (item)
    WHERE votes IS NOT NULL ORDER BY code, item""",
    {
        "text": "The passage's text.",
        "value": "The value that counts; null if it is tied.",
        "notes": "All notes on the item, each with its annotator.",
    },
)
