"""After any edits, a run gives what a run from scratch gives. For a wider search, set TELLSHOW_EXAMPLES."""

import json
import os
import random
import re
import shutil
import sqlite3
from contextlib import closing

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import pin
from tellshow_assets.pipeline.settings import Settings
from tellshow_assets.topics.embedding import Embedder
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import STORIES, snapshot

# The values to try, by section and name.
SETTINGS = {
    ("corpus", "passage_words"): [120, 150],
    ("topics", "k"): [[3], [4], [3, 4]],
    ("topics", "seeds"): [1, 2],
    ("topics", "methods"): [["retell"], ["lda", "retell"], ["showtell", "lda"], ["retell", "lda", "showtell"]],
    ("validation", "min_class"): [2, 3],
    ("corpus", "sample"): [20, 40, "all", "paper"],
    ("topics", "place_only"): [[], ["nine*"]],
    ("retell", "prompts"): [["describe"], ["summarize", "theme"], ["summarize"]],
    ("vocabulary", "stop_words"): [[], ["water", "night"]],
    ("vocabulary", "names"): ["keep", "book"],
    ("lda", "lemmas"): [True, False],
    ("lda", "chunk_words"): [300, 500],
    ("report", "title"): ["One", "Two"],
}


def a_book(folder, chance):
    return chance.choice(sorted((folder / "books").iterdir()))


def add_book(folder, chance):
    shutil.copy(chance.choice(STORIES[:7]), folder / "books")


def remove_book(folder, chance):
    a_book(folder, chance).unlink()


def rename_book(folder, chance):
    a_book(folder, chance).rename(folder / "books" / f"{chance.choice('az')} book.txt")


def copy_book(folder, chance):
    (folder / "books" / f"{chance.choice('az')} copy.txt").write_bytes(a_book(folder, chance).read_bytes())


def change_lines(path, chance):
    """Drop some, and let others trade their ends."""
    header, *lines = path.read_text("utf-8").splitlines()
    lines = [line for line in lines if chance.random() < 0.85]
    for _ in range(len(lines) // 4):
        (one, other) = chance.randrange(len(lines)), chance.randrange(len(lines))
        (start, comma, end), (other_start, _, other_end) = lines[one].rpartition(","), lines[other].rpartition(",")
        lines[one], lines[other] = start + comma + other_end, other_start + comma + end
    path.write_text("\n".join([header, *lines, ""]), "utf-8")


def edit_book(folder, chance):
    change_lines(a_book(folder, chance), chance)


def edit_table(folder, chance):
    change_lines(chance.choice(sorted(folder.glob("[la]*s/*.csv"))), chance)


def hide_or_restore_table(folder, chance):
    path = chance.choice(sorted(folder.glob("[la]*s/*.csv*")))
    path.rename(path.with_suffix("") if path.suffix == ".tmp" else f"{path}.tmp")


def write_metadata(folder, chance):
    rows = [f"{story.stem},{chance.randrange(1800, 1900)},{chance.choice('fm')}\n" for story in STORIES[:6]]
    (folder / "metadata.csv").write_text("".join(["file,year,gender\n", *rows]))


def recode_themes(folder, chance):
    (folder / "themes.csv").write_text(f"tag,theme\nlove,{chance.choice('ab')}\ndeath,b\nfamily,c\n")


def change_setting(folder, chance):
    (section, name), path = chance.choice(list(SETTINGS)), folder / "study.toml"
    others = re.sub(rf"(?m)^ *{section}\.{name} = .*\n", "", path.read_text("utf-8"))
    path.write_text(f"{section}.{name} = {json.dumps(chance.choice(SETTINGS[section, name]))}\n{others}", "utf-8")


EDITS = [add_book, remove_book, rename_book, copy_book, edit_book, write_metadata, recode_themes]
EDITS += [edit_table, edit_table, hide_or_restore_table, *[change_setting] * 5]


def outcome(folder):
    """The tables, or the message of a study that can't be run."""
    try:
        refresh(folder, report=False)
    except StudyError as error:
        return {"message": str(error).replace(str(folder), "")}
    return snapshot(folder)


def from_scratch(folder, target):
    """The user's files, and only the history: how topics were numbered, and which rating sheets were drawn."""
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns(".tellshow", "results"))
    history = "SELECT kind, key FROM entries WHERE kind LIKE 'model %' OR kind = 'key'"
    with (
        closing(sqlite3.connect(folder / ".tellshow" / "cache.sqlite")) as db,
        closing(Cache(folder / ".tellshow" / "cache.sqlite")) as old,
        closing(Cache(target / ".tellshow" / "cache.sqlite")) as new,
    ):
        for kind, key in db.execute(history).fetchall():
            new.put(kind, key, old.get(kind, key))
    return target


@settings(
    max_examples=int(os.environ.get("TELLSHOW_EXAMPLES", 2)),
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
)
@given(seed=st.integers(0, 10**6))
def test_an_edited_study_equals_one_from_scratch(whole_study, tmp_path_factory, seed):
    folder, chance = shutil.copytree(whole_study, tmp_path_factory.mktemp("edited") / "study"), random.Random(seed)
    for count in (chance.randint(2, 5), chance.randint(1, 2)):  # few at the end, so that much is left unbuilt
        for change in chance.choices(EDITS, k=count):
            change(folder, chance)
        afresh = from_scratch(folder, tmp_path_factory.mktemp("afresh") / "study")
        edited = outcome(folder)
    expected = outcome(afresh)
    assert edited.keys() == expected.keys()
    assert {name: rows for name, rows in edited.items() if rows != expected[name]} == {}


def test_an_embedding_does_not_vary_with_the_texts_beside_it(tmp_path):
    with closing(Cache(tmp_path / "cache.sqlite")) as cache:
        embedder = Embedder(pin(LanguageModel(model=Settings().showtell.model), tmp_path, cache))
    texts = [line for line in STORIES[0].read_text("utf-8").splitlines() if line]
    assert np.array_equal(embedder.compute(texts), [embedder.compute([text])[0] for text in texts])
