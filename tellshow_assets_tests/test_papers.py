"""The two study files of docs/papers.md."""

import re

from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.study import load_study
from tellshow_assets_tests.reference_docs import DOCS
from tellshow_assets_tests.studies import make_study

LUCY, SCHROETER_DU = re.findall(r"```toml\n(.*?)```", (DOCS / "papers.md").read_text(encoding="utf-8"), re.DOTALL)


def models(study):
    return {name.removeprefix("topics_") for name in study_graph(study).stages if name.startswith("topics_")}


def test_the_recipe_of_lucy_et_al(tmp_path):
    study = load_study(make_study(tmp_path, settings=LUCY))
    retold = {f"retell_llama_{verb}" for verb in ("summarize", "describe", "paraphrase")}
    assert models(study) == retold | {"lda", "topicgpt_llama"}
    words = study.settings.vocabulary
    assert (words.min_length, words.min_documents, words.max_share, words.standard_stop_words) == (3, 5, 0.25, False)


def test_the_recipe_of_schroeter_and_du(tmp_path):
    study = load_study(make_study(tmp_path, settings=SCHROETER_DU))
    assert models(study) == {"lda"}
    assert (study.settings.lda.lemmas, study.settings.lda.optimize_priors) == (True, True)
