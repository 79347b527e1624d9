"""Languages from their names, and from a text."""

import pytest

from tellshow_assets.corpus.document import Chapter, Document
from tellshow_assets.corpus.language import detect_language, language_code

PROSE = {
    "en": "She walked down to the river that evening, and thought of what her brother had said.",
    "de": "Sie ging an jenem Abend zum Fluss hinunter und dachte an das, was ihr Bruder gesagt hatte.",
    "fr": "Elle descendit ce soir-là vers la rivière, en pensant à ce que son frère lui avait dit.",
}


@pytest.mark.parametrize("language", PROSE)
def test_a_preface_or_letter_in_another_language_does_not_decide(language):
    story = [PROSE[language]] * 20
    chapters = [Chapter("Preface", [PROSE["en"]] * 10), Chapter("I", [*story, PROSE["fr"], *story])]
    assert detect_language(Document(chapters)) == language


def test_a_single_paragraph():
    assert detect_language(Document([Chapter(None, [PROSE["de"]])])) == "de"


@pytest.mark.parametrize(
    "name", ["de", "DE", "de-AT", "de_DE", "ger", "deu", "German", "deutsch", "allemand", "German (Swiss)"]
)
def test_names_and_codes(name):
    assert language_code(name) == "de"


@pytest.mark.parametrize("name", ["", "NA", "Elvish", "English, French", "und"])
def test_what_is_no_one_language(name):
    assert language_code(name) is None
