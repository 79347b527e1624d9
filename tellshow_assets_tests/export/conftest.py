"""A study in which a phrase is planted wherever a book's words can get to."""

import csv
import shutil

import pytest

from tellshow_assets_tests.fake_server import FakeServer, completion, retell, user_message
from tellshow_assets_tests.studies import make_study, query, run

PHRASE = "and the zebra of Qom sat by it"
EXCERPT = f"It isn't true, they said, {PHRASE} until the lamps in the long street were lit"
# Short sentences of the first book, each of which is also put in by one way of its own.
WAYS = "header value annotator file item note allowed code definition concept question heading retelling label title"
WAYS += " seed field cell author tag theme"
MARKS = {way: f"Quillby {way}wise wept." for way in WAYS.split()} | {"value": "Quillby valuewise!"}
SETTINGS = f"""
corpus.passage_words = 150
topics = {{ methods = ["retell", "topicgpt"], k = [6], seeds = 1, iterations = 30 }}
vocabulary = {{ names = "keep", keep = ["{MARKS["seed"]}"], stop_words = ["quillby", "wept"] }}
validation = {{ resamples = 200, rated_passages = 2, min_class = 2 }}
report.title = 'On "{MARKS["title"].upper()}"'
question = [{{ name = "{MARKS["question"]}", topics = [1], by = ["kind"] }}]
[[concept]]
name = "love"
definition = "As in: {MARKS["definition"]}"
[[concept]]
name = "{MARKS["concept"]}"
column = "{MARKS["code"]}"
"""


def _reply(request):
    if "Topics so far" in (asked := user_message(request)) or "Which topics" in asked:
        return completion(f"{['Love', 'War'][len(asked) % 2]}\n{EXCERPT}")
    return completion(
        f"{retell(request)[1]['choices'][0]['message']['content']} It says {PHRASE}. {MARKS['retelling']}"
    )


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
        with books[0].open("a", encoding="utf-8") as book:
            book.write(f"\n\nCHAPTER II. {MARKS['heading']}\n\n{' '.join(MARKS.values())} {EXCERPT}.\n")
        quote = books[0].read_text(encoding="utf-8").split("\n\n")[5]
        tags = f"love; hope; {MARKS['tag']}"
        _write(folder / "labels" / "q.csv", ["quote", "title", "tags"], [quote, "A Suitable Tuesday", tags])
        _write(folder / "themes.csv", ["tag", "theme"], ["love", MARKS["theme"]], ["hope", "hope"])
        _write(folder / "topic_labels.csv", ["topic", "label"], [1, MARKS["label"]])
        _write(folder / "codebook.csv", ["code", "values"], ["mood", f"calm | {MARKS['allowed']}"])
        _write(
            folder / "metadata.csv",
            ["file", "title", "blurb", "author", "kind", MARKS["field"]],
            [books[1].name, "=1+1 <b>é</b> 5% _$", EXCERPT, MARKS["author"], MARKS["cell"], "a"],
            [books[2].name, "", "", "", "plain", "b"],
        )
        assert run(folder, "--until", "passages") == 0
        ids = [each for (each,) in query(folder, "SELECT passage_id FROM passages ORDER BY 1 LIMIT 12")]
        for name, step in {"ana": 2, "bo": 3}.items():
            rows = [[each, "no" if at % step else "yes", f"{EXCERPT} {name}"] for at, each in enumerate(ids)]
            _write(folder / "annotations" / f"{name}.csv", ["id", "love", "excerpt"], *rows, [EXCERPT, "yes", "x"])
        # As Google Forms has it: a column for each passage.
        passages = [
            text for (text,) in query(folder, "SELECT text FROM passages WHERE kind = 'chunk' AND book_id LIKE 'a-%'")
        ]
        header = ["id", *passages, MARKS["header"], MARKS["code"], "mood", "annotator", "notes"]
        for name in ("cy", MARKS["annotator"]):
            answers = [*["yes"] * len(passages), MARKS["value"], "yes", "odd", name, MARKS["note"]]
            _write(
                folder / "annotations" / f"{MARKS['file']} {len(name)}.csv",
                header,
                [ids[0], *answers],
                [MARKS["item"], *answers],
            )
        assert run(folder) == 0
    return folder


@pytest.fixture
def study(_planted, tmp_path):
    return shutil.copytree(_planted, tmp_path / _planted.name, ignore=shutil.ignore_patterns(".tellshow"))
