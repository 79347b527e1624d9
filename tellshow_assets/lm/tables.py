"""What the language models were asked, and what they wrote."""

from tellshow_assets.core.columns import LM, PASSAGE_ID, PROMPT, REPEAT
from tellshow_assets.core.schema import Column, Table, View
from tellshow_assets.lm.quality import STATUSES

RETELLINGS = Table(
    "retellings",
    "What each language model wrote of each sampled passage. Only 'ok' rows reach the topics.",
    (
        PASSAGE_ID,
        LM,
        PROMPT,
        REPEAT,
        Column("text", "VARCHAR", "The retelling, without any reasoning that came before it.", book_text="always"),
        Column("status", "VARCHAR", "'ok', or why it is left out.", values=tuple(STATUSES)),
        Column("finish_reason", "VARCHAR", "'stop', 'length' at the token limit, or a failure.", optional=True),
        Column("model", "VARCHAR", "The language model that wrote it."),
        Column("revision", "VARCHAR", "That model's commit, fingerprint or reported version.", optional=True),
        Column("sampling", "VARCHAR", "The sampling settings that were used, as JSON.", optional=True),
        Column("prompt_tokens", "INTEGER", "Tokens that the model read.", optional=True, low=0),
        Column("completion_tokens", "INTEGER", "Tokens that the model wrote.", optional=True, low=0),
        Column(
            "note",
            "VARCHAR",
            "The cause of a failure, or a change made to the prompt.",
            optional=True,
            book_text="always",
        ),
    ),
    key=("passage_id", "lm", "prompt", "repeat"),
)
PROMPTS = Table(
    "prompts",
    "The wording that each language model was given.",
    (
        LM,
        PROMPT,
        REPEAT,
        Column("system", "VARCHAR", "The system message."),
        Column("template", "VARCHAR", "The user message, with {passage} for the passage."),
        Column("start", "VARCHAR", "The words that the answer was started with, if any."),
    ),
    key=("lm", "prompt", "repeat"),
)
BOOK_RETELLINGS = View(
    "book_retellings",
    "How each book's retellings turned out. Refusals that gather in some books bias the topics.",
    """SELECT title, lm, prompt, count(*) AS retellings, count(*) FILTER (status = 'ok') AS ok,
        count(*) FILTER (status = 'refused') AS refused, book_id
    FROM retellings JOIN passages USING (passage_id) JOIN books USING (book_id)
    GROUP BY title, lm, prompt, book_id ORDER BY refused DESC, title, lm, prompt""",
    {
        "retellings": "How many were asked for.",
        "ok": "How many can be used.",
        "refused": "How many the model or its provider refused.",
    },
)
