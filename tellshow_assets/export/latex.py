"""Result tables for a paper. They need the packages array, booktabs and longtable."""

import math
import re
from collections.abc import Sequence

from duckdb import DuckDBPyRelation

# The columns that fit a page.
RESULT_TABLES = {
    "themes": "SELECT topic, label, words, share FROM themes",
    "leaderboard": 'SELECT method, lm, prompt, k, "precision", low, high, chance, recall, npmi FROM leaderboard',
    "k_sweep": "SELECT method, lm, prompt, k, stability, npmi, sound_topics FROM k_sweep",
    "label_overview": "FROM label_overview WHERE EXISTS (FROM passage_themes)",
    "theme_counts": "FROM theme_counts",
    "agreement": "SELECT code, statistic, value, low, high, items FROM agreement WHERE annotator_a IS NULL",
    "concept_tests": """SELECT concept, concat_ws(' of ', feature, model_id) AS candidate, welch_t, accuracy,
        corrected_p, supported FROM concept_tests
        QUALIFY supported OR row_number() OVER (PARTITION BY concept ORDER BY corrected_p, auc DESC, candidate) <= 5
        ORDER BY concept, corrected_p, auc DESC, candidate""",
    "annotation_topics": """SELECT concept, code_value, concat('topic ', topic, ' of ', model_id) AS topic, label,
        mean_score FROM annotation_topics JOIN topics USING (model_id, topic)
        ORDER BY concept, model_id, code_value, rank""",
    "verdicts": "SELECT concept, relation, verdict, evidence FROM verdicts",
    "relatedness_ratings": "SELECT * EXCLUDE (is_current, fit) FROM relatedness_ratings WHERE is_current",
    "relevance_ratings": "SELECT * EXCLUDE (is_current, fit) FROM relevance_ratings WHERE is_current",
    "question_answers": "SELECT question, measure, cell, value, low, high, books FROM question_answers",
}
_SPECIAL = {mark: rf"\{mark}" for mark in "&%$#{}"} | {
    "_": r"\_\allowbreak{}",  # models' ids are long
    "/": r"\slash{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at a row's start, these two would be read as arguments of the line break before
    "*": "{*}",
}
_LINE = 76  # characters of small type
_NARROWEST = 12


def escaped(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip().translate(str.maketrans(_SPECIAL))


def latex_table(table: DuckDBPyRelation, caption: str) -> str:
    """Columns that are empty throughout are left out."""
    rows = table.fetchall()
    columns = {name: [row[at] for row in rows] for at, name in enumerate(table.columns)}
    columns = {name: cells for name, cells in columns.items() if not rows or any(cell is not None for cell in cells)}
    texts = [[name.replace("_", " "), *_formatted(name, cells)] for name, cells in columns.items()]
    is_text = [any(isinstance(cell, str | list) for cell in cells) for cells in columns.values()]
    header, *body = (" & ".join(map(_cell, row)) + r" \\" for row in zip(*texts, strict=True))
    lines = [
        r"% Needs \usepackage{array,booktabs,longtable}",
        r"{\small\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{_alignment(texts, is_text)}}}",
        rf"\caption{{{escaped(caption)}}} \\",
        *(r"\toprule", header, r"\midrule", r"\endfirsthead"),
        *(r"\toprule", header, r"\midrule", r"\endhead"),
        *body,
        r"\bottomrule",
        r"\end{longtable}}",
    ]
    return "\n".join(lines) + "\n"


def _cell(text: str) -> str:
    return re.sub(r"^-(?=[\d.]+$)", "$-$", escaped(text))


def _formatted(name: str, cells: Sequence[object]) -> list[str]:
    def text(cell: object) -> str:
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        if cell is None or (isinstance(cell, float) and math.isnan(cell)):
            return ""
        if isinstance(cell, float):
            digits = (0 if are_whole else 3) if abs(cell) < 10 else (0 if cell.is_integer() else 1)
            return "< 0.001" if name.endswith("_p") and cell < 0.001 else f"{cell:.{digits}f}"
        return "; ".join(cell) if isinstance(cell, list) else str(cell)

    are_whole = all(cell.is_integer() for cell in cells if isinstance(cell, float))
    return list(map(text, cells))


def _alignment(texts: list[list[str]], is_text: list[bool]) -> str:
    """Numbers to the right. If the table is too wide, its long columns of text share the room that is left."""
    widths = [max(map(len, cells)) + 1 for cells in texts]
    wraps = [text and width > _NARROWEST and sum(widths) > _LINE for text, width in zip(is_text, widths, strict=True)]
    room = _LINE - 2 - sum(width for width, wrap in zip(widths, wraps, strict=True) if not wrap)
    spare = max(room - _NARROWEST * sum(wraps), 0)
    claims = [math.sqrt(width - _NARROWEST) if wrap else 0 for width, wrap in zip(widths, wraps, strict=True)]

    def paragraph(claim: float) -> str:
        share = (_NARROWEST + spare * claim / sum(claims)) / _LINE
        return rf">{{\raggedright\arraybackslash}}p{{\dimexpr{share:.2f}\linewidth-2\tabcolsep\relax}}"

    return "".join(paragraph(claim) if claim else "rl"[text] for claim, text in zip(claims, is_text, strict=True))
