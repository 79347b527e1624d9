"""The settings and files that stages read. Each source is an asset in Dagster, and a reason to be out of date."""

from collections.abc import Callable, Iterable
from pathlib import Path

from tellshow_assets.core.digests import content_digest
from tellshow_assets.corpus.formats import registered_code
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import model_files
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.study import Study
from tellshow_assets.pipeline.study_files import Files, brought_in, key_file, theirs
from tellshow_assets.topics.settings import Vocabulary
from tellshow_assets.validation.settings import Concept

_ONLY_HOW_ASKED = {"api_key_env", "concurrency", "timeout", "retries", "input_price", "output_price", "spending_cap"}


def _of_concepts(name: str, *keys: str, files: Callable[[Concept], Iterable[str]] = lambda concept: ()) -> Source:
    def named(study: Study) -> Files:
        return {file: study.folder / file for concept in study.settings.concept for file in files(concept)}

    return Source(name, tuple(f"concept.{key}" for key in ("name", *keys)), named)


def _sizes_and_dates(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    """A model on disk counts by these, since it may have many gigabytes."""
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]


def _embedder(study: Study) -> object:
    return _sizes_and_dates(model_files(LanguageModel(model=study.settings.showtell.model), study.folder))


def _pipelines(study: Study, names: Iterable[str]) -> object:
    """Those that are folders, by the file in which spaCy describes each."""
    return [content_digest(path) for name in names for path in sorted((study.folder / name).rglob("meta.json"))]


def _taggers(study: Study) -> object:
    return _pipelines(study, [study.settings.vocabulary.pipeline, *study.settings.vocabulary.pipelines.values()])


def _vectors(study: Study) -> object:
    return _pipelines(study, study.settings.validation.vectors.values())


def language_model(name: str, lm: LanguageModel) -> Source:
    def described(study: Study) -> object:
        return lm.model_dump(exclude=_ONLY_HOW_ASKED), _sizes_and_dates(model_files(lm, study.folder))

    def imported(study: Study) -> Files:
        return {lm.file: study.folder / lm.file} if lm.backend == "import" and lm.file else {}

    return Source(name, files=imported, value=described)


BOOKS = Source("books", files=theirs("books"), value=lambda study: registered_code(), is_file=True)
METADATA = Source("metadata", files=theirs("metadata"), is_file=True)
LABELS = Source("labels", files=theirs("labels"), is_file=True)
THEMES = Source("themes", files=theirs("themes"), is_file=True)
TOPIC_LABELS = Source("topic_labels", files=theirs("topic labels"), is_file=True)
ANNOTATIONS = Source("annotations", files=theirs("annotations"), is_file=True)
CODEBOOK = Source("codebook", files=theirs("codebook"), is_file=True)
RATING_KEY = Source("rating_key", files=key_file("rating_key"), is_file=True)
DRAWN_PASSAGES = Source("drawn_passages", files=key_file("drawn_passages"), is_file=True)
RECORD = Source("record", files=brought_in, is_file=True)

ENCODING = Source.setting("corpus.encoding")
PASSAGE_WORDS = Source.setting("corpus.passage_words")
GUTENBERG = Source("corpus.gutenberg", ("corpus.gutenberg", "corpus.gutenberg_query", "corpus.mirror"))
SAMPLE = Source.setting("corpus.sample")
PLACE_ONLY = Source.setting("topics.place_only")
QUOTE_SITES = Source("labels.addresses", ("labels.addresses", "labels.max_pages", "labels.pause", "labels.site"))
FREQUENT_TAGS = Source.setting("labels.frequent")
MAX_FAILURES = Source.setting("retell.max_failures")
LANGUAGE = Source.setting("retell.language")
_NAMING = ("names", "keep", "pipeline", "pipelines")
NAMES = Source("vocabulary.names", tuple(f"vocabulary.{key}" for key in _NAMING), value=_taggers)
FILTERS = Source(
    "vocabulary.filters", tuple(f"vocabulary.{key}" for key in Vocabulary.model_fields if key not in _NAMING)
)
VOCABULARY = (NAMES, FILTERS)
LEMMAS = Source.setting("lda.lemmas")
CHUNKS = Source.setting("lda.chunk_words")
EMBEDDER = Source("showtell", ("showtell",), value=_embedder)
K = Source.setting("topics.k")
SEEDS = Source.setting("topics.seeds")
SEED_WORDS = Source.setting("topics.seed_words")
ITERATIONS = Source.setting("topics.iterations")
ANNOTATOR_COLUMNS = Source.setting("validation.annotator_columns")
MIN_AGREEMENT = Source.setting("validation.min_agreement")
TESTS = Source("validation.tests", ("validation.min_class", "validation.significance", "validation.resamples"))
VECTORS = Source("validation.vectors", ("validation.vectors",), value=_vectors)
RATINGS = Source("validation.ratings", ("validation.ratings", "validation.rated_models", "validation.rated_passages"))
CODES = _of_concepts("concept.codes", "column", "features", files=lambda concept: concept.features)
SIDES = _of_concepts("concept.values", "yes", "no")
DEFINITIONS = _of_concepts("concept.definition", "definition")
CANDIDATES = _of_concepts("concept.candidates", "models", "topics", "strongest", "feature_columns")
WORD_LISTS = _of_concepts("concept.word_lists", "seed_words", "word_lists", files=lambda concept: concept.word_lists)
DRAWS = _of_concepts(
    "concept.keywords",
    *("column", "annotate", "keywords", "widen", "not_keywords", "random_share"),
    files=lambda concept: [entry for entry in concept.keywords if entry.endswith(".txt")],
)
GRIDS = _of_concepts("concept.grid", "grid")
QUESTIONS = Source.setting("question")
BOOK_TEXT = Source.setting("report.book_text")
