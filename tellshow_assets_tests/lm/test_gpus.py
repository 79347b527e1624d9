"""Cards, workers and locks, with a fake nvidia-smi and a fake vLLM."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm import backends, gpus
from tellshow_assets.lm.engine import NO_SYSTEM_ROLE
from tellshow_assets_tests.lm.asking import ask, is_gone, wait_until

pytestmark = pytest.mark.skipif(os.name == "nt", reason="vLLM does not run on Windows")
FAKES = Path(__file__).with_name("fakes")
VLLM = {"backend": "vllm", "model": "model"}


class Machine:
    def __init__(self, folder):
        self.folder, self.log = folder, folder / "vllm.log"
        self.log.touch()
        (folder / "model").mkdir()
        (folder / "model/generation_config.json").write_text("{}")

    def cards(self, *gigabytes):
        rows = "".join(f"{n}, GPU-{n}abc, NVIDIA Test, {int(size * 1024)}\n" for n, size in enumerate(gigabytes))
        script = self.folder / "nvidia-smi"
        script.write_text(f"#!/bin/sh\nprintf '{rows}'\n")
        script.chmod(0o755)
        return gpus.find_cards()

    def events(self, kind):
        return [event for event in map(json.loads, self.log.read_text().splitlines()) if event["event"] == kind]

    def is_idle(self):
        return all(is_gone(pid) for load in self.events("load") for pid in load["pids"])


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.syspath_prepend(FAKES)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("FAKE_VLLM_LOG", str(machine.log))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return machine


@pytest.mark.parametrize(("visible", "expected"), [("", ""), ("2, 0", "02"), ("GPU-1a", "1")])
def test_only_visible_cards_are_found(machine, monkeypatch, visible, expected):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert "".join(card.index for card in machine.cards(24, 24, 24)) == expected


@pytest.mark.parametrize(("size", "model"), [(80, "7B"), (12, "Phi-3.5"), (6, "1.7B"), (4, "360M")])
def test_the_default_model_fits_the_card(machine, size, model):
    machine.cards(size)
    models, advice = backends.model_for_this_machine()
    assert [model in lm.model for lm in models.values()] == [True]
    assert advice is None


def test_a_card_without_vllm_gets_advice(machine, monkeypatch):
    machine.cards(24)
    monkeypatch.setattr(backends, "find_spec", lambda _: None)
    models, advice = backends.model_for_this_machine()
    assert models["laptop"].backend == "local"
    assert 'pip install "vllm' in advice


def test_each_card_gets_a_worker_that_loads_once_and_is_shut_down(machine, reteller):
    with reteller(cards=machine.cards(24, 1, 24), **VLLM) as model:
        answers = [
            answer for repeat in (1, 2) for answer in ask(model, [f"two {n}" for n in range(600)], repeat=repeat)
        ]
    assert {answer.text for answer in answers} == {"0", "2"}
    assert len(machine.events("load")) == len(machine.events("shutdown")) == 2
    wait_until(machine.is_idle)


def test_a_model_too_large_for_one_card_is_split(machine, reteller, monkeypatch):
    monkeypatch.setattr(gpus, "WORKING_ROOM", 0)
    (machine.folder / "model/model.safetensors").write_bytes(bytes(3 * 2**19))
    cards = machine.cards(*[1 / 1024] * 3)
    assert ask(reteller(cards=cards, **VLLM), ["a"])[0].text == "0,1"
    assert [load["split"] for load in machine.events("load")] == [2]
    with gpus.hold(cards, 1) as groups:
        assert groups == [[cards[2]]]
    with pytest.raises(StudyError, match="don't fit"):
        ask(reteller(cards=cards[:1], **VLLM), ["b"])


def test_a_lost_worker_or_engine_is_started_again(machine, reteller):
    with reteller(cards=machine.cards(24), **VLLM) as model:
        assert [answer.text for answer in ask(model, ["a", "kill", "b", "crash", "c"])] == ["0"] * 5
    assert len(machine.events("load")) == 3
    wait_until(machine.is_idle)


def test_a_second_run_waits_for_the_card_until_the_first_is_killed(machine, monkeypatch):
    script = """if True:
        from pathlib import Path
        from tellshow_assets.core.cache import Cache
        from tellshow_assets.core.record import Record
        from tellshow_assets.lm import gpus, reteller, settings
        from tellshow_assets_tests.lm.asking import ask
        lm = settings.LanguageModel(backend="vllm", model="model")
        stores = Cache(Path("cache")), Record(Path("record"))
        ask(reteller.Reteller(lm, Path.cwd(), *stores, gpus.find_cards()), ["hang"])"""
    cards, waits = machine.cards(24), []
    paths = os.pathsep.join(map(str, [FAKES, FAKES.parents[2]]))
    environment = os.environ | {"PYTHONPATH": paths, "TMPDIR": str(machine.folder)}
    first = subprocess.Popen([sys.executable, "-c", script], cwd=machine.folder, env=environment)
    try:
        wait_until(lambda: machine.events("load"))
        monkeypatch.setattr(gpus.log, "info", lambda message: (waits.append(message), first.kill()))
        with gpus.hold(cards, 1) as groups:
            assert (groups, waits) == ([cards], ["Waiting for another run to free a GPU"])
    finally:
        first.kill()
        first.wait()
    wait_until(machine.is_idle)


def test_sampling_starts_from_the_models_defaults(machine, reteller):
    assert ask(reteller(**VLLM), ["a"])[0].sampling["temperature"] == 0
    (machine.folder / "model/generation_config.json").write_text('{"temperature": 0.6, "top_p": 0.9, "max_tokens": 5}')
    first, second = (answer.sampling for answer in ask(reteller(top_p=0.5, **VLLM), "ab"))
    assert (first["temperature"], first["top_p"], first["max_tokens"]) == (0.6, 0.5, 20)
    assert first["seed"] != second["seed"]


def test_a_template_without_a_system_role_is_recorded(machine, reteller):
    assert ask(reteller(**VLLM), ["a"])[0].note == NO_SYSTEM_ROLE


def test_an_overlong_passage_is_recorded_until_the_context_is_raised(machine, reteller):
    passages = ["word " * 300, "short"]
    assert [answer.finish_reason for answer in ask(reteller(context=256, **VLLM), passages)] == ["too_long", "stop"]
    with pytest.raises(StudyError, match="vLLM can't load model: max_model_len"):
        ask(reteller(context=9000, **VLLM), passages)
    assert ask(reteller(context=512, **VLLM), passages)[0].finish_reason == "stop"
