"""The stage that draws the passages to retell and model."""

from fnmatch import fnmatch

from tellshow_assets.corpus.sample import study_sample
from tellshow_assets.corpus.tables import PASSAGES, SAMPLED_PASSAGES
from tellshow_assets.labels.tables import PASSAGE_THEMES
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import BOOK_NAMES, load_book_names


def _sample(inputs: Inputs) -> Built:
    passages = inputs.sql("""
        SELECT passage_id, book_id, kind, words,
            passage_id IN (SELECT passage_id FROM passage_themes WHERE theme IS NOT NULL) AS labelled
        FROM passages ORDER BY passage_id""")
    patterns, books = inputs.settings.topics.place_only, set(passages["book_id"])
    names = load_book_names(inputs).query("not is_former")[["book_id", "file"]].to_numpy()
    placed = {book for book, file in names if any(fnmatch(file.lower(), pattern.lower()) for pattern in patterns)}
    passages["fitted"] = ~passages["book_id"].isin(placed)
    sample = study_sample(passages, inputs.settings.corpus.sample)
    chunks = sample[sample["kind"] == "chunk"]
    missed = len(books) - chunks["book_id"].nunique() if len(chunks) else 0
    notes = [f"{missed:,} books have no passage in the sample. Raise `sample` to include them."] if missed else []
    notes += ["No book's file fits `place_only`, so all books are fitted."] if patterns and not placed else []
    return Built({SAMPLED_PASSAGES: sample}, notes)


SAMPLE_STAGE = Stage(
    "sampled_passages",
    "books",
    "The passages to retell and model: some of every book, and all that are labelled.",
    _sample,
    writes=[SAMPLED_PASSAGES],
    reads=[*BOOK_NAMES, PASSAGES, PASSAGE_THEMES],
    sources=[sources.SAMPLE, sources.PLACE_ONLY],
)
