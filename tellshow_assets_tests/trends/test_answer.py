import duckdb
import pandas as pd
import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.trends.answer import ask
from tellshow_assets.trends.conditions import Condition


@pytest.fixture(scope="module")
def db():
    """Doubt rises a point a decade in women's books, and stays at 5% in men's. Seed 2 has it as topic 3, doubled."""
    with duckdb.connect() as db:
        db.execute("""
            CREATE TABLE books AS SELECT 'b' || n AS book_id, 'T' AS title, 'en' AS language, n,
                CASE n WHEN 0 THEN 'Brontë, Anne' WHEN 2 THEN 'Anne Bronte' WHEN 1 THEN NULL ELSE 'A' || n END author,
                CASE WHEN n < 24 THEN 1840 + n // 4 * 10 END AS year FROM range(25) t(n);
            CREATE TABLE book_metadata AS SELECT book_id, 'Gender' AS field,
                CASE WHEN n % 2 THEN 'male' WHEN n = 4 THEN 'Female ' ELSE 'female' END AS value FROM books
                UNION ALL SELECT book_id, 'genre', ['gothic', 'sea', 'it''s'][n % 3 + 1] FROM books;
            CREATE TABLE topic_models AS FROM (VALUES ('s1', 1), ('s2', 2)) t(model_id, priority);
            CREATE TABLE topics AS FROM topic_models, (VALUES (1, 'Doubt'), (2, 'Faith'), (3, 'Sea')) t(topic, label);
            CREATE TABLE topic_matches AS SELECT 's1' AS model_id, n AS topic, 's2' AS other_model_id,
                4 - n AS other_topic FROM range(1, 4) t(n);
            CREATE TABLE book_topics AS SELECT model_id, book_id, topic, priority::DOUBLE * CASE
                WHEN topic != 2 * priority - 1 THEN 0.2 WHEN n % 2 THEN 0.05 ELSE 0.1 + n // 4 / 100 END AS weight
                FROM books, topics;
            CREATE TABLE concept_topics AS SELECT 'religion' AS concept, 's1' AS model_id, unnest([1, 2]) AS topic;
            CREATE TABLE question_topics AS SELECT 'doubt?' AS question, 's1' AS model_id, 1 AS topic""")
        yield db


def test_a_trend_in_each_cell_with_its_spread_across_seeds(db):
    found = ask(db, "doubt", by=["gender", "decade"])
    trends = found.rows.query("measure == 'trend'").set_index("cell")
    women = trends.loc["Gender=female", ["value", "low", "high", "seed_low", "seed_high", "books", "authors"]]
    assert women.tolist() == pytest.approx([0.01, 0.01, 0.01, 0.01, 0.02, 12, 11])
    assert trends.loc["Gender=male", "value"] == pytest.approx(0)
    assert found.rows.iloc[1][["cell", "decade", "books"]].tolist() == ["Gender=female, decade=1850", 1850, 2]
    assert "no known decade: 1." in found.notes[0]
    assert "no known author" in found.notes[1]


def test_differences_between_two_values_and_among_several(db):
    two = ask(db, 1, by="gender", where="year<1900").rows.iloc[-1]
    assert (two["cell"], two["value"]) == ("Gender=female minus male", pytest.approx(0.075))
    assert 0 < two["low"] < 0.075 < two["high"]
    assert ask(db, 1, by="genre").rows["cell"].tolist()[-1] == "genre=sea minus the others"


@pytest.mark.parametrize(
    ("where", "books"),
    [
        (["year=1840..1850"], 8),
        (["Year = 1840-1850", "gender=FEMALE"], 4),
        (["decade>=1880"], 8),
        (["genre=sea|it's"], 16),
        (["year!=1840"], 20),
    ],
)
def test_conditions(db, where, books):
    assert ask(db, 1, by="language", where=where).rows["books"].tolist() == [books]


def test_a_cell_that_is_not_plainly_a_number_meets_no_condition_on_numbers():
    cells = pd.Series(["2,5", "1,000", "many", None, "1.5"])
    assert Condition.parse("price>2").holds(cells).to_dict() == {0: True, 4: False}


def test_a_concept_or_a_question_names_a_group_and_a_topic_counts_once(db):
    assert ask(db, ["Religion", "doubt?", 1]).rows.equals(ask(db, (1, 2)).rows)
    assert ask(db, "religion").topics == {1: "Doubt", 2: "Faith"}


@pytest.mark.parametrize(
    ("asked", "says"),
    [
        ({"topics": "dobt"}, "Did you mean 'doubt'"),
        ({"topics": 4}, "from 1 to 3"),
        ({"topics": "religion", "model": "s2"}, "no topic or group"),
        ({"model": "s3"}, "one of s1, s2"),
        ({"by": "sex"}, "no column 'sex'"),
        ({"by": []}, "at least one"),
        ({"where": "gender=f"}, "values are: female, male"),
        ({"where": "year>late"}, "not a condition"),
        ({"where": "year>1950"}, "No book is left"),
    ],
)
def test_mistakes_name_their_remedy(db, asked, says):
    with pytest.raises(StudyError, match=says):
        ask(db, **({"topics": 1} | asked))
