"""A study in which a phrase is planted wherever a book's words can get to."""

import csv
import shutil

import pytest

from tellshow_assets_tests.fake_server import FakeServer, completion, retell, user_message
from tellshow_assets_tests.studies import make_study, query, run

PHRASE = "and the zebra of Qom sat by it"
EXCERPT = f"It isn't true, they said, {PHRASE} until the lamps in the long street were lit"
SETTINGS = """
corpus.passage_words = 150
topics = { methods = ["retell", "topicgpt"], k = [6], seeds = 1, iterations = 30 }
vocabulary.names = "keep"
validation = { resamples = 200, rated_passages = 2 }
[[concept]]
name = "love"
"""


def _reply(request):
    if "Topics so far" in (asked := user_message(request)) or "Which topics" in asked:
        return completion(f"{['Love', 'War'][len(asked) % 2]}\n{EXCERPT}")
    return completion(f"{retell(request)[1]['choices'][0]['message']['content']} It says {PHRASE}.")


def _write(path, *rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(scope="session")
def _planted(tmp_path_factory):
    with FakeServer(_reply) as server:
        folder = make_study(tmp_path_factory.mktemp("planted") / "Zoé's study", server, settings=SETTINGS)
        books = sorted((folder / "books").iterdir())
        for book in books:
            book.write_text(book.read_text(encoding="utf-8").replace(". ", f", {PHRASE}. "), encoding="utf-8")
        quote = books[0].read_text(encoding="utf-8").split("\n\n")[5]
        _write(folder / "labels" / "q.csv", ["quote", "title", "tags"], [quote, "A Suitable Tuesday", "love; hope"])
        _write(folder / "metadata.csv", ["file", "title", "blurb"], [books[1].name, "=1+1 <b>é</b> 5% _$", EXCERPT])
        assert run(folder, "--until", "passages") == 0
        ids = [each for (each,) in query(folder, "SELECT passage_id FROM passages ORDER BY 1 LIMIT 12")]
        for name, step in {"ana": 2, "bo": 3}.items():
            rows = [[each, "no" if at % step else "yes", f"{EXCERPT} {name}"] for at, each in enumerate(ids)]
            _write(folder / "annotations" / f"{name}.csv", ["id", "love", "excerpt"], *rows, [EXCERPT, "yes", "x"])
        assert run(folder) == 0
    return folder


@pytest.fixture
def study(_planted, tmp_path):
    return shutil.copytree(_planted, tmp_path / _planted.name, ignore=shutil.ignore_patterns(".tellshow"))
