"""The server client against a loopback server that takes a second an answer, and the cost of storing."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import openai

from benchmarks.measuring import show
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.record import Record
from tellshow_assets.lm.prompts import BUILT_IN
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets_tests.fake_server import FakeServer, completion

IN_FLIGHT, PASSAGES, ONE_AT_A_TIME = 64, 1280, 3
SECONDS = 1
WORDS = "the long road wound slowly down towards a grey sea "


class _TimedRecord(Record):
    seconds = 0.0

    def put(self, kind: str, key: str, value: object, *, at: str | None = None) -> None:
        started = time.perf_counter()
        super().put(kind, key, value, at=at)
        self.seconds += time.perf_counter() - started


def reply(_request: dict) -> tuple:
    time.sleep(SECONDS)
    return completion(WORDS * 15)


def main() -> None:
    with FakeServer(reply) as server, tempfile.TemporaryDirectory() as scratch:
        lm = LanguageModel(backend="openai", model="fake", base_url=server.base_url, concurrency=IN_FLIGHT)
        with (
            closing(Cache(Path(scratch, "cache"))) as cache,
            _TimedRecord(Path(scratch, "record"), Path(scratch, "backup")) as record,
            Reteller(lm, Path(scratch), cache, record) as reteller,
        ):
            requests = [reteller.request(BUILT_IN["summarize"], f"{n} {WORDS * 25}") for n in range(PASSAGES)]
            started = time.perf_counter()
            answers = reteller.answer(requests, "Retelling")
            ours = sum(answer.finish_reason == "stop" for answer in answers.values()) / (time.perf_counter() - started)
        with openai.OpenAI(base_url=server.base_url, api_key="none") as client:
            started = time.perf_counter()
            for request in requests[:ONE_AT_A_TIME]:
                client.chat.completions.create(model="fake", messages=request.messages())
            plain = ONE_AT_A_TIME / (time.perf_counter() - started)
    rows = [
        [name, count, f"{rate:.1f}", f"{rate * SECONDS / IN_FLIGHT:.1%}"]
        for name, count, rate in (
            ("The official client in a loop", ONE_AT_A_TIME, plain),
            (f"tellshow, {IN_FLIGHT} in flight, storing each", PASSAGES, ours),
        )
    ]
    show(["client", "passages", "passages/s", "of the ideal"], rows)
    print(f"Storing takes {record.seconds / PASSAGES * 1000:.2f} ms a retelling, with the count of tokens billed.\n")


if __name__ == "__main__":
    main()
