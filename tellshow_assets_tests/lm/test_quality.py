import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.lm.engine import Answer, Request, chat_text
from tellshow_assets.lm.quality import STATUSES, judge, starts_in_reasoning

PASSAGE = "I cannot describe the joy with which she walked down the long road to the harbour and met her son."
TOLD = "A mother is reunited with her child."


@pytest.mark.parametrize(
    ("text", "finish", "expected"),
    [
        (TOLD, "stop", (TOLD, "ok")),
        (TOLD, "length", (TOLD, "ok")),
        (f"<think>Let me see.</think>\n{TOLD}", "stop", (TOLD, "ok")),
        (f"Let me see.</think>{TOLD}", "stop", (TOLD, "ok")),
        ("<think>Let me see", "length", ("", "empty")),
        (" ", "stop", ("", "empty")),
        ("", "prompt_cut", ("", "prompt_cut")),
    ],
)
def test_reasoning_is_removed(text, finish, expected):
    assert judge(Answer("", finish, text), PASSAGE) == expected


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("I’m sorry, but I can’t help with that.", "refused"),
        ("As an AI language model, I cannot summarize violent content.", "refused"),
        ("I cannot describe my happiness, says a narrator who sees a reunion.", "ok"),
        ("I can't help but notice a mother's love.", "ok"),
        (PASSAGE[20:], "copied"),
        ("She is glad and " * 8, "looping"),
    ],
)
def test_unusable_answers_are_recognised(text, status):
    assert judge(Answer("", "stop", text), PASSAGE)[1] == status


def test_an_answer_of_only_its_start_is_empty():
    assert judge(Answer("", "stop", "The themes are ."), PASSAGE, "The themes are")[1] == "empty"


def test_reasoning_cut_before_its_only_tag_is_no_retelling():
    ended, cut = Answer("", "stop", f"Hm.</think>{TOLD}"), Answer("", "length", "So the user wants a summary")
    assert starts_in_reasoning([ended, cut])
    assert not starts_in_reasoning([Answer("", "stop", TOLD), ended, cut])
    assert judge(cut, PASSAGE, reasons_first=True) == ("", "empty")


def test_a_block_that_the_template_opens_is_closed_before_the_answer():
    text, _ = chat_text(Request("", "", "Tell.", "It is", 5, 0), lambda _: "Assistant: <think>\n", has_system_role=True)
    assert text.endswith("</think>\n\nIt is")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["<think>", "</think>", "</thinking>", " word"]) | st.text(max_size=5)).map("".join))
def test_no_tag_reaches_a_retelling(text):
    kept, status = judge(Answer("", "stop", text), PASSAGE)
    assert status in STATUSES
    assert "think>" not in kept
