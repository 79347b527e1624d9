"""What a topic method is: what it is given, and what it gives."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from tellshow_assets.core.schema import Table
from tellshow_assets.lm.engine import Answer
from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.topics.result import Fit

Part = Literal["passages", "words", "embeddings", "retellings", "retold_words", "retold_embeddings", "ask"]
# From a prompt, passages and the step's name: an answer for each passage that the model can read.
Ask = Callable[[Prompt, pd.DataFrame, str], Sequence[Answer | None]]


@dataclass(frozen=True)
class Material:
    """Only the parts that the method reads are filled in. No method sees labels or annotations."""

    settings: Any  # study.toml, as far as the method names it
    passages: pd.DataFrame = field(default_factory=pd.DataFrame)  # the sample: passage_id, book_id, text, fitted
    words: Mapping[str, str] = field(default_factory=dict)  # by passage id: its words, with spaces between
    embeddings: pd.DataFrame = field(default_factory=pd.DataFrame)  # of every passage, by its id
    retellings: Mapping[str, str] = field(default_factory=dict)  # the usable ones, by passage id
    retold_words: Mapping[str, str] = field(default_factory=dict)
    retold_embeddings: pd.DataFrame = field(default_factory=pd.DataFrame)
    seeds: Mapping[str, np.ndarray] = field(default_factory=dict)  # with embeddings: those of `seed_words`, by label
    ask: Ask | None = None
    asks_small_model: bool = False


@dataclass(frozen=True)
class Outcome:
    """A fit, if there is one, and what else its method has to say."""

    fit: Fit | None
    notes: list[str] = field(default_factory=list)
    rows: Mapping[Table, pd.DataFrame] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)  # which keep it from being published
    settled: bool = True  # False if fitting again could give more


@dataclass(frozen=True)
class Method:
    """One that reads retellings is fitted for each model and prompt. One that asks a model finds its own k."""

    fit: Callable[[Material, int, int], Fit | Outcome]  # also given k and a seed
    description: str = "A method of the study's own."
    reads: Collection[Part] = frozenset[Part]({"words"})
    settings: Collection[str] = ()  # such as "topics.iterations"
    place: Callable[[Material, Fit], pd.DataFrame] | None = None  # the weights of further passages, by id
    places_by: Collection[Part] | None = None  # if that takes less than `reads`
    is_slow: bool = False  # so its fits are kept, and several are made at once, each on one core
    tables: tuple[Table, ...] = ()  # of its outcome

    @property
    def is_retold(self) -> bool:
        return bool({"retellings", "retold_words", "retold_embeddings"}.intersection(self.reads))


def default_k(passages: int) -> int:
    return min(max(round(math.sqrt(passages / 2)), 3), 50)
