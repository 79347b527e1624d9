import json
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.core.folders import files_under
from tellshow_assets.labels.quote import merge_repeats, tidy_tags
from tellshow_assets.labels.settings import Site
from tellshow_assets.labels.sources.files import read_files
from tellshow_assets.labels.sources.pages import read_page
from tellshow_assets.labels.sources.tables import split_tags
from tellshow_assets_tests.labels.site import CHALLENGE, goodreads, sparknotes

THEME = "https://example.org/lit/book/quotes/theme/social-class/"


def read(folder, files, sites=None):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return read_files(files_under(folder), sites or {})


def described(harvest):
    return [(quote.text, quote.title, quote.author, quote.tags, quote.source) for quote in harvest.quotes]


@pytest.mark.parametrize(
    "cell", ["Love, war", "love; war;", "love|war", '["love", "war"]', "['love', 'war']", "[love, war]"]
)
def test_tags_however_they_are_listed(cell):
    assert split_tags(cell) == ("love", "war")


def test_a_theme_may_hold_commas():
    assert split_tags("Love, Sex, and Marriage; Class") == ("love, sex, and marriage", "class")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("abÉ ,;'\"[]\\\n\t")))
def test_a_list_of_tags_survives_json(tags):
    assert split_tags(json.dumps(tags, ensure_ascii=False)) == tidy_tags(tags)


def test_a_table_takes_its_source_from_its_name_and_reports_empty_rows(tmp_path):
    harvest = read(
        tmp_path, {"LitCharts.csv": "Book,Quote,Themes\nEmma,Some  words,War\nEmma,,Love\nEmma,Some words,Time\n"}
    )
    assert [(quote.source, quote.tags) for quote in merge_repeats(harvest.quotes)] == [("litcharts", ("war", "time"))]
    assert [problem.line for problem in harvest.rows] == [3]


def test_goodreads(tmp_path):
    page = goodreads(("“Yes,” she<br>said, <i>twice</i>.", "love", "social-class"), ("No tags ― none",))
    harvest = read(tmp_path, {"page.html": page, "page_files/advert.html": "<p>Buy</p>"})
    assert described(harvest) == [
        ("“Yes,” she said, twice.", "Truck Nine", "A. Writer", ("love", "social-class"), "goodreads"),
        ("No tags ― none", "Truck Nine", "A. Writer", (), "goodreads"),
    ]
    assert harvest.files == []


def test_goodreads_with_a_linked_author_and_the_title_in_the_heading():
    text = "“Words” ― <a class=authorOrTitle href=/author/show/1>Ann</a>"
    page = f"<a class=bookTitle>Emma</a><div class=quoteDetails><div class=quoteText>{text}</div></div>"
    assert described(read_page(page, "page.html", {})) == [("Words", "Emma", "Ann", (), "goodreads")]


@pytest.mark.parametrize("head", [f'<link rel="canonical" href="{THEME}">', f"<!-- saved from url=(0055){THEME} -->"])
def test_sparknotes_has_its_theme_in_its_address(tmp_path, head):
    harvest = read(tmp_path, {"page.htm": sparknotes("2. First line,", "second line.", head=head)})
    assert described(harvest) == [("First line, second line.", None, None, ("social class",), "sparknotes")]


def test_a_page_saved_as_one_file(tmp_path):
    message = EmailMessage()
    message.add_related(
        sparknotes("Café"), subtype="html", cte="quoted-printable", headers=[f"Content-Location: {THEME}"]
    )
    assert described(read(tmp_path, {"page.mhtml": message.as_string()}))[0][::3] == ("Café", ("social class",))


def test_a_profile_of_ones_own(tmp_path):
    page = "<h1>Emma</h1><li class=q>Some words <b>War</b><b>Time</b></li>"
    harvest = read(tmp_path, {"page.html": page}, {"guide": Site(quote="li.q", tags="b", page_title="h1")})
    assert described(harvest) == [("Some words", "Emma", None, ("war", "time"), "guide")]


@pytest.mark.parametrize("mistake", [{"quote": "div["}, {"quote": "p", "tag_in_address": "/theme/"}])
def test_a_mistaken_profile_is_refused(mistake):
    with pytest.raises(ValueError, match=r"selector|brackets"):
        Site(**mistake)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.html", "<p>Hello</p>", "no quote"),
        ("a.html", "<!-- never closed", "no quote"),
        ("a.html", CHALLENGE, "challenge"),
        ("a.html", sparknotes("Words", head='<link rel=canonical href="/lit/b/quotes/character/anne/">'), "theme"),
        ("a.csv", "quote,title\nWords,Emma\n", "no column `tags`"),
        ("a.csv", "quote,tags\n", "no rows"),
        ("a.json", "[1]", "keyed by passage id"),
        ("a.json", "{", "valid JSON"),
        ("a.mht", "Content-Type: message/rfc822\n\n" * 1100, "no page"),
        ("a.pdf", "x", "no table"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_without_quotes_is_reported(tmp_path, name, text, cause):
    harvest = read(tmp_path, {name: text})
    assert harvest.quotes == []
    assert cause in harvest.files[0].reason


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from([*goodreads(("Words", "war"), after="http://[").split(">"), "<", "&", "\v"]), max_size=30)
)
def test_a_damaged_page_gives_quotes_or_a_reason(pieces):
    page = read_page(">".join(pieces), "page.html", {})
    assert bool(page.quotes) != bool(page.fault)


def test_a_control_character_in_a_quote():
    assert read_page(goodreads(("Some\vwords", "war")), "page.html", {}).quotes[0].text == "Some words"


def test_half_an_emoji_is_dropped_from_a_tag():
    assert split_tags('["love\\ud83d"]') == ("love",)


VALUES = st.recursive(
    st.sampled_from([None, True, 0, 42, 42.0, 1e99, "", "42", "Some words", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["site", ""]), inner),
    max_leaves=4,
)
RELEASED = {"passage_start": "It was", "passage_end": "over.", "passage_len": 42, "tags": {"site": ["war"]}}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dictionaries(st.sampled_from([*RELEASED, "themes"]), VALUES, max_size=2))
def test_a_released_passage_gives_a_quote_or_a_reason(tmp_path_factory, changes):
    harvest = read(tmp_path_factory.mktemp("labels"), {"a.json": json.dumps({"1": RELEASED | changes})})
    assert bool(harvest.quotes) != bool(harvest.files + harvest.rows)
