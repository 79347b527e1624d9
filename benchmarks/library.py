"""Studies and passages of any number, made of a corpus's books."""

import shutil
from collections import Counter
from collections.abc import Collection
from itertools import islice, zip_longest
from pathlib import Path

from tellshow_assets.core.digests import digest
from tellshow_assets.core.downloads import shared_cache
from tellshow_assets.corpus.formats import read_book
from tellshow_assets.corpus.passages import cut_paragraphs
from tellshow_assets.pipeline.study import Study, load_study

SWAPPED_WORDS = 5000


def paragraphs(path: Path) -> list[str]:
    return [paragraph for chapter in read_book(path).chapters for paragraph in chapter.paragraphs]


def book_files(corpus: Path) -> list[Path]:
    return sorted((corpus / "books").glob("*.txt"))


def passages(corpus: Path, count: int, most_books: int | None = None) -> list[tuple[str, str]]:
    """Book and text of passages of nearly full length, from the middle of each book in turn."""
    books = []
    for path in book_files(corpus)[: most_books or count]:
        texts = [(path.stem, text) for text, words in cut_paragraphs(paragraphs(path), 250) if words >= 180]
        books.append(texts[len(texts) // 2 :])
    return list(islice(filter(None, (each for turn in zip_longest(*books) for each in turn)), count))


def copy_corpus(corpus: Path, study: Path, without: Collection[str] = ()) -> None:
    """Its books, metadata and labels, but for files of these names."""
    unwanted = shutil.ignore_patterns(".*", "study.toml", "annotations", "codebook.*", "results", *without)
    shutil.copytree(corpus, study, ignore=unwanted, copy_function=shutil.copyfile)
    for folder in (study, study / "books"):
        folder.chmod(0o755)  # the corpus may be read-only


def kept_study(corpus: Path, name: str, settings: str, without: Collection[str] = ()) -> Study:
    """A copy that stays between runs, so that nothing is retold twice."""
    folder = shared_cache() / f"bench-{name}-{digest(corpus.resolve())[:8]}"
    if not folder.exists():
        copy_corpus(corpus, folder, without)
    (folder / "study.toml").write_text(settings, encoding="utf-8")
    return load_study(folder)


def multiply(corpus: Path, study: Path, times: int) -> None:
    """The corpus, and further books in which each common word stands for one about as common.

    Plain copies would be recognised and left out, and their retellings would come from the cache.
    """
    copy_corpus(corpus, study)
    for path in book_files(corpus) if times > 1 else []:
        book = [paragraph.split() for paragraph in paragraphs(path)]
        counts = Counter(word for words in book for word in words if word.isalpha() and word.islower())
        common = [word for word, _ in counts.most_common(SWAPPED_WORDS)]
        for shift in range(1, times):
            swap = {word: common[rank ^ shift] for rank, word in enumerate(common) if rank ^ shift < len(common)}
            text = "\n\n".join(" ".join(map(swap.get, words, words, strict=True)) for words in book)
            (study / "books" / f"{path.stem}-variant-{chr(ord('a') + shift)}.txt").write_text(text, encoding="utf-8")
