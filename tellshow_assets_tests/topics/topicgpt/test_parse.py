import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tellshow_assets.topics.methods.topicgpt.parse import is_label, label_key, parse
from tellshow_assets.topics.methods.topicgpt.prompts import assign_prompt, suggest_prompt
from tellshow_assets.topics.methods.topicgpt.settings import TopicGpt

LABELS = ["Women's Roles", "Love & Loss", "Race/Identity", "Grief", "Self-deception", "Größe", "World War 1"]
DRESSES = [
    "{}",
    "**{}**",
    "1. {}: why",
    "- {} (a reason)",
    "[1] {}",
    'Topic: "{}".',
    "2) **{}** - why, or not",
    "## {}",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from(DRESSES)), unique_by=lambda pair: pair[0]))
def test_labels_are_read_in_order_however_they_are_dressed(lines):
    parsed = parse("Here are the topics:\r\n\r\n" + "\r\n".join(dress.format(label) for label, dress in lines))
    assert parsed.labels == [label for label, _ in lines]
    assert parsed.ignored == ["Here are the topics:"]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("ab1 .,:-*({}<|\n"), st.booleans())
def test_any_text_gives_only_distinct_labels_that_are_safe_in_a_prompt(text, cut):
    labels = parse(text, cut=cut).labels
    assert all(is_label(label) and not set(label) & set("{}[]<\n") for label in labels)
    assert len({label_key(label) for label in labels}) == len(labels)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Themes: love, loss, and grief.", ["love", "loss", "grief"]),
        ("Love & Loss\nlove and loss\nThe Sea\nsea", ["Love & Loss", "The Sea"]),
        ("This is a story about a man, a boat and a whale.", []),
        ("1. Mrs. Thorpe's gowns\n2. War. It is a battle.", ["War"]),
        ("None", []),
        ("No relevant topics.", []),
        ("I'm sorry, but I can't.", []),
    ],
)
def test_lists_repeats_and_sentences(text, labels):
    assert parse(text).labels == labels


def test_a_label_that_the_token_limit_may_have_cut_is_not_used():
    assert parse("1. Love\n2. Social cl", cut=True).labels == ["Love"]
    assert parse(' "Love." The passage sh', cut=True).labels == ["Love"]
    assert parse("1. Love\n2. Class: it is ab", cut=True).labels == ["Love", "Class"]


def test_own_prompts_and_examples_are_filled_in():
    own = TopicGpt(assign_prompt="{topics}|{examples}|{passage}", examples=[{"passage": "x", "topics": ["A", "B"]}])
    assert assign_prompt(own, ["A", "C"]).fill("{topics}") == "A\nC|Example:\nx\nAnswer:\nA\nB\n\n|{topics}"
    assert "Answer:\nA\n\n" in suggest_prompt(own, []).template


@pytest.mark.parametrize(
    ("given", "says"),
    [({"sample": 0}, "list the pool"), ({"topics": "a, b"}, "a label"), ({"assign_prompt": "{passage}"}, "{topics}")],
)
def test_mistaken_settings_are_named(given, says):
    with pytest.raises(ValidationError, match=says):
        TopicGpt.model_validate(given)
