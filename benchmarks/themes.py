"""How well topics agree with a corpus's labels: show and tell beside BERTopic, and what each ingredient adds."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from tabulate import tabulate

from benchmarks.studies import kept_study
from tellshow_assets.defs.corpus import load_passages
from tellshow_assets.defs.graph import study_stages
from tellshow_assets.defs.showtell import book_names, embedded_texts, study_embedder
from tellshow_assets.folders import SAMPLE
from tellshow_assets.lm.grid import grid
from tellshow_assets.study import Study
from tellshow_assets.topics.embedding import unit
from tellshow_assets.topics.masking import mask
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.search import Index
from tellshow_assets.topics.showtell import Embedded, fit_showtell
from tellshow_assets.validation.scores.labelled import ranked_topics
from tellshow_assets.validation.scores.pairwise import pair_scores, paired_difference
from tellshow_assets.warehouse.stages import Run

SETTINGS = """
corpus.sample = 0
lm.laptop.backend = "local"
retell.prompts = ["theme", "idea", "subject", "stakes"]
"""
SEEDS = range(1, 11)
Method = Callable[[int, int], np.ndarray]  # from k and seed to each passage's weights


def prepare(study: Study) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray, Embedded, Embedded, float]:
    """The labelled passages, their labels, and their embeddings: unmasked, with one retelling, and with four."""
    stages, cells = study_stages(study), grid(study.settings)[0]
    with Run(study.private, stages, [stage.name for stage in stages]) as run:
        for stage in stages:
            if stage.group in {"corpus", "labels", "retellings"} or stage.name == f"vocabulary_{cells[0].name}":
                run.refresh(stage.name)
        passages, tiles = load_passages(run), load_passages(run, sampled=False).query("kind == 'chunk'")
        books = tiles[tiles["book_id"].isin(passages["book_id"])].groupby("book_id")
        names = {book_id: book_names(study, run, rows) for book_id, rows in books}
        embedder = study_embedder(study, run)
        masked = [mask(text, names[book_id]) for text, book_id in passages[["text", "book_id"]].to_numpy()]
        index = Index(passages["passage_id"].to_numpy(str), embedder.embed(masked, run.cache))
        one, four = (embedded_texts(study, run, own, index) for own in (cells[:1], cells))
        labels = run.working.query("FROM passage_themes JOIN passages USING (passage_id) WHERE theme IS NOT NULL")
    assert one and four
    next(embedder.compute(["Loading is not timed."]))
    started = time.perf_counter()
    unmasked = np.array(list(embedder.compute(passages["text"].tolist())))
    return passages, labels, unmasked, one, four, time.perf_counter() - started


def bertopic(texts: list[str], ks: list[int]) -> tuple[Method, float]:
    """Its weights, and the seconds that sentence-transformers took to embed the texts."""
    with tempfile.TemporaryDirectory() as scratch:
        job, result = Path(scratch, "job.json"), Path(scratch, "result.npz")
        job.write_text(json.dumps({"texts": texts, "ks": ks, "seeds": list(SEEDS)}))
        script = Path(__file__).with_name("peers") / "with_bertopic.py"
        subprocess.run([os.environ["PEERS_PYTHON"], script, job, result], check=True, stderr=subprocess.DEVNULL)
        found = dict(np.load(result))
    return lambda k, seed: found[f"{k} {seed}"], float(found["seconds"])


def centred(vectors: np.ndarray) -> np.ndarray:
    return unit(vectors - vectors.mean(axis=0))


def k_means(vectors: np.ndarray) -> Method:
    return lambda k, seed: np.exp(vectors @ unit(KMeans(k, random_state=seed).fit(vectors).cluster_centers_).T)


def unseen_books(texts: Embedded, books: pd.Series) -> Method:
    """Fitted without the retellings of every other book, whose passages are then placed."""
    kept = np.flatnonzero(pd.factorize(books, sort=True)[0][texts.retold] % 2)
    half = replace(texts, retold=texts.retold[kept], told=texts.told[kept], bags=[texts.bags[each] for each in kept])
    return lambda k, seed: fit_showtell(half, k, seed, {}).scores


def row(found: list[pd.DataFrame], theirs: list[pd.DataFrame], labels: pd.DataFrame) -> list[str]:
    scores = pd.concat([pair_scores(labels, topics, rounds=1) for topics in found])["value"].groupby(level=0).mean()
    gain = paired_difference(labels, found, theirs).loc["precision"]
    largest = max(topics.query("rank == 1")["topic"].value_counts(normalize=True).max() for topics in found)
    return [
        *(f"{scores[name]:.3f}" for name in ("precision", "precision_lift", "precision_lift_across_books", "recall")),
        f"{gain['value']:+.3f} ({gain['low']:+.3f} to {gain['high']:+.3f})",
        f"{largest:.1%}",
    ]


def main() -> None:
    corpus = Path(sys.argv[1]) if sys.argv[1:] else SAMPLE
    passages, labels, unmasked, one, four, seconds = prepare(kept_study(corpus, "themes", SETTINGS))
    ks = [k for k in (50, 200) if 4 * k <= len(passages)] or [8]
    peer, peer_seconds = bertopic(passages["text"].tolist(), ks)
    told = np.zeros_like(one.shown)
    told[one.retold] = centred(one.told)
    methods: dict[str, Method] = {
        "BERTopic": peer,
        "k-means on centred embeddings": k_means(centred(unmasked)),
        "+ names masked": k_means(centred(one.shown)),
        "+ the retelling": k_means(unit(centred(one.shown) + told)),
        "**+ soft consensus: `showtell`**": lambda k, seed: fit_showtell(one, k, seed, {}).weights,
        "+ three more short retellings": lambda k, seed: fit_showtell(four, k, seed, {}).weights,
        "`showtell`, all inferred, half of the books unseen": unseen_books(one, passages["book_id"]),
    }
    none = np.empty(0)
    for k in ks:
        found = {
            name: [ranked_topics(Fit(none, none, one.passage_ids, method(k, seed)), labels) for seed in SEEDS]
            for name, method in methods.items()
        }
        columns = [f"k = {k}", "precision", "lift", "across books", "recall", "against BERTopic", "largest topic"]
        rows = [[name, *row(each, found["BERTopic"], labels)] for name, each in found.items()]
        print(tabulate(rows, columns, "github", disable_numparse=True), end="\n\n")
    print(f"Embedding {len(passages)} passages: {seconds:.1f} s; sentence-transformers: {peer_seconds:.1f} s")


if __name__ == "__main__":
    main()
