"""How answers and their cost stand in the record."""

import base64
import re
import zlib
from dataclasses import asdict
from typing import Any

from tellshow_assets.core.record import Record
from tellshow_assets.lm.engine import Answer, Request

ANSWERS, FAILURES, GIVEN_UP, SPENDING = "retellings", "failures", "given-up", "spending"
COPIED_WORDS = 5
_WINDOW = 32_768  # bytes that zlib can point back to


def as_stored(answer: Answer, request: Request) -> dict[str, Any]:
    """The record is passed on, so an answer that copies its passage is packed into pointers to that passage."""
    stored = {name: value for name, value in asdict(answer).items() if value is not None and name != "key"}
    if not _runs(answer.text).isdisjoint(_runs(request.user)):
        packer = zlib.compressobj(9, zdict=_dictionary(request))
        packed = packer.compress(stored.pop("text").encode(errors="surrogatepass")) + packer.flush()
        stored["packed"] = base64.b64encode(packed).decode()
    return stored


def from_stored(stored: dict[str, Any], request: Request) -> Answer:
    fields = dict(stored)
    if packed := fields.pop("packed", None):
        unpacker = zlib.decompressobj(zdict=_dictionary(request))
        fields["text"] = unpacker.decompress(base64.b64decode(packed)).decode(errors="surrogatepass")
    return Answer(request.key, **fields)


def _dictionary(request: Request) -> bytes:
    return request.user.encode(errors="surrogatepass")[-_WINDOW:]


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return set(zip(*(words[start:] for start in range(COPIED_WORDS)), strict=False))


class Bill:
    """The tokens that a study has paid for. Each run keeps its own sum, so that two copies' sums add up."""

    def __init__(self, model: str, record: Record) -> None:
        self._record, self._key = record, f"{model} {record.run_name}"
        sums = {key: value for key, value in record.all(SPENDING).items() if key.startswith(f"{model} ")}
        self.read, self.written = (sum(each[name] for each in sums.values()) for name in ("read", "written"))

    def add(self, read: int, written: int) -> None:
        own = self._record.get(SPENDING, self._key) or {"read": 0, "written": 0}
        self._record.put(SPENDING, self._key, {"read": own["read"] + read, "written": own["written"] + written})
        self.read += read
        self.written += written
