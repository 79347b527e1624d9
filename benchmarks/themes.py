"""How well topics agree with a corpus's labels: show and tell beside BERTopic, and what each ingredient adds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from benchmarks.labelled import embedded_texts, masked_embeddings, open_run, refresh, themes_of
from benchmarks.library import kept_study
from benchmarks.measuring import corpus_folder, peer, show
from tellshow_assets.pipeline.stages.embeddings import study_embedder
from tellshow_assets.pipeline.stages.loading import SAMPLE, load_passages
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.embedding import unit
from tellshow_assets.topics.methods.showtell import Embedded, fit_showtell
from tellshow_assets.topics.result import Fit
from tellshow_assets.validation.scores.labelled import ranked_topics
from tellshow_assets.validation.scores.pairwise import pair_scores, paired_difference

SETTINGS = """
corpus.sample = 0
lm.laptop.backend = "local"
retell.prompts = ["theme", "idea", "subject", "stakes"]
"""
SEEDS = range(1, 11)
Method = Callable[[int, int], np.ndarray]  # from k and seed to each passage's weights


def prepare(study: Study) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray, Embedded, Embedded]:
    """The labelled passages, their labels, and their embeddings: unmasked, with one retelling, and with four."""
    cells = study.cells
    with open_run(study) as run:
        refresh(run, [f"vocabulary_{cells[0].name}", *(f"retellings_{cell.name}" for cell in cells)])
        inputs = run.reading(*SAMPLE)
        passages, embeddings = load_passages(inputs), masked_embeddings(inputs)
        one, four = (embedded_texts(run, own, embeddings) for own in (cells[:1], cells))
        return passages, themes_of(run), study_embedder(inputs).embed(passages["text"], run.cache), one, four


def bertopic(texts: list[str], ks: list[int]) -> Method:
    found = peer("bertopic", {"texts": texts, "ks": ks, "seeds": list(SEEDS)})
    return lambda k, seed: np.array(found[f"{k} {seed}"])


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
    passages, labels, unmasked, one, four = prepare(kept_study(corpus_folder(), "themes", SETTINGS))
    ks = [k for k in (50, 200) if 4 * k <= len(passages)] or [8]
    told = np.zeros_like(one.shown)
    told[one.retold] = centred(one.told)
    methods: dict[str, Method] = {
        "BERTopic": bertopic(passages["text"].tolist(), ks),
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
        show(columns, rows)


if __name__ == "__main__":
    main()
