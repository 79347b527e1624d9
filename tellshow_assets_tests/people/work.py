"""A small study in which people have named topics, coded passages, rated words and spent money."""

import csv
import os
import re
import shutil
import signal
import subprocess
from itertools import count

from tellshow_assets.core import record
from tellshow_assets.lm.answers import SPENDING
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import STORIES, make_study, query

SETTINGS = """
corpus.passage_words = 150
topics = { methods = ["retell"], k = [4], seeds = 1, iterations = 30 }
vocabulary.names = "keep"
validation = { min_class = 2, resamples = 100, ratings = ["questionnaire"] }
concept = [{ name = "danger", annotate = 12, keywords = ["water"], widen = [], topics = [1, 2] }]
question = [{ name = "by kind", topics = [2], by = ["kind"] }]"""
PRICES = "input_price = 1\noutput_price = 1\nspending_cap = 5"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def start_study(folder, server, run=lambda folder: refresh(folder, report=False)):
    make_study(folder, server, books=4, settings=SETTINGS, lm=PRICES)
    write_rows(
        folder / "metadata.csv", [{"file": story.name, "kind": "ab"[n % 2]} for n, story in enumerate(STORIES[:4])]
    )
    run(folder)
    write_rows(folder / "topic_labels.csv", [{"topic": n, "label": f"Name {n}"} for n in (1, 2, 3)])
    drawn = rows_of(folder / "results" / "sheets" / "annotate_danger.csv")
    for name in ("one", "two"):  # without the texts, so that only the record has them
        codes = [{"passage_id": row["passage_id"], "danger": ["yes", "no"][n % 2]} for n, row in enumerate(drawn)]
        write_rows(folder / "annotations" / f"model-labelled {name}.csv", codes)
    asked = rows_of(folder / "results" / "sheets" / "questionnaire_danger.csv")
    write_rows(folder / "annotations" / "ratings.csv", [row | {"rating": "yes", "annotator": "Test"} for row in asked])
    run(folder)
    return folder


def update(folder):
    refresh(folder, report=False)


def killed_run(folder, writes):
    """In the middle of that line of the record."""
    written = count(1)

    def write(file, line, write=record._write):
        if next(written) == writes:
            file.write(line[: len(line) // 2])
            os.kill(os.getpid(), signal.SIGKILL)
        write(file, line)

    record._write = write
    update(folder)


def tidy_up(folder):
    for name in (".tellshow", "results"):
        shutil.rmtree(folder / name, ignore_errors=True)


def spent(folder):
    """Tokens read."""
    with record.Record(folder / "record") as opened:
        return sum(each["read"] for each in opened.all(SPENDING).values())


def reasons(folder):
    return " ".join(reason for (reason,) in query(folder, "SELECT reason FROM rejected"))


def new_edition(path):
    """With curly apostrophes and quotes, and other dashes and spellings."""
    text = path.read_text("utf-8").replace("'", "’").replace(", and ", " — and ")
    path.write_text(re.sub(r"\bwas\b", "WAS", text).replace("ou", "o", 9), "utf-8")


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def commit(folder):
    git(folder, "add", "--all", "--", ".", ":!results")
    git(folder, "commit", "--allow-empty", "--message", "Work")
