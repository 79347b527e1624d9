"""What people do to a study, in random order. For a wider search, set TELLSHOW_EXAMPLES."""

import os
import random
import shutil
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core.record import Record
from tellshow_assets.lm.answers import SPENDING
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.publishing import publish
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.topics.lineage import OUTLINES
from tellshow_assets_tests.fake_server import user_message
from tellshow_assets_tests.faults.runs import in_child, no_report, quickly
from tellshow_assets_tests.people.work import killed_run, new_edition, reasons, spent, tidy_up, update, write_rows
from tellshow_assets_tests.studies import STORIES, edit, query

IN_FLIGHT = 16  # answers that a kill may lose
THEMES = "SELECT topic, label, words FROM themes"


@dataclass
class Copy:
    """A folder, and what has been done in it."""

    folder: Path
    asked: set = field(default_factory=set)
    names: dict = field(default_factory=dict)  # the words of the topic that each was given to
    codes: dict = field(default_factory=dict)  # by code: the passage's id and text
    may_repeat: int = 0


def own_files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    paths = (path for path in paths if path.parent.name != OUTLINES)  # those of earlier fits are pruned
    return {
        path: path.read_bytes() for path in paths if path.relative_to(folder).parts[0] not in (".tellshow", "results")
    }


class Scholar:
    def __init__(self, folder, server, chance):
        self.copy, self.others, self.server, self.chance, self.number = Copy(folder), [], server, chance, count()
        self.copy.names = {label: words for _, label, words in query(folder, THEMES) if label.startswith("Name")}

    @property
    def folder(self):
        return self.copy.folder

    def tellshow(self, work):
        """No file changes, the record only grows, and nothing is asked twice."""
        files, before = own_files(self.folder), spent(self.folder)
        self.server.requests.clear()
        with quickly():
            work()
        assert files.items() <= own_files(self.folder).items()
        asked = Counter(map(user_message, self.server.requests))
        repeated = sum(times - (message not in self.copy.asked) for message, times in asked.items())
        self.copy.may_repeat -= repeated
        self.copy.asked |= set(asked)
        assert self.copy.may_repeat >= 0
        return spent(self.folder) - before, sum(len(message) // 4 for message in asked.elements())

    def run(self):
        recorded, billed = self.tellshow(lambda: update(self.folder))
        assert recorded == billed
        reported, labels = reasons(self.folder), dict(query(self.folder, "SELECT label, words FROM topics"))
        for name, words in self.copy.names.items():
            if name in labels:
                assert len(set(words.split(", ")) & set(labels[name].split(", "))) >= 2, name
            else:
                assert f"{name!r} is detached" in reported or "already" in reported, name
        coded = dict(query(self.folder, "SELECT code, text FROM item_values JOIN passages USING (passage_id)"))
        for code, (passage_id, text) in self.copy.codes.items():
            if code in coded:
                old, new = set(text.lower().split()), set(coded[code].lower().split())
                assert len(old & new) > 0.4 * min(len(old), len(new)), code
            else:
                assert passage_id in reported and " ".join(text.split()[:4]) in reported, code

    def a_book(self):
        return self.chance.choice(sorted((self.folder / "books").iterdir()))

    def name(self):
        self.get_results()
        topic, _, words = self.chance.choice(query(self.folder, THEMES))
        name = f"Theme {next(self.number)}"
        write_rows(self.folder / "topic_labels.csv", [{"topic": topic, "label": name}])
        self.copy.names = {name: words}

    def code(self):
        self.get_results()
        passage_id, text = self.chance.choice(query(self.folder, "SELECT passage_id, text FROM passages ORDER BY 1"))
        code = f"code {next(self.number)}"
        write_rows(self.folder / "annotations" / f"{code}.csv", [{"passage_id": passage_id, code: "yes", "text": text}])
        self.copy.codes[code] = passage_id, text

    def get_results(self):
        if not (self.folder / "results").exists():
            self.run()

    def add_book(self):
        story = self.chance.choice(STORIES[4:8])
        shutil.copy(story, self.folder / "books" / f"{next(self.number)} {story.name}")

    def replace_book(self):
        if self.chance.random() < 0.7:
            new_edition(self.a_book())
        else:
            shutil.copy(self.chance.choice(STORIES[8:]), self.a_book())

    def rename(self):
        self.a_book().rename(self.folder / "books" / f"renamed {next(self.number)}.txt")
        [lm] = load_study(self.folder).settings.lm
        edit(self.folder / "study.toml", f"[lm.{lm}]", f"[lm.model{next(self.number)}]")
        self.copy.folder = self.folder.rename(self.folder.with_name(f"study {next(self.number)}"))

    def change_length(self):
        now = load_study(self.folder).settings.corpus.passage_words
        edit(
            self.folder / "study.toml",
            f"passage_words = {now}",
            f"passage_words = {self.chance.choice([100, 150, 200])}",
        )

    def run_in_part(self):
        study = load_study(self.folder)
        self.get_results()
        graph, before = study_graph(study), query(self.folder, THEMES)

        def work():
            with no_report(), Run(study, graph, graph.with_ancestors([self.chance.choice(graph.built[:9])])) as run:
                run.refresh_all()
                publish(run)

        self.tellshow(work)
        assert query(self.folder, THEMES) == before

    def export(self):
        self.get_results()
        self.tellshow(lambda: main(["export", str(self.folder), "--to", str(self.folder)]))

    def delete_derived(self):
        self.run()
        before = query(self.folder, THEMES)
        tidy_up(self.folder)
        self.run()
        assert (query(self.folder, THEMES), self.server.requests) == (before, [])

    def clone(self):
        target = self.folder.with_name(f"clone {next(self.number)}")
        shutil.copytree(self.folder, target, ignore=shutil.ignore_patterns(".tellshow", "results"))
        self.others.append(self.copy)
        was = self.copy
        self.copy = Copy(target, set(was.asked), dict(was.names), dict(was.codes), was.may_repeat)

    def merge(self):
        if not self.others:
            self.clone()
        self.copy, other = self.others.pop(), self.copy
        self.add_book()
        self.run()
        self.tellshow(lambda: main(["merge", str(self.folder), "--from", str(other.folder)]))
        self.copy.asked |= other.asked
        self.copy.codes |= other.codes
        self.copy.may_repeat += other.may_repeat
        self.copy.names = other.names | self.copy.names

    def kill(self):
        self.add_book()
        self.tellshow(lambda: in_child(killed_run, self.folder, self.chance.randint(1, 60)))
        self.copy.may_repeat += IN_FLIGHT
        # Reading brings over a payment that only the backup got, which would pass for one of the next run's.
        with Record(self.folder / "record", self.folder / ".tellshow" / "record") as record:
            record.all(SPENDING)


HABITS = ["name", "code", "add_book", "replace_book", "rename", "change_length", "run_in_part", "export"]
HABITS += ["delete_derived", "clone", "merge", "kill", "code", "replace_book"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("TELLSHOW_EXAMPLES", 2))))
def test_nothing_is_lost_moved_or_paid_for_twice(study, server, seed):
    chance = random.Random(seed)
    scholar = Scholar(study, server, chance)
    for habit in chance.sample(HABITS, len(HABITS)):
        getattr(scholar, habit)()
    scholar.run()
