"""A download or conversion that is cut short is never taken for a whole model."""

import os
import shutil
import signal
import sys

import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import RESULTS
from tellshow_assets.topics import pipelines
from tellshow_assets_tests.faults.hub import Hub
from tellshow_assets_tests.faults.runs import in_child
from tellshow_assets_tests.lm.tiny import make_checkpoint
from tellshow_assets_tests.studies import make_study, run, snapshot

SETTINGS = """
corpus.sample = 3
retell.max_failures = 1
lm.tiny = {model = "test/tiny", max_tokens = 4}
"""


def retell(folder, address, killed_converting=False):
    """With the models kept beside the study."""
    assert "huggingface_hub.constants" not in sys.modules  # which reads these
    os.environ.pop("HF_TOKEN", None)
    os.environ.update(HF_ENDPOINT=address, HF_HUB_OFFLINE="0", NO_PROXY="*")
    os.environ.update({name: str(folder.parent / name) for name in ("HF_HOME", "HF_HUB_CACHE", "TELLSHOW_CACHE")})
    (folder.parent / "pid").write_text(str(os.getpid()))
    if killed_converting:
        from tellshow_assets.lm import local

        def half(checkpoint, target):
            (target / "openvino_model.xml").write_text("<net")
            os.kill(os.getpid(), signal.SIGKILL)

        local.convert = half
    return run(folder, "--until", "retellings")


@pytest.mark.slow
def test_a_language_model_cut_short_at_each_step(tmp_path):
    folder, other = (make_study(tmp_path / name / "study", books=1, settings=SETTINGS) for name in ("one", "other"))
    with Hub(make_checkpoint(tmp_path / "tiny")) as hub:
        hub.midway = lambda: os.kill(int((folder.parent / "pid").read_text()), signal.SIGKILL)
        assert in_child(retell, folder, hub.address)[0] == -signal.SIGKILL

        hub.midway = lambda: None
        status, said = in_child(retell, folder, hub.address)
        assert (status, "test/tiny can't be fetched" in said, "Traceback" in said) == (1, True, False), said

        hub.midway = None
        [listing] = folder.parent.rglob("trees")
        shutil.rmtree(listing)  # as another program would have left the folder
        assert in_child(retell, folder, hub.address, True)[0] == -signal.SIGKILL
        assert not (folder / RESULTS).exists()

        hub.requests.clear()
        assert in_child(retell, folder, hub.address)[0] == 0
        assert hub.requests == []
        assert in_child(retell, other, hub.address)[0] == 0
    assert len(snapshot(folder)["retellings"]) == 3
    assert snapshot(folder) == snapshot(other)


def find_pipeline(folder, ending):
    async def download(spec, target):
        (target / "config.cfg").write_text(ending)
        if ending == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if ending == "broken":
            raise ConnectionError("The connection broke.")

    with pytest.MonkeyPatch.context() as patched:
        patched.setenv("TELLSHOW_CACHE", str(folder))
        patched.setattr(pipelines, "_download", download)
        return pipelines.find_pipeline("xx_test_sm", folder)


def test_a_spacy_pipeline_cut_short(tmp_path):
    with pytest.raises(StudyError, match="can't be fetched"):
        find_pipeline(tmp_path, "broken")
    assert not list(tmp_path.rglob("config.cfg"))
    assert in_child(find_pipeline, tmp_path, "killed")[0] == -signal.SIGKILL
    assert (find_pipeline(tmp_path, "whole") / "config.cfg").read_text() == "whole"
