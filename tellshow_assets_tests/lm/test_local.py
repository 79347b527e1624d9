import json
import shutil

import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm import retell
from tellshow_assets.lm.engine import NO_SYSTEM_ROLE
from tellshow_assets.lm.local import CUT_LOOP, LOOP_CHECKS, LocalEngine, prepare
from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.lm.quality import judge
from tellshow_assets_tests.lm.asking import ask
from tellshow_assets_tests.lm.tiny import TEMPLATE, make_checkpoint
from tellshow_assets_tests.studies import make_study, query, run

pytestmark = pytest.mark.usefixtures("own_models")
PASSAGES = ["she came to the door", "he had not seen it"]


def texts(answers):
    return [answer.text for answer in answers]


def test_a_checkpoint_and_its_openvino_folder_answer_alike(tmp_path, reteller):
    make_checkpoint(tmp_path / "tiny")
    first, prompt = reteller(model="tiny"), Prompt(template="{passage}", start="It is", max_tokens=8)
    *answers, overlong = ask(first, [*PASSAGES, "and " * 1100], prompt)
    assert [(answer.finish_reason, answer.completion_tokens) for answer in answers] == [("length", 8)] * 2
    assert all(answer.text.startswith("It is") and answer.sampling["temperature"] == 0 for answer in answers)
    assert overlong.finish_reason == "too_long"
    shutil.copytree(prepare(first.lm, first.weights), tmp_path / "openvino")
    assert texts(ask(reteller(model="openvino"), [*PASSAGES, "and " * 1100], prompt)[:2]) == texts(answers)


def test_sampling_follows_the_seed_and_the_repeat(tmp_path, reteller):
    for name in ("one", "two"):  # two models to the cache, with the same weights
        defaults = {"do_sample": True, "temperature": 0.7, "transformers_version": name}
        (make_checkpoint(tmp_path / name) / "generation_config.json").write_text(json.dumps(defaults))
    one = reteller(model="one")
    answers = ask(one, PASSAGES)
    assert answers[0].sampling["temperature"] == 0.7
    assert texts(ask(reteller(model="two"), PASSAGES)) == texts(answers)
    assert not set(texts(ask(one, PASSAGES, repeat=2))) & set(texts(answers))
    assert not set(texts(ask(reteller(model="one", seed=1), PASSAGES))) & set(texts(answers))


def test_a_models_prompts_are_asked_in_one_stream_block_by_block(tmp_path, monkeypatch):
    asked, add = [], LocalEngine._add
    monkeypatch.setattr(LocalEngine, "_add", lambda engine, request: asked.append(request.user) or add(engine, request))
    monkeypatch.setattr(retell, "BLOCK", 3)
    settings = f"""
        corpus.sample = 7
        retell = {{prompts = ["{{passage}} A", "{{passage}} B"], max_failures = 1}}
        lm.m = {{model = "{make_checkpoint(tmp_path / "tiny")}", max_tokens = 2}}"""
    assert run(make_study(tmp_path / "study", settings=settings), "--until", "retellings") == 0
    assert "".join(text[-1] for text in asked) == "AAABBBAAAABBBB"
    assert query(tmp_path / "study", "SELECT count(*) FROM retellings") == [(14,)]


def test_an_answer_ends_at_the_tokenizers_end_token(tmp_path, reteller):
    make_checkpoint(tmp_path / "tiny")
    answers = ask(reteller(model="tiny", temperature=2, max_tokens=400), range(8))
    assert "stop" in {answer.finish_reason for answer in answers}


def test_a_loop_is_cut_short_and_judged_as_one(tmp_path, reteller):
    make_checkpoint(tmp_path / "tiny", tie_word_embeddings=True)  # so that each token predicts itself
    (answer,) = ask(reteller(model="tiny", max_tokens=900), PASSAGES[:1])
    assert (answer.completion_tokens, answer.note) == (LOOP_CHECKS[0], CUT_LOOP)
    assert judge(answer, PASSAGES[0])[1] == "looping"


def test_a_template_without_a_system_role_is_recorded(tmp_path, reteller):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('System role not supported') }}{% endif %}"
    make_checkpoint(tmp_path / "tiny", refusal + TEMPLATE)
    (answer,) = ask(reteller(model="tiny"), PASSAGES[:1])
    assert (answer.note, answer.prompt_tokens) == (NO_SYSTEM_ROLE, 8)


@pytest.mark.parametrize(
    ("files", "settings", "chosen"),
    [
        (["a-Q4_0.gguf", "a-Q8_0.gguf"], {}, "a-Q8_0.gguf"),
        (["only.gguf"], {}, "only.gguf"),
        (["a-Q4_0.gguf", "a-Q8_0.gguf", "openvino_model.xml"], {"file": "a-Q4_0.gguf"}, "a-Q4_0.gguf"),
    ],
)
def test_a_folders_gguf_file_is_chosen(tmp_path, reteller, files, settings, chosen):
    (tmp_path / "m").mkdir()
    for name in files:
        (tmp_path / "m" / name).touch()
    asked = reteller(model="m", **settings)
    assert prepare(asked.lm, asked.weights).name == chosen


def test_unusable_models_get_a_plain_message(tmp_path, reteller):
    (tmp_path / "cut.gguf").write_bytes(b"GGUF")
    make_checkpoint(tmp_path / "base", template=None)
    make_checkpoint(tmp_path / "qwen", model_type="qwen2")
    (make_checkpoint(tmp_path / "damaged") / "model.safetensors").write_bytes(b"<html>")
    for model, cause in {
        "cut.gguf": "can't open",
        "missing.gguf": "no file or folder",
        "base": "no chat template",
        "qwen": "only plain Llama",
        "damaged": "can't be converted",
    }.items():
        with pytest.raises(StudyError, match=cause):
            ask(reteller(model=model), PASSAGES)
