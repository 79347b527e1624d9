import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.labels.themes import SHIPPED, Recoding, by_shared_words
from tellshow_assets.sheets import read_sheet


def recoding(folder, text):
    (folder / "themes.csv").write_text(text, encoding="utf-8")
    return Recoding(folder / "themes.csv")


def test_the_shipped_table_has_the_papers_number_of_themes():
    assert len({row.get("theme") for row in read_sheet(SHIPPED).rows}) == 27


@pytest.mark.parametrize(
    ("tag", "themes"),
    [
        ("interracial-relationships", ["love", "race & racism"]),
        ("Women’s Roles", ["gender"]),
        ("love, loyalty, and class", ["love", "loyalty", "social class"]),
        ("war-and-peace", []),
        ("inspirational", []),
    ],
)
def test_the_shipped_table(tag, themes):
    assert Recoding().themes(tag) == themes


def test_the_users_table_replaces_it_and_is_taken_as_it_is(tmp_path):
    own = recoding(tmp_path, "tag,theme\nthe sea,Nature\nthe-sea,travel\nwoods; hills,nature\n,nature\n")
    tags = ["the sea", "hills", "love", "hills and love"]
    assert [own.themes(tag) for tag in tags] == [["Nature", "travel"], ["Nature"], [], []]
    assert [problem.line for problem in own.problems] == [5]


def test_a_table_without_the_columns(tmp_path):
    with pytest.raises(StudyError, match="tag and theme"):
        recoding(tmp_path, "a,b\n1,2\n")


def test_stated_themes_are_the_only_ones():
    assert list(Recoding().recode(["grief", "war"], ["death"])) == [("grief", "death"), ("war", None)]
    assert list(Recoding().recode(["grief", "odd"], ["death", "time"])) == [("grief", "death"), ("odd", "time")]
    assert list(Recoding().recode([], ["time"])) == [("time", "time")]


def test_like_tags_stand_together():
    listed = by_shared_words({"women and work": 3, "sea": 9, "men and women": 4, "night": 5})
    assert [tag for _, tag, _ in listed] == ["night", "sea", "men and women", "women and work"]


def test_the_worksheet_is_a_table_that_recodes_as_before(tmp_path):
    tags = ["love and war", "women's rights", "sea"]
    own = recoding(tmp_path, Recoding().worksheet([("sea", "sea", 4)], tags).decode("utf-8-sig"))
    assert [own.themes(tag) for tag in [*tags, "grief"]] == [["love", "war"], ["gender"], [], ["death"]]
