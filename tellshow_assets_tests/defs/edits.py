"""What people do to a study's files, at random."""

import json
import re
import shutil

from tellshow_assets_tests.studies import STORIES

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
    ("report", "book_text"): [True, False],
    ("validation", "min_agreement"): [0.1, 0.667],
    ("validation", "rated_passages"): [5, 50],
    ("topics", "iterations"): [20, 30],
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


def name_topic(folder, chance):
    (folder / "topic_labels.csv").write_text(f"topic,label\n{chance.randint(1, 3)},{chance.choice(['Loss', 'Love'])}\n")


def touch_files(folder, chance):
    for path in [folder / "study.toml", *folder.glob("[bla]*s/*")]:
        path.touch()


def lose_derived_file(folder, chance):
    (folder / chance.choice([".tellshow/working.duckdb", "results/report/index.html"])).unlink(missing_ok=True)


def change_setting(folder, chance):
    (section, name), path = chance.choice(list(SETTINGS)), folder / "study.toml"
    others = re.sub(rf"(?m)^ *{section}\.{name} = .*\n", "", path.read_text("utf-8"))
    path.write_text(f"{section}.{name} = {json.dumps(chance.choice(SETTINGS[section, name]))}\n{others}", "utf-8")


EDITS = [add_book, remove_book, rename_book, copy_book, edit_book, write_metadata, recode_themes]
EDITS += [
    edit_table,
    edit_table,
    hide_or_restore_table,
    name_topic,
    touch_files,
    lose_derived_file,
    *[change_setting] * 8,
]
