import numpy as np
import pytest

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import StudyError
from tellshow_assets.topics.lineage import continue_from, outline
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.user_labels import label_files, name_topics, read_labels

SEA, LOVE, DEBT, WAR = "sea ship storm wave", "love kiss bride vow", "debt coin rent bank", "war gun flag drum"


def fit_of(*topics):
    words = sorted({word for topic in topics for word in topic.split()})
    weights = [[1 / (topic.split().index(w) + 2) if w in topic.split() else 0 for w in words] for topic in topics]
    return Fit(np.array(words), np.array(weights), np.array(["p"]), np.ones((1, len(topics))))


def test_topics_keep_their_numbers_and_labels_and_a_new_one_takes_the_free_number():
    first = continue_from(None, fit_of(SEA, LOVE, DEBT))
    second = continue_from(first, fit_of("coin debt rent bank", WAR, "ship sea wave storm"))
    assert second.labels.tolist() == ["sea, ship, storm", "war, gun, flag", "debt, coin, rent"]
    assert (second.lineage == first.lineage).tolist() == [True, False, True]


def test_a_topic_whose_number_is_gone_keeps_its_lineage():
    first = continue_from(None, fit_of(SEA, LOVE, DEBT))
    second = continue_from(first, fit_of(DEBT, SEA))
    assert second.lineage.tolist() == [first.lineage[0], first.lineage[2]]


def test_labels_are_short_and_distinct():
    fit = continue_from(None, fit_of("society societal class rank", "class society rank money", "wars war gun", ""))
    assert fit.labels.tolist() == ["society, class, rank", "class, society, rank, money", "wars, gun", "topic 4"]


def labels_in(folder, text):
    (folder / "Topic Labels.csv").write_text(text, encoding="utf-8")
    return read_labels(label_files(folder))


def named(labels, seen, fit, cache):
    return name_topics(labels, {"lda_k3_s1": outline(fit)}, {"lda_k3_s1": outline(seen)}, cache)


def test_a_users_label_follows_its_topic_and_is_never_moved_to_another(tmp_path):
    labels, cache = labels_in(tmp_path, "My topics\nTopic;Label\n1;The sea\n2;Courtship\n3;\n"), Cache(tmp_path / "c")
    first = continue_from(None, fit_of(SEA, LOVE, DEBT))
    second = continue_from(first, fit_of(WAR, DEBT, SEA))
    assert second.labels.tolist() == ["sea, ship, storm", "war, gun, flag", "debt, coin, rent"]
    for seen in (first, second):  # also at the run after the topic went
        names, problems = named(labels, seen, second, cache)
        assert names == {("lda_k3_s1", 1): "The sea"}
        assert [(problem.line, "'Courtship' is no longer" in problem.reason) for problem in problems] == [(4, True)]


def test_a_label_with_words_finds_its_topic_without_any_history(tmp_path):
    labels = labels_in(tmp_path, 'topic,words,label\n1,"sea, ship, storm, gull",The sea\n')
    fit = continue_from(None, fit_of(LOVE, SEA))
    assert named(labels, fit, fit, Cache(tmp_path / "c")) == ({("lda_k3_s1", 2): "The sea"}, [])


def test_a_row_without_a_number_names_its_line(tmp_path):
    with pytest.raises(StudyError, match="line 2: 'first' is not a topic's number"):
        labels_in(tmp_path, "topic,label\nfirst,The sea\n")
