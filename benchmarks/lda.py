"""A sweep of LDA models beside MALLET, on the same words and cores, with the same priors and iterations."""

import os
import time
from functools import partial
from statistics import fmean

from benchmarks import mallet
from benchmarks.library import passages
from benchmarks.measuring import corpus_folder, show
from tellshow_assets.core.parallel import spread
from tellshow_assets.topics.methods.lda import train
from tellshow_assets.topics.settings import Topics, Vocabulary
from tellshow_assets.topics.texts import Text
from tellshow_assets.topics.vocabulary import make_bags

SIZES = (300, 2000)
JOBS = [(k, seed) for k in (200, 100, 50) for seed in (1, 2, 3)]
ITERATIONS = Topics().iterations


def likelihood(bags: list[str], k: int, seed: int) -> float:
    return train(bags, k, seed, ITERATIONS).ll_per_word


def main() -> None:
    cores, rows = os.cpu_count() or 1, []
    mallet.fetch()
    for size in SIZES:
        texts = [Text(str(n), book, "en", text) for n, (book, text) in enumerate(passages(corpus_folder(), size))]
        bags = [" ".join(tokens) for tokens in make_bags(texts, None, Vocabulary()).tokens.values()]
        ways = {
            "tellshow": partial(spread, likelihood, [(bags, *job) for job in JOBS], worth_it=True),
            f"MALLET, {cores} threads": partial(mallet.sweep, bags, JOBS, ITERATIONS, cores),
            f"MALLET, {cores} models at once": partial(mallet.sweep, bags, JOBS, ITERATIONS, 1),
        }
        seconds = {}
        for name, sweep in ways.items():
            started = time.perf_counter()
            found = list(sweep())
            seconds[name] = time.perf_counter() - started
            means = (f"{fmean(found[first : first + 3]):.3f}" for first in (6, 3, 0))
            times = f"{seconds[name]:.1f}", f"{seconds[name] / seconds['tellshow']:.2f}"
            rows.append([f"{sum(bag.count(' ') + 1 for bag in bags):,}", name, *times, *means])
    show(["tokens", "sampler", "seconds", "× tellshow's", "log likelihood, k = 50", "100", "200"], rows)


if __name__ == "__main__":
    main()
