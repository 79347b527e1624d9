"""Whole runs against the loopback server, through the command line."""

import csv
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core import approval
from tellshow_assets_tests.fake_server import FakeServer, completion, failure, retell, user_message
from tellshow_assets_tests.studies import make_study, query, run

KEY = "sk-test-0123456789abcdef"
IN_FLIGHT = 4
UNTIL = ("--until", "retellings")


def small(sample):
    return f'[corpus]\npassage_words = 60\nsample = {sample}\n[topics]\nmethods = ["retell"]\nk = [2]\n'


class Faulty:
    """Each passage meets one fault. After `hang_at` passages, the server goes quiet until it is released."""

    KINDS = ("throttled", "failing", "stalling", "filtered", "declining", "reasoning", "fine", "fine")

    def __init__(self, hang_at):
        self.kinds, self.tries, self.answered = {}, Counter(), Counter()
        self.hang_at, self.hanging, self.released = hang_at, threading.Event(), threading.Event()
        self.lock = threading.Lock()

    def __call__(self, request):
        text = user_message(request)
        with self.lock:
            kind = self.kinds.setdefault(text, self.KINDS[len(self.kinds) % len(self.KINDS)])
            self.tries[text] += 1
            is_first, must_hang = self.tries[text] == 1, len(self.kinds) > self.hang_at
        if is_first and kind == "throttled":
            return failure(429, "Slow down.", headers={"Retry-After": 0.05})
        if is_first and kind == "failing":
            return failure(500, "Oops.")
        if is_first and kind == "stalling":
            threading.Event().wait(3)
            return failure(504, "Too late.")
        with self.lock:
            self.answered[text] += 1
        if must_hang:
            self.hanging.set()
            self.released.wait(60)
        return {
            "filtered": failure(400, f"The content filter stopped the holder of {KEY}.", "content_filter"),
            "declining": completion("I'm sorry, but I can't assist with that."),
            "reasoning": completion("<think>The user wants a summary.</think>Someone longs for home."),
        }.get(kind) or retell(request)


@pytest.mark.slow
def test_a_killed_run_on_a_faulty_server_ends_with_one_row_a_passage(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("TEST_KEY", KEY)
    faulty = Faulty(hang_at=24)
    with FakeServer(faulty) as server:
        lm = f'api_key_env = "TEST_KEY"\nconcurrency = {IN_FLIGHT}\ntimeout = 1.5'
        study = make_study(tmp_path / "study", server, settings=small(40), lm=lm)
        with subprocess.Popen([sys.executable, "-m", "tellshow_assets", "run", study, *UNTIL]) as process:
            has_hung = faulty.hanging.wait(120)
            process.send_signal(signal.SIGKILL)
        faulty.released.set()
        assert has_hung
        assert run(study, *UNTIL) == 0
    assert query(study, "SELECT count(*), count(DISTINCT passage_id) FROM retellings") == [(40, 40)]
    assert dict(query(study, "SELECT status, count(*) FROM retellings GROUP BY ALL")) == {"ok": 30, "refused": 10}
    assert query(study, "SELECT sum(refused), count(*) FROM book_retellings") == [(10, 3)]
    assert not query(study, "FROM retellings WHERE text LIKE '%user wants%'")
    assert faulty.answered.total() <= 40 + IN_FLIGHT

    assert server.keys == {f"Bearer {KEY}"}
    assert query(study, "SELECT count(*) FROM retellings WHERE note LIKE '%holder of [key]%'") == [(5,)]
    assert KEY not in "".join(capfd.readouterr())
    assert not [path for path in study.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_failures_fail_a_check_and_only_they_are_asked_again(tmp_path, capsys):
    with FakeServer(lambda request: failure(500, "Oops.") if request["seed"] % 2 else retell(request)) as server:
        study = make_study(tmp_path, server, settings=small(12) + '[retell]\nprompts = ["theme"]', lm="retries = 0")
        assert run(study, *UNTIL) == 1
        failed = sum(request["seed"] % 2 for request in server.requests)
        assert f"The server failed {failed} of 12 passages" in capsys.readouterr().err
        server.reply = retell
        assert run(study, *UNTIL) == 0
    assert len(server.requests) == 12 + failed
    assert {request["messages"][-1]["role"] for request in server.requests} == {"user"}  # no start for a server
    assert main(["plan", str(study)]) == 0
    assert ["fake", "theme", "12", "0"] in [line.split()[:4] for line in capsys.readouterr().out.splitlines()]


def test_nothing_is_sent_to_a_remote_address_before_it_is_approved(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(approval, "is_loopback", lambda _: False)  # so that our own server counts as remote
    with FakeServer() as server:
        study = make_study(tmp_path / "study", server, settings=small(12), lm="input_price = 1\noutput_price = 2")
        origin = server.base_url.removesuffix("/v1")
        assert main(["plan", str(study)]) == 0
        plan = capsys.readouterr().out
        assert "would send it 12 passages" in plan
        assert f"tellshow approve {origin}" in plan
        assert run(study, *UNTIL) == 1
        assert f"tellshow approve {origin}" in capsys.readouterr().err
        assert not server.requests
        assert main(["approve", server.base_url]) == 0
        assert run(study, *UNTIL) == 0
    assert main(["approve", origin, "--revoke"]) == 0
    assert not approval.approved()


def test_plan_names_a_remote_model_that_retells_nothing(tmp_path, monkeypatch, capsys):
    with FakeServer() as server:
        judge = f'[validation.judge]\nbackend = "openai"\nmodel = "judge"\nbase_url = "{server.base_url}"'
        study = make_study(tmp_path, server, books=1, settings=f'[topics]\nmethods = ["topicgpt"]\n{judge}')
        assert main(["plan", str(study)]) == 0
        assert "No text would leave this machine." in capsys.readouterr().out
        monkeypatch.setattr(approval, "is_loopback", lambda _: False)
        assert main(["plan", str(study)]) == 0
    plan = capsys.readouterr().out
    assert f"fake runs at http://127.0.0.1:{server.server_port}" in plan
    assert "No text would leave" not in plan
    assert "The judge runs at" in plan
    assert not server.requests


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("http://localhost:11434/v1", True),
        ("http://[::1]:8000", True),
        ("127.0.0.1:6379", True),
        ("http://localhost.example/v1", False),
        ("https://127.0.0.1.example", False),
    ],
)
def test_loopback_is_told_from_other_hosts(address, expected):
    assert approval.is_loopback(address) == expected


@pytest.mark.parametrize("address", ["models.example", "https://me:secret@models.example", "a:1 b:2"])
def test_approve_refuses_what_no_study_could_name(address):
    assert main(["approve", address]) == 1
    assert not approval.approved()


def test_passages_are_exported_and_their_retellings_imported(tmp_path):
    study = make_study(tmp_path, settings=small(12) + '[lm.mine]\nbackend = "import"\nfile = "mine.csv"')
    assert run(study, "--until", "passages") == 0
    assert main(["export", str(study), "--table", "sample_texts"]) == 0
    with (study / "results/export/sample_texts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["passage_id"], row["text"], "Someone longs for home.") for row in csv.DictReader(file)]
    with (study / "mine.csv").open("w", encoding="utf-8", newline="") as file:
        extra = [rows[1], (rows[2][0], "", "Another."), ("p0", "", "Unknown.")]
        csv.writer(file, delimiter=";").writerows([("Passage ID", "text", "Retelling"), *rows[1:], *extra])
    assert run(study, *UNTIL) == 0
    found = query(study, "SELECT status, text, count(*) FROM retellings GROUP BY ALL ORDER BY ALL")
    assert found == [("missing", "", 2), ("ok", "Someone longs for home.", 10)]
    assert query(study, "SELECT line > 0, count(*) FROM rejected WHERE file = 'mine.csv' GROUP BY ALL") == [(True, 3)]
