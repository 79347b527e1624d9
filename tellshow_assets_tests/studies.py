"""Small studies for tests, made of the sample stories."""

import shutil

from tellshow_assets.cli import main
from tellshow_assets.folders import SAMPLE
from tellshow_assets.results import connect

STORIES = sorted((SAMPLE / "books").glob("*.txt"))
QUICK = '[topics]\nmethods = ["retell", "lda"]\nk = [3]\niterations = 30\n'


def make_study(folder, server=None, *, books=3, settings=QUICK, lm=""):
    """`lm` has further lines for the server's section."""
    (folder / "books").mkdir(parents=True, exist_ok=True)
    for story in STORIES[:books]:
        shutil.copy(story, folder / "books")
    section = f'[lm.fake]\nbackend = "openai"\nmodel = "fake"\nbase_url = "{server.base_url}"\n{lm}\n' if server else ""
    (folder / "study.toml").write_text(f"{settings}\n{section}", encoding="utf-8")
    return folder


def run(folder, *options):
    """The command's exit status."""
    return main(["run", str(folder), *options])


def query(folder, sql):
    with connect(folder) as db:
        return db.sql(sql).fetchall()
