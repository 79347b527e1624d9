"""Every passage's embedding in one file, and finding passages by meaning in it."""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np

from tellshow_assets.topics.embedding import unit

FILE = "search/passages.npz"  # under results/


@dataclass(frozen=True)
class Index:
    passage_ids: np.ndarray
    vectors: np.ndarray

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, passage_ids=self.passage_ids.astype(str), vectors=self.vectors.astype(np.float16))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        return cls(arrays["passage_ids"], arrays["vectors"].astype(np.float32))

    def similarities(self, vector: np.ndarray, *, centred: bool) -> np.ndarray:
        """Two passages are compared without what all passages share. A short query shares little of that."""
        usual = self.vectors.mean(axis=0) if centred else 0
        return unit(self.vectors - usual) @ unit(vector - usual)
