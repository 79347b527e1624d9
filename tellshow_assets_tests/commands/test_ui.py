"""`tellshow ui`, with the real UI in a browser and the real daemon."""

import shutil
import socket
import subprocess

import pytest
from playwright.sync_api import expect

from tellshow_assets.commands.cli import main
from tellshow_assets.core.folders import RESULTS
from tellshow_assets.results import connect
from tellshow_assets_tests.browser import chromium
from tellshow_assets_tests.studies import STORIES, edit, query, run, started, wait_until

MILLISECONDS = 240_000  # only to end a test that would hang


@pytest.fixture
def page():
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.set_default_timeout(MILLISECONDS)
        yield page


def test_a_click_materializes_all_and_the_sensor_follows_the_study(study_copy, page):
    assert run(study_copy, "--until", "passages") == 0
    (study_copy / RESULTS).unlink()
    (study_copy / ".tellshow" / "working.duckdb").unlink()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        assert main(["ui", str(study_copy), "--port", str(port)]) == 1  # it is taken
    with started("ui", study_copy, "--port", port, stdout=subprocess.PIPE) as ui:
        address = next(line for line in ui.stdout if line.startswith("Open ")).split()[1]
        page.goto(address)
        page.get_by_role("button", name="Materialize all").click()
        wait_until((study_copy / RESULTS).exists)
        assert query(study_copy, "SELECT DISTINCT status FROM freshness") == [("current",)]
        page.goto(f"http://127.0.0.1:{port}/runs")
        # The other is the command line's.
        expect(page.get_by_text("Success", exact=True)).to_have_count(2, timeout=MILLISECONDS)
        page.close()

        with connect(study_copy) as reader:
            (study_copy / "books" / STORIES[0].name).unlink()
            shutil.copy(STORIES[3], study_copy / "books")
            added = '[refresh]\nwatch = true\n[retell]\nprompts = ["describe"]\n[topics]'
            edit(study_copy / "study.toml", "[topics]", added)
            wait_until(lambda: query(study_copy, "SELECT DISTINCT prompt FROM retellings") != [("summarize",)])
            assert reader.sql("SELECT min(file) FROM books").fetchall() == [(STORIES[0].name,)]
        assert query(study_copy, "SELECT file FROM books ORDER BY 1") == [(story.name,) for story in STORIES[1:4]]
        assert query(study_copy, "SELECT DISTINCT prompt FROM retellings") == [("describe",)]
        assert query(study_copy, "SELECT DISTINCT status FROM freshness") == [("current",)]
        ui.terminate()
        assert ui.wait() == 0
