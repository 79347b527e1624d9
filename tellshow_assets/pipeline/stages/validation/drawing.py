"""The stage that draws passages to annotate, and lays out their sheets."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.spelling import file_name
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import all_passages
from tellshow_assets.pipeline.stages.validation import files, keys
from tellshow_assets.pipeline.stages.validation.loading import ITEMS, first_ids, moved_ids, todays_spelling
from tellshow_assets.pipeline.stages.validation.moving import remember_passages
from tellshow_assets.sheets.sheet import name_key
from tellshow_assets.sheets.write import csv_bytes
from tellshow_assets.topics.wordlists import stop_words
from tellshow_assets.validation.annotations.tables import ITEM_VALUES
from tellshow_assets.validation.concepts.compare import of_code
from tellshow_assets.validation.concepts.keywords import Concordance, draw_passages
from tellshow_assets.validation.concepts.tables import DRAWN_PASSAGES, KEYWORDS
from tellshow_assets.validation.concepts.wordlists import read_words
from tellshow_assets.validation.settings import DEFAULT_DRAW, Concept

_RECORDED = DRAWN_PASSAGES.names[:-2]


def _draw(inputs: Inputs) -> Built:
    passages = all_passages(inputs).query("kind == 'chunk'").reset_index(drop=True)
    passages["lot"] = passages["book_id"].replace(first_ids(inputs)).map(digest)
    concordance = cache(lambda: Concordance(passages["text"].tolist()))
    keywords, draws, sheets, notes = [], [], {}, []
    for concept in (each for each in inputs.settings.concept if each.keywords or each.annotate):
        listed, rows = _keywords(inputs, concept, passages, concordance)
        keywords += [(concept.name, *keyword) for keyword in listed]
        if concept.keywords and not rows:
            notes.append(f"No passage has a keyword of {concept.name}, so all are drawn at random.")
        has_keyword = np.isin(passages.index, rows)
        drawn = draw_passages(passages, has_keyword, concept.annotate or DEFAULT_DRAW, concept.random_share)
        laid_out = dict(_sheets(inputs, concept, drawn.assign(concept=concept.name)))
        if len(laid_out) > 1:
            rest, coded = laid_out
            notes.append(f"What is left to code for {concept.name} is in results/{rest}. {coded} has the others.")
        for sheet, own in laid_out.items():
            draws.append(own.assign(sheet=sheet, sheet_row=range(1, len(own) + 1)))
            sheets[sheet] = _blank_sheet(inputs, concept, own)
    today = pd.concat(draws, ignore_index=True)
    remember_passages(inputs, today["passage_id"])
    earlier = keys.earlier_rows(inputs, DRAWN_PASSAGES, sources.DRAWN_PASSAGES, _RECORDED)
    earlier["concept"] = earlier["concept"].map(partial(todays_spelling, inputs))
    earlier["passage_id"] = earlier["passage_id"].replace(moved_ids(inputs))
    every, kept = keys.with_earlier(inputs, DRAWN_PASSAGES, today[_RECORDED], earlier, list(DRAWN_PASSAGES.key))
    every = every.astype({"probability": float, "stratum_size": int}).join(today[["sheet", "sheet_row"]])
    every = every[every["passage_id"].isin(passages["passage_id"]) & every["concept"].isin(today["concept"])]
    return Built({DRAWN_PASSAGES: every, KEYWORDS: keywords}, notes, files=sheets | kept)


def _keywords(
    inputs: Inputs, concept: Concept, passages: pd.DataFrame, concordance: Callable[[], Concordance]
) -> tuple[list[Any], list[int]]:
    """Its rows of `keywords`, and which passages have one. They are kept, since every new code builds this stage."""
    listed = (
        read_words(inputs.folder / each) if each.endswith(".txt") else [each.lower()] for each in concept.keywords
    )
    given = list(dict.fromkeys(word for words in listed for word in words))
    seeds = given if concept.widen is None else concept.widen
    unwanted = {*given, *map(str.lower, concept.not_keywords)}.union(*map(stop_words, set(passages["language"])))

    def search() -> tuple[list[Any], list[int]]:
        keywords = [*((word, None, None) for word in given), *concordance().companions(seeds, unwanted)]
        found = {keyword: concordance().passages_with(keyword[0]).tolist() for keyword in keywords}
        return [(*keyword, len(rows)) for keyword, rows in found.items()], sorted(set().union(*found.values()))

    key = digest(code_digest(Concordance), passages["passage_id"].tolist(), given, seeds, sorted(unwanted))
    return inputs.cache.latest(f"keywords of {concept.name}", key, search) if given or seeds else ([], [])


def _sheets(inputs: Inputs, concept: Concept, drawn: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Nobody is asked twice for a passage, and no sheet is named so that it would replace a filled one."""
    values = inputs.read(ITEM_VALUES)
    codes = [concept.model_copy(update={"column": code}) for code in _codes(inputs, concept)]
    coded = drawn["passage_id"].isin(pd.concat([of_code(values, code) for code in codes])["passage_id"])
    name = file_name(concept.name)
    if coded.all() or not coded.any():
        yield f"sheets/annotate_{name}.csv", drawn
        return
    taken = {PurePosixPath(file).stem.lower() for file in inputs.files[sources.ANNOTATIONS]}
    stems = (f"annotate_{name}" + (f"_part_{number}" if number > 1 else "") for number in count(1))
    yield f"sheets/{next(stem for stem in stems if stem not in taken)}.csv", drawn[~coded]
    yield f"sheets/second_reading_{name}.csv", drawn[coded]


def _codes(inputs: Inputs, concept: Concept) -> list[str]:
    """Those that people give for it."""
    codebook = files.load_codebook(inputs)
    parts = next((code.parts for name, code in codebook.items() if name_key(name) == name_key(concept.code)), [])
    return list(parts) or [concept.code]


def _blank_sheet(inputs: Inputs, concept: Concept, drawn: pd.DataFrame) -> bytes:
    to_fill = [*_codes(inputs, concept), "annotator", "notes"]
    return csv_bytes(drawn[["passage_id", "text"]].assign(**dict.fromkeys(to_fill)))


DRAWING_STAGE = Stage(
    "drawn_passages",
    "evidence",
    "Passages to annotate, drawn by keywords and at random. They don't change what is modelled.",
    _draw,
    writes=[DRAWN_PASSAGES, KEYWORDS],
    reads=[*ITEMS, ITEM_VALUES],
    sources=[
        *(sources.DRAWS, sources.DRAWN_PASSAGES, sources.ANNOTATIONS),
        *(*files.CODEBOOK, sources.BOOK_TEXT, sources.RECORD),
    ],
)
