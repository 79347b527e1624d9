"""Books to topics by the recipe of Lucy et al.: `tellshow run`, beside a one-at-a-time pipeline, spaCy and MALLET.

Both summarize with the same model, and find names with spaCy's small pipeline, where the paper has its slow one.
"""

import tempfile
import time
from pathlib import Path

import spacy
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks import mallet
from benchmarks.library import book_files, copy_corpus
from benchmarks.measuring import TELLSHOW, corpus_folder, measure, peer, show
from benchmarks.retelling import job_for
from tellshow_assets.results import connect
from tellshow_assets.topics.pipelines import find_pipeline

SMALL, LARGE = (3, 20, 5), (12, 600, 50)  # books, passages and topics
SETTINGS = """
corpus.sample = {passages}
lm.laptop.backend = "local"
retell.prompts = ["summarize"]
vocabulary = {{ preset = "paper", pipeline = "en_core_web_sm", min_documents = {least} }}
topics = {{ methods = ["retell"], k = [{k}], seeds = 1 }}
"""


def least_documents(passages: int) -> int:
    return 5 if passages > 100 else 2


def ours(books: int, passages: int, k: int) -> tuple[float, list[tuple[str, str, int]]]:
    """Its seconds, and each passage with its retelling and that one's tokens."""
    with tempfile.TemporaryDirectory() as scratch:
        study = Path(scratch, "study")
        copy_corpus(
            corpus_folder(),
            study,
            ["labels", "metadata.*", *(path.name for path in book_files(corpus_folder())[books:])],
        )
        (study / "study.toml").write_text(SETTINGS.format(passages=passages, k=k, least=least_documents(passages)))
        seconds = measure([*TELLSHOW, "run", study]).seconds
        with connect(study) as db:
            query = "SELECT p.text, r.text, completion_tokens FROM retellings r JOIN passages p USING (passage_id)"
            return seconds, db.sql(query).fetchall()


def their_topics(retellings: list[str], k: int) -> float:
    """Seconds from retellings to topics."""
    started = time.perf_counter()
    docs = spacy.load(find_pipeline("en_core_web_sm", Path())).pipe(retellings)
    words = [
        [word.lower_ for word in doc if word.is_alpha and len(word) > 2 and word.ent_type_ != "PERSON"] for doc in docs
    ]
    kept = CountVectorizer(analyzer=list, min_df=least_documents(len(words)), max_df=0.25).fit(words).vocabulary_
    mallet.sweep([" ".join(word for word in bag if word in kept) for bag in words], [(k, 1)], 1000, threads=1)
    return time.perf_counter() - started


def main() -> None:
    mallet.fetch()
    seconds, rows = ours(*SMALL)
    found = peer("transformers", job_for("summarize", [passage for passage, _, _ in rows]) | {"batch": 1})
    theirs = found["whole"] + their_topics(found["texts"], SMALL[2])
    table = [[len(rows), f"{seconds:.0f}", f"{theirs:.0f}", f"{theirs / seconds:.1f}"]]
    seconds, rows = ours(*LARGE)
    # It would take hours, so its rate above is applied to our tokens, of which a loop that we cut short has fewer.
    retelling = found["seconds"] / sum(found["written"]) * sum(tokens for _, _, tokens in rows)
    theirs = retelling + their_topics([retold for _, retold, _ in rows], LARGE[2])
    table.append([len(rows), f"{seconds:.0f}", f"{theirs:.0f}, estimated", f"{theirs / seconds:.1f}"])
    show(["passages", "`tellshow run`, s", "the paper's way, s", "×"], table)


if __name__ == "__main__":
    main()
