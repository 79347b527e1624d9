"""`tellshow ui`, with the real UI in a browser and the real daemon."""

import os
import re
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import suppress
from functools import partial

import pytest
from playwright.sync_api import expect

from tellshow_assets.commands.cli import main
from tellshow_assets.results import connect
from tellshow_assets_tests import studies
from tellshow_assets_tests.browser import chromium
from tellshow_assets_tests.defs.dagster_view import RESULTS, out_of_date
from tellshow_assets_tests.fake_server import retell
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import STORIES, edit, query, started

MILLISECONDS = 240_000  # only to end a test that would hang
expect.set_options(timeout=MILLISECONDS)
wait_until = partial(studies.wait_until, pause=1)  # asking more often would keep a core from the run


class Ui:
    def __init__(self, page, process):
        self.page, self.process = page, process
        self.graph = next(line for line in process.stdout if line.startswith("Open ")).split()[1]

    def go(self, path):
        self.page.goto(self.graph.replace("/asset-groups", path))

    def ask(self, question):
        address = self.graph.replace("asset-groups", "graphql")
        return self.page.request.post(address, data={"query": question}).json()["data"]

    def runs(self):
        return self.ask("{ runsOrError { ... on Runs { results { runId status } } } }")["runsOrError"]["results"]

    def unsynced(self):
        nodes = self.ask("{ assetNodes { assetKey { path } staleStatus } }")["assetNodes"]
        return {node["assetKey"]["path"][-1] for node in nodes if node["staleStatus"] != "FRESH"}

    def launch(self, button, until=("SUCCESS", "FAILURE")):
        """The run that a click starts."""
        before = len(self.runs())
        button.click()
        wait_until(lambda: len(self.runs()) > before)
        self.page.goto("about:blank")  # a page that follows a run would take a core from it
        wait_until(lambda: self.runs()[0]["status"] in until)
        return self.runs()[0]

    def switches(self, sensor, wanted):
        """Whether a click has done it. One that comes while Dagster reloads the study is lost."""
        sensors = "... on RepositoryConnection { nodes { sensors { name sensorState { status } } } }"
        self.go("/automation")
        self.page.locator("[data-index]", has_text=sensor).locator("label").nth(1).click()  # loads after the box
        with suppress(AssertionError):
            done = f"'{sensor}', 'sensorState': {{'status': '{wanted}'"
            wait_until(lambda: done in str(self.ask(f"{{ repositoriesOrError {{ {sensors} }} }}")), seconds=10)
            return True
        return False

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def offered_as_unsynced(self):
        self.go("/asset-groups")
        self.button("Materialize all").locator("xpath=following::button[1]").click()
        self.page.get_by_text("Materialize unsynced").click()
        return self.button(re.compile(r"Materialize \d+ assets"))

    def expect_plain_ending(self, run, message):
        self.go(f"/runs/{run['runId']}")
        expect(self.page.get_by_text(message).last).to_be_visible()
        expect(self.page.get_by_text("Stack Trace")).to_have_count(0)


@pytest.fixture
def ui(study_copy):
    refresh(study_copy)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        assert main(["ui", str(study_copy), "--port", str(port)]) == 1  # it is taken
    with (
        started("ui", study_copy, "--port", port, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(MILLISECONDS)
        yield Ui(page, process)


def test_marks_selections_checks_and_the_report(ui, study_copy):
    page = ui.page
    ui.go("/asset-groups")
    for name in ("study", "topics", "evidence", "report"):
        box = page.locator("svg").get_by_text(name, exact=True).first.bounding_box()
        assert box["height"] >= 12 and 100 < box["y"] < 780, name
    wait_until(lambda: not ui.unsynced())

    edit(study_copy / "study.toml", "k = [3]", "k = [4]")
    wait_until(lambda: ui.unsynced() - RESULTS == out_of_date(study_copy) != set())
    page.reload()
    page.get_by_text("Unsynced (1)").hover()
    expect(page.get_by_text("topics.k").first).to_be_visible()
    themes = query(study_copy, "FROM themes")
    ui.go("/assets/published")
    ui.expect_plain_ending(ui.launch(ui.button("Materialize")), "published needs topics_")
    assert ui.unsynced() - RESULTS == out_of_date(study_copy) > {"topics_lda", "scores", "forms"}
    ui.go("/assets/topics_lda")
    assert ui.launch(ui.button("Materialize"))["status"] == "SUCCESS"
    assert query(study_copy, "FROM themes") == themes

    shutil.copy(STORIES[3], study_copy / "books")
    (study_copy / "books" / "broken.epub").write_text("not a zip")
    wait_until(lambda: "books" in ui.unsynced())
    marked = ui.unsynced()
    ui.go("/assets/books?view=checks")
    assert ui.launch(ui.button("Execute all"))["status"] == "SUCCESS"
    assert ui.unsynced() == marked
    expect(offer := ui.offered_as_unsynced()).to_have_text(f"Materialize {len(marked)} assets")
    assert ui.launch(offer)["status"] == "SUCCESS"
    assert ui.unsynced() == out_of_date(study_copy) == set()
    assert (len(query(study_copy, "FROM themes")), len(query(study_copy, "FROM books"))) == (4, 4)

    ui.go("/assets/report?view=checks")
    expect(page.get_by_role("cell", name="broken.epub", exact=True)).to_be_visible()
    ui.go("/assets/report")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="http://127.0.0.1").click()
    expect(opened.value.get_by_role("heading", name="Themes in 4 books")).to_be_visible()


def test_mistakes_the_sensor_and_stopping(ui, study_copy, study_server):
    page, settings = ui.page, study_copy / "study.toml"
    ui.go("/asset-groups")
    edit(settings, "k = ", "kk = ")
    expect(page.get_by_text("is not a setting here").first).to_be_visible()
    edit(settings, "kk = ", "k = ")
    expect(ui.button("Materialize all")).to_be_visible()

    for wanted in ("RUNNING", "STOPPED"):
        wait_until(partial(ui.switches, "changed_files", wanted))
    page.goto("about:blank")
    with connect(study_copy) as reader:
        (study_copy / "books" / STORIES[0].name).unlink()
        edit(settings, "[topics]", '[refresh]\nwatch = true\n[retell]\nprompts = ["describe"]\n[topics]')
        wait_until(lambda: query(study_copy, "SELECT DISTINCT prompt FROM retellings") == [("describe",)])
        assert reader.sql("SELECT min(file) FROM books").fetchall() == [(STORIES[0].name,)]

    released, asked = threading.Event(), len(study_server.requests)
    study_server.reply = lambda request: released.wait() and retell(request)
    try:
        edit(settings, '"describe"', '"paraphrase"')
        wait_until(lambda: len(study_server.requests) > asked)
        ui.go(f"/runs/{ui.runs()[0]['runId']}")
        ui.button("Terminate").click()
        ui.button("Terminate 1 run").click()
        wait_until(lambda: ui.runs()[0]["status"] == "CANCELED")
        ui.expect_plain_ending(ui.runs()[0], "Stopped. The next run goes on from here.")

        asked = len(study_server.requests)
        ui.launch(ui.offered_as_unsynced(), until=["STARTED"])
        wait_until(lambda: len(study_server.requests) > asked)
        os.killpg(ui.process.pid, signal.SIGINT)
        said = ui.process.stdout.read()
    finally:
        released.set()
    assert (ui.process.wait(), "Traceback" in said) == (0, False)
    assert said.splitlines()[-1].startswith("Stopped.") and len(said.splitlines()) < 12
