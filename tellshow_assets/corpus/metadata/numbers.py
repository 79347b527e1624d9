"""Years and volume numbers, as bibliographies, title pages and spreadsheets write them."""

import re

from tellshow_assets.sheets.sheet import name_key

YEAR = r"(?:1\d{3}|20\d\d)"
YEAR_IN_TEXT = re.compile(rf"(?<!\d){YEAR}(?!\d)")
YEAR_AS_NUMBER = re.compile(r"([12][,.' \xa0\u202f]?\d{3}|\d{3})(?:[.,]0{1,2})?")  # 1,813 or 1813.0
COMPACT_DATE = re.compile(rf"({YEAR})[01]\d[0-3]\d")
ANCIENT = re.compile(r"(?:ca?\.? ?)?(?:(?P<bc>\d{1,4}) ?b\.?c\.?e?\.?|(\d{1,3}) ?(?:ad|ce)|ad (\d{1,3}))")
VAGUE = re.compile(
    r"\d['’]?(?:s|er)\b|[<>]|\b(?:before|after|pre|post|or|between|century|vor|nach|oder|avant|apr[eè]s|ou|bce?)\b"
)
TIME_OF_DAY = re.compile(r"\d\d?:\d\d.*?(?:[+-]\d{4}|(?= )|$)")
LONGEST_SERIAL = 25  # years; a wider range is a period or a life, not a publication

ROMAN_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = [tens + ones for tens in ("", "x", "xx", "xxx") for ones in ROMAN_ONES]
COUNTED = (
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "eins zwei drei vier fünf sechs sieben acht neun zehn",
    "erster zweiter dritter vierter fünfter sechster siebenter achter neunter zehnter",
    "premier deuxième troisième quatrième cinquième sixième septième huitième neuvième dixième",
    " ".join(ROMAN),
)
NUMBER_WORDS = {name_key(word): number for words in COUNTED for number, word in enumerate(words.split(), 1)}


def parse_year(text: str) -> int | None:
    """The year in `1813`, `c. 1850`, `1871-72` or a date. None for `1850s` or `before 1850`."""
    text = text.strip().casefold()
    if number := YEAR_AS_NUMBER.fullmatch(text) or COMPACT_DATE.fullmatch(text):
        year = int(re.sub(r"\D", "", number[1]))
        return year if 0 < year < 2100 else None
    if ancient := ANCIENT.fullmatch(text):
        return -int(ancient["bc"]) if ancient["bc"] else int(ancient[2] or ancient[3])
    years = [int(year) for year in YEAR_IN_TEXT.findall(TIME_OF_DAY.sub("", text))]
    if not years or VAGUE.search(text) or max(years) - min(years) > LONGEST_SERIAL:
        return None
    return min(years)


def parse_number(word: str) -> int | None:
    """2 for `2`, `2nd`, `II`, `two`, `second` or `Zweiter`."""
    if digits := re.fullmatch(r"(\d{1,3})(?:st|nd|rd|th|er|e)?", word, re.IGNORECASE):
        return int(digits[1])
    return NUMBER_WORDS.get(name_key(word))


def parse_volume(text: str) -> int | None:
    """The first number in a cell such as `2`, `v2`, `Vol. II` or `2 of 3`."""
    if text.startswith("#DIV/0"):  # a spreadsheet's error
        return None
    numbers = map(parse_number, re.findall(r"\d+|(?![vV]\.? ?\d)[^\W\d_]+", text))
    return next((number for number in numbers if number is not None), None)
