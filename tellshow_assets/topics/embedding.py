"""Sentence embeddings from an ONNX model, on the runtime that the local engine already has."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.weights import Weights

TEXTS_A_ROUND = 512  # stored together, so that a killed run loses seconds
PART_TOKENS = 256  # gave better topics than 64, 128 or 512
PADDING_STEP = 8  # so that few shapes occur
_FILES = ["tokenizer.json", "onnx/model.onnx", "model.onnx"]


class Embedder:
    """A long text is embedded in equal parts, whose vectors are averaged. Each text is embedded once."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def embed(self, texts: Iterable[str], cache: Cache) -> np.ndarray:
        """A unit vector for each text. The texts are taken as they are needed, since they may be a whole library."""
        vectors, count = bytearray(), 0
        for batch in batched(texts, TEXTS_A_ROUND, strict=False):
            keys = [digest(self.weights.revision, PART_TOKENS, "8-bit", text) for text in batch]
            found = {key: cache.get("embedding", key) for key in keys}
            new = {key: text for key, text in zip(keys, batch, strict=True) if found[key] is None}
            if new:
                for key, vector in zip(new, self.compute(list(new.values())), strict=True):
                    found[key] = vector.astype(np.float16).tobytes()
                cache.put_all("embedding", {key: found[key] for key in new})
            vectors += b"".join(found[key] for key in keys)
            count += len(keys)
        return np.frombuffer(vectors, np.float16).reshape(count, -1 if count else 0).astype(np.float32)

    def compute(self, texts: list[str]) -> list[np.ndarray]:
        """Without the cache."""
        parts = [self._parts(encoding.ids) for encoding in self._tokenizer.encode_batch(texts)]
        vectors = iter(self._run([part for own in parts for part in own]))
        return [unit(sum(next(vectors) for _ in own)) for own in parts]

    def _parts(self, ids: list[int]) -> list[np.ndarray]:
        """Each keeps the tokens that open and close a text."""
        first, *inner, last = ids
        count = max(-(-len(inner) // (PART_TOKENS - 2)), 1)
        return [np.array([first, *part, last], np.int64) for part in np.array_split(inner, count)]

    def _run(self, parts: list[np.ndarray]) -> list[np.ndarray]:
        """One part at a time, since in a batch the rounding of a vector varies with those beside it."""
        by_length = sorted(range(len(parts)), key=lambda index: len(parts[index]))  # OpenVINO reuses kernels by shape
        # Our own threads, because Python callbacks on OpenVINO's can deadlock when the model is freed.
        with ThreadPoolExecutor(self._compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")) as threads:
            pooled = threads.map(self._pooled, (parts[index] for index in by_length))
            vectors = dict(zip(by_length, pooled, strict=True))
        return [vectors[index] for index in range(len(parts))]

    def _pooled(self, part: np.ndarray) -> np.ndarray:
        [states] = self._compiled.create_infer_request().infer(self._inputs(part))[0]
        return unit(states[: len(part)].mean(axis=0))

    def _inputs(self, part: np.ndarray) -> dict[str, np.ndarray]:
        padding = (0, -len(part) % PADDING_STEP)
        ids = np.pad(part, padding)[None]
        mask = np.pad(np.ones_like(part), padding)[None]
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return {port.any_name: known[port.any_name] for port in self._compiled.inputs}

    def _file(self, *names: str) -> Path:
        folder = self.weights.fetch(_FILES)
        for name in names:
            if (folder / name).exists():
                return folder / name
        raise StudyError(f"The embedding model {self.weights.source} has no {names[0]}. Name an ONNX version of it.")

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._file("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _compiled(self) -> Any:
        from tellshow_assets.lm.eight_bit import PROPERTIES, quantize_products
        from tellshow_assets.lm.runtime import ov

        model = ov.Core().read_model(self._file("onnx/model.onnx", "model.onnx"))
        quantize_products(model)
        return ov.Core().compile_model(model, "CPU", PROPERTIES | {"PERFORMANCE_HINT": "THROUGHPUT"})


def recorded_weights(model: str, revision: str, study: Path) -> Weights:
    """The model that published embeddings were made with."""
    path = study / Path(model).expanduser()
    return Weights(path if path.is_dir() else model, revision)


def unit(vectors: Any) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-12)
