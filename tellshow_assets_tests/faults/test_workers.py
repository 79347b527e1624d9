"""A run that is stopped while worker processes are busy leaves none of them."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tellshow_assets_tests.lm.asking import is_gone
from tellshow_assets_tests.studies import make_study, wait_until

# Three workers read the books: one is done, and two never will be.
COMMAND = """
import os, sys, time, joblib
from pathlib import Path
from tellshow_assets.commands import cli
from tellshow_assets.core import parallel
from tellshow_assets.corpus import shelf

def read(path, encoding):
    Path(sys.argv[1], f"{path.stem}.busy").touch()
    time.sleep(0 if path.stem.startswith("nine") else 600)

joblib.cpu_count = lambda **_: 3
shelf._read, shelf.spread = read, lambda work, jobs, worth_it: parallel.spread(work, jobs, worth_it=True)
sys.exit(cli.main(["run", sys.argv[1], "--until", "passages"]))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("send", "stop"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)], ids=["ctrl_c", "kill"]
)
def test_no_worker_outlives_its_run(tmp_path, send, stop):
    """The run starts in a study that holds a module with the name of one that workers import."""
    script, folder = tmp_path / "command.py", make_study(tmp_path / "study")
    script.write_text(COMMAND)
    (folder / "pickle.py").write_text("open('marker', 'w')")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    options = {"cwd": folder, "env": environment, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, script, folder], **options) as process:
        wait_until(lambda: len(list(folder.glob("*.busy"))) == 3 or process.poll())
        workers = psutil.Process(process.pid).children(recursive=True)
        try:
            send(process.pid, stop)
            wait_until(lambda: all(is_gone(worker.pid) for worker in workers), 60)
        finally:
            for worker in psutil.wait_procs(workers, timeout=0)[1]:
                worker.kill()
        said = process.communicate(timeout=60)[1]
    assert len(workers) >= 3
    assert stop == signal.SIGKILL or said == "tellshow: Stopped. The next run goes on from here.\n"
    assert not (folder / "marker").exists()
