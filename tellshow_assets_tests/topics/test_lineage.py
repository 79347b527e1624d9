import shutil

import numpy as np
import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.record import Record
from tellshow_assets.topics.lineage import continue_from, outline
from tellshow_assets.topics.naming import name_topics
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.ties import SHOWN, Ties, Topic, note_shown
from tellshow_assets.topics.user_labels import label_files, read_labels

SEA, LOVE, DEBT, WAR = "sea ship storm wave", "love kiss bride vow", "debt coin rent bank", "war gun flag drum"


def fit_of(*topics):
    words = sorted({word for topic in topics for word in topic.split()})
    weights = [[1 / (topic.split().index(w) + 2) if w in topic.split() else 0 for w in words] for topic in topics]
    return Fit(np.array(words), np.array(weights), np.array(["p"]), np.ones((1, len(topics))))


def test_topics_keep_their_numbers_and_labels_and_a_new_one_takes_the_free_number():
    first = continue_from([], fit_of(SEA, LOVE, DEBT))
    second = continue_from(outline(first), fit_of("coin debt rent bank", WAR, "ship sea wave storm"))
    assert second.labels.tolist() == ["sea, ship, storm", "war, gun, flag", "debt, coin, rent"]
    assert (second.lineage == first.lineage).tolist() == [True, False, True]


def test_a_topic_whose_number_is_gone_keeps_its_lineage():
    first = continue_from([], fit_of(SEA, LOVE, DEBT))
    second = continue_from(outline(first), fit_of(DEBT, SEA))
    assert second.lineage.tolist() == [first.lineage[0], first.lineage[2]]


def test_labels_are_short_and_distinct():
    fit = continue_from([], fit_of("society societal class rank", "class society rank money", "wars war gun", ""))
    assert fit.labels.tolist() == ["society, class, rank", "class, society, rank, money", "wars, gun", "topic 4"]


def labels_in(folder, text):
    (folder / "Topic Labels.csv").write_text(text, encoding="utf-8")
    return read_labels(label_files(folder))


@pytest.fixture
def record(tmp_path):
    with Record(tmp_path / "record") as record:
        yield record


def topics_of(fit):
    return [Topic("lda_k3_s1", n, each.topic_id, list(each.words)) for n, each in enumerate(outline(fit), start=1)]


def named(labels, fit, record):
    """As a run does it."""
    found = name_topics(labels, Ties(topics_of(fit), {}, record))
    note_shown(topics_of(fit), record)
    return found


def test_a_users_label_follows_its_topic_and_is_never_moved_to_another(tmp_path, record):
    labels = labels_in(tmp_path, "My topics\nTopic;Label\n1;The sea\n2;Courtship\n3;\n")
    first = continue_from([], fit_of(SEA, LOVE, DEBT))
    note_shown(topics_of(first), record)
    second = continue_from(outline(first), fit_of("war gun flag drum vow", DEBT, SEA))
    assert second.labels.tolist() == ["sea, ship, storm", "war, gun, flag", "debt, coin, rent"]
    for _ in range(2):  # also at the run after the topic went
        names, [problem] = named(labels, second, record)
        assert (names, problem.line) == ({("lda_k3_s1", 1): "The sea"}, 4)
        assert "'Courtship' is detached: its topic (love, kiss, bride, vow)" in problem.reason
        assert "The nearest is topic 2 (war, gun, flag, drum, vow)" in problem.reason
    back = continue_from(outline(second), fit_of(LOVE, WAR, SEA))
    assert named(labels, back, record) == ({("lda_k3_s1", 1): "The sea", ("lda_k3_s1", 3): "Courtship"}, [])


def test_a_topic_that_has_become_another_by_small_steps_loses_its_name(tmp_path, record):
    labels, fit = labels_in(tmp_path, "topic,label\n1,The sea\n"), continue_from([], fit_of(SEA))
    assert named(labels, fit, record)[0]
    for words in ("sea war ship gun", "war sea gun flag", WAR):
        fit, before = continue_from(outline(fit), fit_of(words)), fit
        assert fit.lineage == before.lineage
    assert named(labels, fit, record)[0] == {}


def test_a_number_that_two_copies_gave_to_different_topics_names_neither(tmp_path, record):
    ours, theirs = (continue_from([], fit_of(SEA, second)) for second in (LOVE, WAR))
    for fit in (ours, theirs):
        with Record(tmp_path / "apart") as apart:
            apart.remove(SHOWN)
            note_shown(topics_of(fit), apart)
        shutil.copytree(tmp_path / "apart", tmp_path / "record", dirs_exist_ok=True)
    for _ in range(2):
        names, [problem] = named(labels_in(tmp_path, "topic,label\n1,The sea\n2,Courtship\n"), theirs, record)
        assert (names, problem.line) == ({("lda_k3_s1", 1): "The sea"}, 3)


def test_a_label_with_words_finds_its_topic_without_any_history(tmp_path, record):
    labels = labels_in(tmp_path, 'topic,words,label\n1,"sea, ship, storm, gull",The sea\n')
    assert named(labels, continue_from([], fit_of(LOVE, SEA)), record) == ({("lda_k3_s1", 2): "The sea"}, [])


def test_a_row_without_a_number_names_its_line(tmp_path):
    with pytest.raises(StudyError, match="line 2: 'first' is not a topic's number"):
        labels_in(tmp_path, "topic,label\nfirst,The sea\n")
