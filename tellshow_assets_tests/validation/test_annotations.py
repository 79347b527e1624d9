import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.core.errors import StudyError
from tellshow_assets.sheets import read_sheet
from tellshow_assets.validation.annotations.checks import screen
from tellshow_assets.validation.annotations.codebook import read_codebook
from tellshow_assets.validation.annotations.codings import COLUMNS, HEADER, read_codings
from tellshow_assets.validation.annotations.consensus import annotators_values, item_values
from tellshow_assets.validation.annotations.items import Items
from tellshow_assets.validation.annotations.notes import standing_notes, with_notes
from tellshow_assets.validation.annotations.spelling import one_spelling
from tellshow_assets.validation.annotations.values import number, value_key
from tellshow_assets.validation.concepts.features import read_features
from tellshow_assets.validation.settings import Concept

BOOKS = pd.DataFrame({"book_id": ["a/emma", "pg11"], "title": ["Emma", "Alice"], "file": ["a/emma.txt", "pg11.txt"]})
ITEMS = Items(BOOKS.assign(is_former=False), pd.DataFrame({"passage_id": ["p1f"], "book_id": ["pg11"]}), {})
SCHEME = 'code,values,groups\nrace,,"discuss: A, B; mention: D; neither"\nA,no|yes,\nB,no|yes,\nD,no|yes,\n'


@pytest.fixture
def sheet(tmp_path):
    def read(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_sheet(tmp_path / name, expect=HEADER)

    return read


@pytest.fixture
def screened(sheet):
    def read(files, codebook="code,values\nlove,no|yes\n", known=()):
        codes = read_codebook(sheet(codebook))
        rows = [row for name, text in files.items() for row in read_codings(name, sheet(text), codes, None)]
        codings = one_spelling(pd.DataFrame(rows, columns=COLUMNS), codes)
        return screen(codings, {name: code.values for name, code in codes.items() if code.values}, known)

    return read


@pytest.mark.parametrize(
    "files",
    [
        {"x.csv": "id,annotator,love,notes\n007,rater1,yes,hm\n007,rater2,no,\n"},
        {"x.csv": "Our codes;;\nID;Coder;Love\n007;rater1;Yes \n007;rater2;NO\n"},
        {"x.csv": "id,annotator,code,value\n007,rater1,love,yes\n007,rater2,love,no\n"},
        {"rater1.csv": "id,love\n007,yes\n", "rater2.csv": "id,love,annotator\n007,no,\n"},
        {"love.csv": "id,rater1,rater2\n007,yes,no\n"},
        {"x.csv": "id,love_rater1,love (rater2)\n007,yes,no\n"},
    ],
)
def test_every_layout_gives_the_same_codings(screened, files):
    found = screened(files)
    assert found.ok[COLUMNS[:4]].to_numpy().tolist() == [
        ["007", "love", "rater1", "yes"],
        ["007", "love", "rater2", "no"],
    ]
    assert not found.faults


@pytest.mark.parametrize(
    "files", [{"love.csv": "id,Anna,Ben\n1,yes,no\n"}, {"x.csv": "id,love: Anna,love: Ben\n1,yes,no\n"}]
)
def test_named_annotators_columns_need_a_known_code(screened, files):
    assert screened(files).ok["annotator"].tolist() == ["Anna", "Ben"]


def test_columns_are_otherwise_codes(screened):
    found = screened({"x.csv": "id,reader_address,judgement,theme: war,theme: sea\n1,None,NA,x,x\n"}).ok
    assert found["code"].tolist() == ["reader_address", "judgement", "theme: war", "theme: sea"]
    assert found["value"].tolist() == ["None", "NA", "x", "x"]


def test_each_bad_row_is_named_and_set_aside(screened):
    text = "id,love,end\n1,yes,sad\n1,yes,glad\n2,yse,sad\n3,,sad\n,no,sad\n9,no,sad\n"
    found = screened({"x.csv": text}, known={"1", "2", "3"})
    assert sorted((fault.line, fault.check_name) for fault in found.faults) == [
        (2, "no_conflicting_duplicates"),
        (3, "no_conflicting_duplicates"),
        (4, "values_allowed"),
        (5, "no_missing_values"),
        (6, "no_missing_values"),
        (7, "ids_known"),
    ]
    assert any("The nearest is 'yes'" in fault.reason for fault in found.faults)
    assert found.ok.query("code == 'love'")["item"].tolist() == ["1", "9"]


def test_every_failing_row_is_found_however_many(screened):
    found = screened({"x.csv": "id,love\n" + "".join(f"{n},maybe\n" for n in range(450))})
    assert len(found.faults) == 450


def test_a_failed_attention_item_sets_aside_that_annotators_file(screened):
    files = {
        "attention.csv": "id,love\ncheck,yes\n",
        "anna.csv": "id,love\n1,no\ncheck,yes\n",
        "ben.csv": "id,love\n1,no\ncheck,no\n",
    }
    found = screened(files, known={"1"})
    assert found.ok[["item", "annotator"]].to_numpy().tolist() == [["1", "anna"]]
    assert [fault[:3] for fault in found.faults] == [("attention_items_passed", "annotations/ben.csv", 3)]


def saved(*answers):
    """A file from a form, of Ana's item, value and hour."""
    rows = [f"{item},love,{value},,Ana,2020-01-01T{hour}:00:00.000Z,\n" for item, value, hour in answers]
    return "item,code,value,notes,annotator,answered_at,noted_at\n" + "".join(rows)


FIRST_RELEASE = "item,code,value,notes,annotator\n1,love,{},,Ana\n"


@pytest.mark.parametrize(
    ("texts", "counts", "conflicts"),
    [
        ([saved((1, "no", 10)), saved((1, "yes", 11)), saved((1, "yes", 11))], ["yes"], 0),
        ([saved((1, "nonsense", 10)), saved((1, "", 11))], [], 0),
        ([saved((1, "no", 10)), saved((1, "yes", 11)).replace("Z", "+02:00")], ["no"], 0),
        ([FIRST_RELEASE.format("no"), saved((1, "yes", 10))], ["yes"], 0),
        (["id,love,annotator\n1,,Ana\n", "id,love,annotator\n1,no,Ana\n"], ["no"], 0),
        ([FIRST_RELEASE.format("no"), FIRST_RELEASE.format("yes")], [], 2),
        (["id,love,annotator\n1,no,Ana\n", saved((1, "yes", 10))], [], 2),
        ([saved((1, "no", 10)), saved((1, "yes", 10))], [], 2),
        ([saved((1, "no", 10)), saved((1, "yes", 11)).replace("2020-01-01T", "1/2/20 ")], [], 2),
    ],
)
def test_the_newest_answer_wins_where_the_files_tell_which_that_is(screened, texts, counts, conflicts):
    for order in (texts, texts[::-1]):
        found = screened({f"{n}.csv": text for n, text in enumerate(order)})
        assert found.ok["value"].tolist() == counts
        assert [fault.check_name for fault in found.faults] == ["no_conflicting_duplicates"] * conflicts


def test_attention_counts_by_the_newest_answer_and_for_earlier_copies(screened):
    files = {"attention.csv": "id,love\ncheck,yes\n", "a.csv": saved((1, "no", 10))}
    files["b.csv"] = saved((1, "no", 10), ("check", "no", 11))
    assert screened(files).ok.empty
    found = screened(files | {"c.csv": saved((1, "no", 10), ("check", "yes", 12))})
    assert (found.ok["item"].tolist(), found.faults) == (["1"], [])


def test_notes_are_kept_from_every_layout_and_need_no_answer(screened):
    files = {
        "wide.csv": "id,love,war,Comment\n1,yes,no,Both?\n2,,,Illegible\n",
        "form.csv": "item,code,value,notes,annotator\n1,love,,Later,Ana\n1,war,,Later,Ana\n",
        "alone.csv": "id,notes\n1,'=odd\n",
        "adjudication.csv": "item,code,annotators_notes,adjudicated,notes\n1,love,Ana: Later,,To discuss\n2,love,x,,\n",
    }
    found = screened(files)
    notes = standing_notes(found.rows)
    assert not found.faults
    assert notes[["item", "annotator", "note", "codes"]].to_numpy().tolist() == [
        ["1", "Ana", "Later", "love | war"],
        ["1", "adjudicated", "To discuss", "love"],
        ["1", "alone", "=odd", ""],
        ["1", "wide", "Both?", "love | war"],
        ["2", "wide", "Illegible", "love | war"],
    ]
    [row] = with_notes(pd.DataFrame({"item": ["1"], "code": ["love"]}), notes).itertuples()
    assert (row.annotators_notes, row.notes) == ("Ana: Later\nalone: =odd\nwide: Both?", "To discuss")


@pytest.mark.parametrize(
    ("values", "cells", "read"),
    [
        ("no|yes", "0 FALSE n Nein falsch 1 1.0 True y ja oui", "no " * 5 + "yes " * 6),
        ("1|0", "no yes TRUE", "0 1 1"),
        ("no|unsure|yes", "nein 1 0", "no"),
        ("0|1|2", "yes no 1", "1"),
        ("no|yes", "1 2 2", ""),
        ("", "Yes 0 TRUE no 1", "Yes 0 Yes 0 Yes"),
        ("", "0 1 2 no", "0 1 2 no"),
    ],
)
def test_any_yes_or_no_counts_for_a_no_yes_code_and_for_no_other(screened, values, cells, read):
    table = "id,love\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells.split()))
    found = screened({"x.csv": table}, f"code,values\nlove,{values}\n")
    assert found.ok["value"].tolist() == read.split()
    assert not any("nearest" in fault.reason for fault in found.faults)


@pytest.mark.parametrize(
    ("values", "cell"), [("no|yes", "never"), ("no|yes", "-"), ("typical|odd", "atypical"), ("related|no", "unrelated")]
)
def test_no_message_suggests_what_may_be_the_opposite(screened, values, cell):
    [fault] = screened({"x.csv": f"id,love\n1,{cell}\n"}, f"code,values\nlove,{values}\n").faults
    assert "nearest" not in fault.reason and "Write one of" in fault.reason


@pytest.mark.parametrize(
    ("sides", "present", "absent", "neither"),
    [
        ({}, "1 TRUE ja", "0 FALSE nein town", "2"),
        ({"yes": [True], "no": [False]}, "yes 1", "no 0", "town"),
        ({"yes": [1]}, "yes 1.0", "no 0 2", ""),
        ({"yes": ["no"]}, "0 nein", "1 yes", ""),
    ],
)
def test_a_concepts_sides_take_any_yes_or_no(sides, present, absent, neither):
    concept = Concept(name="love", **sides)
    for cells, side in ((present, True), (absent, False), (neither, None)):
        assert [concept.side(cell) for cell in cells.split()] == [side] * len(cells.split())


def test_a_group_takes_any_yes_or_no(sheet):
    code = read_codebook(sheet('code,values,groups\nA,falsch|wahr,\nB,no|yes,\nC,,"x: A, B = 0; y"\n'))["C"]
    pairs = [("wahr", "yes"), ("falsch", "no"), ("falsch", "yes")]
    assert [code.group_of({"A": a, "B": b}) for a, b in pairs] == ["x", "x", "y"]


def test_adjudication_wins_then_the_majority(screened):
    files = {
        "love.csv": "id,rater1,rater2,rater3\n1,yes,yes,no\n2,yes,yes,no\n3,yes,no,\n4,no,no,no\n",
        "adjudication.csv": "item,code,votes,adjudicated\n1,love,,no\n2,love,,\n",
    }
    values = item_values(screened(files).rows, {}).fillna("")
    assert values[["value", "decided"]].to_numpy().tolist() == [
        ["no", "adjudicated"],
        ["yes", "majority"],
        ["", "tied"],
        ["no", "unanimous"],
    ]


def test_groups_are_derived_and_never_from_a_blank(screened, sheet):
    rows = screened({"x.csv": "id,A,B,D\n1,no,yes,yes\n2,no,no,yes\n3,no,no,no\n4,,no,yes\n5,,yes,\n"}, SCHEME).rows
    for values in (item_values, annotators_values):
        groups = values(rows, read_codebook(sheet(SCHEME))).query("code == 'race'")
        assert dict(groups[["item", "value"]].to_numpy()) == {
            "1": "discuss",
            "2": "mention",
            "3": "neither",
            "5": "discuss",
        }


@pytest.mark.parametrize(
    ("row", "says"),
    [("A,,,", "listed twice"), ("B,,metric,", "nominal or ordinal"), ("B,,,x: C", "no code"), ("B,,,x: A", "A = sea")],
)
def test_a_mistake_in_the_codebook_names_its_line(sheet, row, says):
    with pytest.raises(StudyError, match=f"line 3.*{says}"):
        read_codebook(sheet(f"code,values,scale,groups\nA,land|sea,,\n{row}\n"))


def test_an_id_may_be_a_file_or_a_title():
    found = ITEMS.find_all(["Emma.TXT", "books\\pg11.txt", "alice", "P1F", "007"])
    assert found == ["a/emma", "pg11", "pg11", "p1f", "007"]


@pytest.mark.parametrize(
    "text",
    [
        "0\tfile:/my%20books/pg11.txt\t0.25\t0.75\n1\tfile:/x/007.txt\t0,5\t5.0E-1\n",
        "#doc name topic proportion ...\n0\tpg11\t1\t0.75\t0\t0.25\t\n1\t007\t0\t0.5\t1\t0.5\t\n",
        ";MALLET topic 0;MALLET topic 1\npg11.txt;0,25;75%\n007;0,5;,5\n",
    ],
)
def test_features_from_mallet_or_a_table(tmp_path, text):
    (path := tmp_path / "features.txt").write_text(text)
    scores, problems = read_features(path, ITEMS)
    assert scores[["MALLET topic 0", "MALLET topic 1"]].T.to_dict("list") == {"pg11": [0.25, 0.75], "007": [0.5, 0.5]}
    assert not problems


@pytest.mark.parametrize(
    ("thousands", "fraction"), [("1,200", "0.125"), ("1.200", "0,125"), ("1 200", "0,125"), ("1,200.0", "0.125")]
)
def test_other_numbers_tell_thousands_from_decimals(tmp_path, thousands, fraction):
    (path := tmp_path / "f.csv").write_text(f"id;x;y\na;{thousands};{fraction}\nb;999;1{fraction[1:]}\n")
    assert read_features(path, ITEMS)[0].to_dict("list") == {"x": [1200, 999], "y": [0.125, 1.125]}


def test_thousands_or_decimals_are_not_guessed(tmp_path):
    (path := tmp_path / "f.csv").write_text("id;x\na;999\nb;1,200\n")
    with pytest.raises(StudyError, match="line 3: 1,200 may have decimals or thousands"):
        read_features(path, ITEMS)


def test_a_full_stop_makes_no_other_value():
    assert [value_key(cell) for cell in ("Yes.", "2.", "2.0", "...")] == ["yes", "2", "2", "..."]


def test_what_is_no_feature_is_reported(tmp_path):
    (path := tmp_path / "f.csv").write_text("id,genre,x\na,novel,1\na,novel,1\nb,tale,2\nb,tale,3\nc,tale,n/a\n")
    scores, problems = read_features(path, ITEMS)
    assert scores["x"].dropna().to_dict() == {"a": 1}
    assert [problem.line for problem in problems] == [None, 6, 4, 5]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False), st.text())
def test_numbers_survive_a_decimal_comma_and_no_text_breaks_a_cell(value, text):
    assert number(repr(value).replace(".", ",")) == value
    assert isinstance(number(text), float)
    assert value_key(f"x{text} ") == value_key(f" X{text}")
