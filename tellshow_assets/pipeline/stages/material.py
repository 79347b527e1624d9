"""What a topic method is given: the tables and sources that each part takes, and loading it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from tellshow_assets.core.digests import digest
from tellshow_assets.core.progress import track
from tellshow_assets.core.schema import Table
from tellshow_assets.core.section import identifier
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.tables import RETELLINGS
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.source import Source, only
from tellshow_assets.pipeline.stage import From
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.asking import step_model
from tellshow_assets.pipeline.stages.embeddings import study_embedder
from tellshow_assets.pipeline.stages.loading import SAMPLE, load_passages, retellings_of, vocabulary_of
from tellshow_assets.topics import search
from tellshow_assets.topics.masking import mask
from tellshow_assets.topics.method import Material, Method, Part
from tellshow_assets.topics.methods.topicgpt.asking import ask
from tellshow_assets.topics.tables import DOCUMENTS, EMBEDDINGS, PLACED_DOCUMENTS, REMOVED_NAMES

_WHAT_IT_WRITES = ("backend", "model", "revision", "file", "temperature", "top_p", "max_tokens", "seed")


@dataclass(frozen=True)
class Lens:
    """A method with what it looks through. It has a model for each k and seed."""

    method_name: str
    method: Method
    cells: Sequence[Retelling] = ()  # the first gives the words, and the others' embeddings are pooled with it
    lm_name: str = ""  # of the model that the method asks
    lm: LanguageModel | None = None

    @property
    def name(self) -> str:
        through = self.cells[0].name if self.cells else identifier(self.lm_name)
        return f"{self.method_name}_{through}" if through else self.method_name

    @property
    def fingerprint(self) -> str:
        """The same under any name for its language model and prompt."""
        lm = self.cells[0].lm if self.cells else self.lm
        prompt = (self.cells[0].prompt.model_dump(), self.cells[0].repeat) if self.cells else None
        return digest(self.method_name, lm and [getattr(lm, name) for name in _WHAT_IT_WRITES], prompt)[:12]

    @property
    def columns(self) -> dict[str, Any]:
        """Of `topic_models`."""
        through = self.cells[0].columns if self.cells else {"lm": self.lm_name or None}
        return {"method": self.method_name, "weights": "rank" if self.lm else "probability"} | through

    @property
    def vocabulary(self) -> str | None:
        """The stage whose words its topics have."""
        if "retold_words" in self.method.reads:
            return vocabulary_of(self.cells[0])
        return vocabulary_of(None) if "words" in self.method.reads else None

    def reads(self, parts: Collection[Part]) -> Iterator[Table | From]:
        yield from SAMPLE
        for part in parts:
            if part in {"words", "retold_words"}:
                stage = vocabulary_of(self.cells[0] if part == "retold_words" else None)
                yield from (From(DOCUMENTS, [stage]), From(PLACED_DOCUMENTS, [stage]))
            if part.startswith("ret"):
                yield From(RETELLINGS, [retellings_of(cell) for cell in self.cells])
            if part == "retold_embeddings":
                yield From(REMOVED_NAMES, [vocabulary_of(self.cells[0])])
            if part == "embeddings":
                yield EMBEDDINGS

    def sources(self, parts: Collection[Part]) -> Iterator[Source]:
        yield from map(Source.setting, self.method.settings)
        if {"embeddings", "retold_embeddings"}.intersection(parts):
            yield from (sources.EMBEDDER, sources.SEED_WORDS)
        if self.lm:
            yield from (sources.language_model(f"lm.{self.lm_name}", self.lm), sources.LANGUAGE)

    def load(self, parts: Collection[Part], inputs: Inputs, *, fitted: bool = True) -> Material:
        """Words and retellings are those of the passages that are fitted, or else of those that are only placed."""
        passages, documents = load_passages(inputs), DOCUMENTS if fitted else PLACED_DOCUMENTS
        own = passages[passages["fitted"] == fitted]
        found: dict[str, Any] = {}
        if "passages" in parts:
            found["passages"] = passages.assign(readable=passages["language"].map(self.lm.reads) if self.lm else True)
        if "words" in parts:
            found["words"] = dict(inputs.read(documents, vocabulary_of(None)).to_numpy())
        if "retold_words" in parts:
            found["retold_words"] = dict(inputs.read(documents, vocabulary_of(self.cells[0])).to_numpy())
        if "retellings" in parts:
            found["retellings"] = usable_retellings(inputs, self.cells[0], own)["text"].to_dict()
        if "embeddings" in parts:
            index = search.Index.from_bytes(inputs.file(EMBEDDINGS, search.FILE))
            found["embeddings"] = pd.DataFrame(index.vectors, index.passage_ids, copy=False)
            found["seeds"] = _seeds(inputs)
            own = own[own["passage_id"].isin(index.passage_ids)]
        if "retold_embeddings" in parts:
            found["retold_embeddings"] = embed_retellings(inputs, self.cells, own)
        if self.lm:
            found["ask"] = partial(ask, step_model(self.lm, inputs), inputs.record, inputs.settings.retell.language)
            found["asks_small_model"] = self.lm.is_small
        return Material(only(inputs.settings, self.method.settings), **found)


def usable_retellings(inputs: Inputs, cell: Retelling, passages: pd.DataFrame) -> pd.DataFrame:
    """Those of these passages, with their book_id, by passage id."""
    rows = inputs.read(RETELLINGS, retellings_of(cell)).query("status == 'ok'")
    return rows.merge(passages[["passage_id", "book_id"]], on="passage_id").set_index("passage_id")


def _seeds(inputs: Inputs) -> dict[str, Any]:
    seed_words = inputs.settings.topics.seed_words
    phrases = [", ".join(words) for words in seed_words.values()]
    return dict(zip(seed_words, study_embedder(inputs).embed(phrases, inputs.cache), strict=True))


def embed_retellings(inputs: Inputs, cells: Sequence[Retelling], passages: pd.DataFrame) -> pd.DataFrame:
    """For each passage, what its usable retellings tell, without names and without the words that we started with."""
    names = inputs.read(REMOVED_NAMES)
    names = names["name"].str.lower().groupby(names["book_id"]).agg(frozenset)
    ids = usable_retellings(inputs, cells[0], passages).index
    embedder, parts = study_embedder(inputs), []
    for cell in cells:
        rows = usable_retellings(inputs, cell, passages[passages["passage_id"].isin(ids)])
        texts = [
            mask(text.removeprefix(cell.prompt.start), names.get(book_id, ()), cell.language)
            for book_id, text in rows[["book_id", "text"]].to_numpy()
        ]
        if texts:
            parts.append(pd.DataFrame(embedder.embed(track(texts, len(texts), "Embedding"), inputs.cache), rows.index))
    # Each prompt has a manner of its own, which would set apart the passages that lack one of the retellings.
    alike = [part - part.mean() + parts[0].mean() for part in parts]
    return pd.concat(alike).groupby(level=0).mean() if alike else pd.DataFrame()
