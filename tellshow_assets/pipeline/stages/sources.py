"""The settings and files that stages read. Each source is an asset in Dagster, and a reason to be out of date."""

from collections.abc import Callable, Iterable
from pathlib import Path

from tellshow_assets import sheets
from tellshow_assets.core.digests import content_digest
from tellshow_assets.core.folders import files_under, printable
from tellshow_assets.corpus.formats import registered_code
from tellshow_assets.corpus.shelf import book_files, metadata_files
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import model_files
from tellshow_assets.pipeline.own_output import own_output
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.settings import Vocabulary
from tellshow_assets.topics.user_labels import label_files
from tellshow_assets.validation.settings import Concept
from tellshow_assets.warehouse.output_files import recognise

Files = dict[str, Path]
_ONLY_HOW_ASKED = {"api_key_env", "concurrency", "timeout", "retries", "input_price", "output_price", "spending_cap"}
_KEYS = ("rating_key", "drawn_passages")
_NO_ANNOTATIONS = ("readme", "license", "codebook", *_KEYS)


def _books(study: Study) -> Files:
    return book_files(study.folder, [*_metadata(study).values(), *study.named_files])


def _metadata(study: Study) -> Files:
    return _by_name(study, metadata_files(study.folder, study.settings.corpus.metadata))


def _labels(study: Study) -> Files:
    files = files_under(study.folder / "labels").items()
    return {f"labels/{name}": path for name, path in files if path.stem.lower() != "readme"}


def _annotations(study: Study) -> Files:
    """The tables of annotations and ratings, by their paths under annotations/."""
    files, named = files_under(study.folder / "annotations").items(), study.named_files
    return {name: path for name, path in files if path not in named and not _is_no_annotation(name, path)}


def _is_no_annotation(name: str, path: Path) -> bool:
    """A key or codebook in a copy of the results goes the way of the rest."""
    return path.stem.lower() in _NO_ANNOTATIONS and not _is_stray(name, path)


def _is_stray(name: str, path: Path) -> bool:
    """The exported table of a key's name has other columns than the key."""
    output = recognise(path)
    return output is not None and not output.has_more_columns and ("/" in name or output.table in _KEYS)


def _key(stem: str) -> Callable[[Study], Files]:
    find = _tables_called(stem, "annotations")
    return lambda study: {name: path for name, path in find(study).items() if not _is_stray(path.name, path)}


def _tables_called(stem: str, *folders: str) -> Callable[[Study], Files]:
    def find(study: Study) -> Files:
        paths = (path for folder in folders for path in sorted((study.folder / folder).glob("*")))
        return _by_name(study, (p for p in paths if p.stem.lower() == stem and p.suffix.lower() in sheets.SUFFIXES))

    return find


def _by_name(study: Study, paths: Iterable[Path]) -> Files:
    return {str(path).removeprefix(str(study.folder)).lstrip("/\\"): path for path in paths}


_FINDERS: dict[str, Callable[[Study], Files]] = {
    "books": _books,
    "metadata": _metadata,
    "labels": _labels,
    "themes": _tables_called("themes", "."),
    "topic labels": lambda study: _by_name(study, label_files(study.folder)),
    "annotations": _annotations,
    "codebook": _tables_called("codebook", ".", "annotations"),
}


def _sorted_out(study: Study, kind: str) -> tuple[Files, Files]:
    """The files to read, and those that are our own output. One that study.toml names is read in any case."""
    files = _FINDERS[kind](study)
    ours = own_output(study.folder, kind, files)
    skipped = {name: files[name] for name in ours if files[name] not in study.named_files}
    return {name: path for name, path in files.items() if name not in skipped}, skipped


def _theirs(kind: str) -> Callable[[Study], Files]:
    return lambda study: _sorted_out(study, kind)[0]


def passed_over(study: Study) -> Files:
    """Our own output where input is looked for, by its path in the study."""
    paths = (path for kind in _FINDERS for path in _sorted_out(study, kind)[1].values())
    return {printable(path.relative_to(study.folder).as_posix()): path for path in paths}


def tables_read(study: Study) -> set[str]:
    """The fingerprints of the tables that look like our own output, and are read all the same."""
    paths = (path for kind in _FINDERS for path in _sorted_out(study, kind)[0].values())
    return {content_digest(path) for path in paths if recognise(path)}


def _of_concepts(name: str, *keys: str, files: Callable[[Concept], Iterable[str]] = lambda concept: ()) -> Source:
    def named(study: Study) -> Files:
        return {file: study.folder / file for concept in study.settings.concept for file in files(concept)}

    return Source(name, tuple(f"concept.{key}" for key in ("name", *keys)), named)


def language_model(name: str, lm: LanguageModel) -> Source:
    """A model on disk counts by its files' sizes and dates, since it may have many gigabytes."""

    def described(study: Study) -> object:
        stats = ((path.name, path.stat()) for path in model_files(lm, study.folder))
        return lm.model_dump(exclude=_ONLY_HOW_ASKED), [(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats]

    def imported(study: Study) -> Files:
        return {lm.file: study.folder / lm.file} if lm.backend == "import" and lm.file else {}

    return Source(name, files=imported, value=described)


BOOKS = Source("books", files=_theirs("books"), value=lambda study: registered_code(), is_file=True)
METADATA = Source("metadata", files=_theirs("metadata"), is_file=True)
LABELS = Source("labels", files=_theirs("labels"), is_file=True)
THEMES = Source("themes", files=_theirs("themes"), is_file=True)
TOPIC_LABELS = Source("topic_labels", files=_theirs("topic labels"), is_file=True)
ANNOTATIONS = Source("annotations", files=_theirs("annotations"), is_file=True)
CODEBOOK = Source("codebook", files=_theirs("codebook"), is_file=True)
RATING_KEY = Source("rating_key", files=_key("rating_key"), is_file=True)
DRAWN_PASSAGES = Source("drawn_passages", files=_key("drawn_passages"), is_file=True)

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
NAMES = Source("vocabulary.names", tuple(f"vocabulary.{key}" for key in _NAMING))
FILTERS = Source(
    "vocabulary.filters", tuple(f"vocabulary.{key}" for key in Vocabulary.model_fields if key not in _NAMING)
)
VOCABULARY = (NAMES, FILTERS)
LEMMAS = Source.setting("lda.lemmas")
CHUNKS = Source.setting("lda.chunk_words")
EMBEDDER = Source.setting("showtell")
K = Source.setting("topics.k")
SEEDS = Source.setting("topics.seeds")
SEED_WORDS = Source.setting("topics.seed_words")
ITERATIONS = Source.setting("topics.iterations")
ANNOTATOR_COLUMNS = Source.setting("validation.annotator_columns")
MIN_AGREEMENT = Source.setting("validation.min_agreement")
TESTS = Source("validation.tests", ("validation.min_class", "validation.significance", "validation.resamples"))
VECTORS = Source.setting("validation.vectors")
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
