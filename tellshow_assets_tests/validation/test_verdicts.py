from types import SimpleNamespace

import pandas as pd
import pytest

from tellshow_assets.validation.concepts.verdicts import judge_concept
from tellshow_assets.validation.settings import Validation

AGREED = {"concept": "love", "alpha": 0.9, "doubly_coded": 30, "model_labelled": False, "has_topics": True}
COUNTS = {"unit": "passage", "ties": 0, "unused": 0, "obstacle": None}
A_TEST = {"accuracy": 0.8, "baseline_accuracy": 0.6, "n_yes": 20, "n_no": 20}


@pytest.mark.parametrize(
    ("p", "verdict", "standing"), [(0.01, "supported", [1]), (0.5, "not supported", []), (None, "not yet tested", [])]
)
def test_a_word_list_that_passes_does_not_vouch_for_a_topic_that_raters_accept(p, verdict, standing):
    topic = {"origin": "topic", "feature": "topic 1", "model_id": "m", "topic": 1, "corrected_p": p}
    tests = pd.DataFrame([topic, {"origin": "word list", "feature": "love.txt", "corrected_p": 0.001}])
    tests = tests.assign(supported=tests["corrected_p"] <= 0.05, **A_TEST)
    rated = pd.DataFrame([{"concept": "love", "model_id": "m", "topic": 1, "value": 1.0, "n": 3}])
    verdicts, topics = judge_concept(SimpleNamespace(**AGREED, **COUNTS), tests, rated, Validation())
    assert (verdicts["all three"].verdict, topics["topic"].tolist()) == (verdict, standing)


def test_a_half_filled_questionnaire_counts_for_what_it_has():
    tests = pd.DataFrame({"origin": "topic", "feature": "a topic", "model_id": "m", "topic": range(1, 12)})
    tests = tests.assign(supported=tests["topic"] == 11, corrected_p=0.01, **A_TEST)
    rated = tests[["model_id", "topic"]].assign(value=1.0, n=1)
    concept = SimpleNamespace(**AGREED, **COUNTS)
    verdict = judge_concept(concept, tests, rated[:10], Validation())[0]["topic to concept"]
    assert verdict.verdict == "not yet tested"
    assert "judged 10 of" in verdict.evidence and "yet to judge topic 11 of m" in verdict.evidence
    assert judge_concept(concept, tests, rated[1:], Validation())[0]["topic to concept"].verdict == "supported"
