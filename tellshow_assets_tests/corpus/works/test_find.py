"""Copies, editions and volumes."""

import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.corpus.document import Chapter, Document
from tellshow_assets.corpus.metadata.join import Metadata
from tellshow_assets.corpus.works.find import find_works
from tellshow_assets.corpus.works.sketches import sketch
from tellshow_assets.corpus.works.work import Volume, split_volume


def story(seed, words=6_000):
    chance = random.Random(seed)
    return ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 7))) for _ in range(words)]


A, B, C, D = map(story, range(4))
EMMA = Metadata("Emma", "Jane Austen")


def sketched(words):
    return json.loads(json.dumps(sketch(Document([Chapter(None, [" ".join(words)])]))))


def find(files):
    books = {file: book for file, (_, book) in files.items()}
    return find_works(books, {file: sketched(words) for file, (words, _) in files.items()})


def files_of(found):
    return [work.files for work in found.works]


def volume(marker, author="Jane Austen"):
    return Metadata(f"Emma, {marker}", author)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.lists(st.text("abéжλ1", min_size=1), max_size=60), st.sampled_from([", ", "—", "” “", "_"]))
def test_a_sketch_ignores_case_punctuation_and_paragraphs(words, mark):
    assert sketch(Document([Chapter("I", [word.upper() + mark]) for word in words])) == sketched(words)


@pytest.mark.parametrize("words", [A, ["very", "short"], ["again"] * 5_000])
def test_an_exact_copy_counts_once(words):
    found = find({"a copy.txt": (words, Metadata()), "a.txt": (words, Metadata())})
    assert files_of(found) == [("a.txt",)]
    assert (found.problems[0].file, "a.txt" in found.problems[0].reason) == ("a copy.txt", True)


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_of_two_editions_the_longer_is_kept_with_what_the_table_says(names):
    respelt = [word + "e" if place % 15 == 0 else word for place, word in enumerate(A)] + B[:200]
    listed = Metadata("Emma", year=1815, further={"genre": "comedy"}, listed=True)
    (work,) = find({names[0]: (A, listed), names[1]: (respelt, Metadata("EMMA.", "Austen"))}).works
    assert work.files == (names[1],)
    assert work.metadata == Metadata("Emma", "Austen", 1815, further={"genre": "comedy"}, listed=True)


def test_an_edition_with_a_long_introduction():
    assert files_of(find({"a": (A, EMMA), "b": (B[:2_000] + A, EMMA)})) == [("b",)]


@pytest.mark.parametrize(
    "files",
    [
        {"a": (A, EMMA), "b": (B, EMMA)},
        {"a": (A, Metadata("Henry IV, Part 1", "W")), "b": (B, Metadata("Henry IV, Part 2", "W"))},
        {"a": (A, volume("Vol. 1")), "b": (B, volume("Vol. 2", "Another Author"))},
        {"a": (A, EMMA), "b": (A + B + C, EMMA)},
        {"a": (A, EMMA), "b": (A + B[:2_000], Metadata("Emma and Other Stories"))},
        {"a": (A + B + C, Metadata("Tales")), "b": (A + B + D, Metadata("Tales"))},
        {"a/vol1": (A, Metadata()), "b/vol2": (B, Metadata())},
    ],
    ids=["namesakes", "sequel", "authors", "title story", "long story", "collections", "folders"],
)
def test_different_books_stay_apart(files):
    found = find(files)
    assert (len(found.works), found.problems) == (2, [])


@pytest.mark.parametrize(
    "books",
    [
        {"z": volume("Vol. IX"), "a": volume("Volume 10 (of 12)", "Austen, Jane")},
        {"emma_vol9.txt": EMMA, "emma_vol10.txt": EMMA},
        {"Emma Band 9.txt": Metadata(), "Emma Band 10.txt": Metadata()},
        {"z": Metadata("Youth", work="Emma", volume=1), "a": Metadata("Age", work="Emma", volume=2)},
        {"9": Metadata(work="Emma"), "10": Metadata(work="Emma")},
    ],
)
def test_volumes_are_joined_in_order(books):
    (work,) = find(dict(zip(books, zip([A, B], books.values(), strict=True), strict=True))).works
    assert (work.files, work.metadata.title, work.metadata.volume) == (tuple(books), "Emma", None)


def test_volumes_in_two_formats_are_joined_once():
    one, two = (A, volume("Vol. 1")), (B, volume("Vol. 2"))
    assert files_of(find({"1.txt": one, "2.txt": two, "1.epub": one, "2.epub": two})) == [("1.txt", "2.txt")]


@pytest.mark.parametrize("title", ["Emma", "The Complete Novel"])
def test_a_whole_novel_beside_its_volumes(title):
    volumes = {"1": (A, volume("Vol. 1")), "2": (B, volume("Vol. 2"))}
    found = find(volumes | {"all": ([*A, *B, "finis"], Metadata(title))})
    assert [(work.files, work.metadata.title) for work in found.works] == [(("all",), title)]
    assert [problem.file for problem in found.problems if " all," in problem.reason] == ["1", "2"]


def test_two_editions_divided_differently():
    whole = A + B + C
    two = {f"two{n}": (whole[n * 9_000 :][:9_000], volume(f"Vol. {n + 1} of 2")) for n in range(2)}
    three = {f"three{n}": (whole[n * 6_000 :][:6_000], volume(f"Vol. {n + 1} of 3")) for n in range(3)}
    assert files_of(find(two | three)) in ([tuple(two)], [tuple(three)])


def test_a_volume_number_that_comes_twice_is_reported():
    found = find({"a": (A, volume("Vol. 1")), "b": (B, volume("Vol. 1"))})
    assert (len(found.works), len(found.problems)) == (2, 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Emma, Volume 2 (of 3)", Volume("Emma", 2, 3)),
        ("Emma — Vol. II.", Volume("Emma", 2, None)),
        ("Emma (Volume the Second)", Volume("Emma", 2, None)),
        ("Emma, Vol. 2 of 3: A Novel", Volume("Emma: A Novel", 2, 3)),
        ("Der Nachsommer. Zweiter Band", Volume("Der Nachsommer", 2, None)),
        ("Les misérables Tome I", Volume("Les misérables", 1, None)),
        ("emma-vol-02", Volume("emma", 2, None)),
        ("The Speckled Band", None),
        ("Her Husband 2", None),
        ("Bandi", None),
    ],
)
def test_volume_markers(text, expected):
    assert split_volume(text) == expected


@settings(derandomize=True, database=None)
@given(st.text("abc ,"), st.sampled_from(["Vol. ", "vol", "Band ", "Tome "]), st.integers(1, 200))
def test_any_title_keeps_its_volume_number(title, word, number):
    assert split_volume(f"{title} {word}{number}") == Volume(title.rstrip(" ,"), number, None)
