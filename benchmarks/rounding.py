"""Whether 8-bit retellings give topics as precise as bf16 ones from vLLM's CPU build, and how long each takes."""

import os
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.labelled import embedded_texts, masked_embeddings, open_run, refresh, themes_of
from benchmarks.library import copy_corpus
from benchmarks.measuring import corpus_folder, peer, show
from benchmarks.retelling import job_for
from tellshow_assets.pipeline.stages.loading import SAMPLE, load_passages
from tellshow_assets.pipeline.study import Study, load_study
from tellshow_assets.topics.methods.showtell import fit_showtell
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.tables import FITS
from tellshow_assets.validation.scores.labelled import ranked_topics
from tellshow_assets.validation.scores.pairwise import pair_scores, paired_difference

SEEDS = 10
SETTINGS = """
corpus.sample = 0
lm.ours.backend = "local"
lm.vllm = {{ backend = "import", file = "vllm.csv" }}
retell.prompts = ["theme"]
topics = {{ k = [{k}], seeds = {seeds} }}
"""


def configured(folder: Path, k: int) -> Study:
    (folder / "study.toml").write_text(SETTINGS.format(k=k, seeds=SEEDS))
    return load_study(folder)


def retell_twice(study: Study) -> int:
    """Says how many passages."""
    with open_run(study) as run:
        refresh(run, ["sampled_passages"])
        passages, started = load_passages(run.reading(*SAMPLE)), time.perf_counter()
        refresh(run, ["retellings_ours_theme"])
        seconds = time.perf_counter() - started
    found = peer("vllm", job_for("theme", passages["text"].tolist()), "VLLM_PYTHON")
    passages[["passage_id"]].assign(retelling=found["texts"]).to_csv(study.folder / "vllm.csv", index=False)
    rates = f"{len(passages) / seconds:.2f}", f"{len(passages) / found['seconds']:.2f}"
    columns = ["passages", "tellshow, with loading and storing: passages/s", "vLLM, without", "×"]
    show(columns, [[len(passages), *rates, f"{found['seconds'] / seconds:.2f}"]])
    return len(passages)


def compare(study: Study, k: int) -> None:
    found: dict[str, list[list[pd.DataFrame]]] = {"showtell": [], "retell": []}
    with open_run(study) as run:
        labels, embeddings = themes_of(run), masked_embeddings(run.reading(*SAMPLE))
        for cell in study.cells:
            refresh(run, [stage := f"topics_retell_{cell.name}"])
            texts = embedded_texts(run, [cell], embeddings)
            found["showtell"].append([ranked_topics(fit_showtell(texts, k, s + 1, {}), labels) for s in range(SEEDS)])
            fits = (run.cache.get(f"fits {stage}", key) for key in run.reading(FITS).read(FITS, stage)["fit"])
            found["retell"].append([ranked_topics(Fit.from_bytes(fit), labels) for fit in fits])
    rows = []
    for method, pair in found.items():
        scores = (pd.concat([pair_scores(labels, topics, rounds=1) for topics in seeds])["value"] for seeds in pair)
        gain = paired_difference(labels, *pair).loc["precision"]
        difference = f"{gain['value']:+.3f} ({gain['low']:+.3f} to {gain['high']:+.3f})"
        rows.append([method, *(f"{each['precision'].mean():.3f}" for each in scores), difference])
    show([f"precision, k = {k}", "tellshow, 8-bit", "vLLM, bf16", "difference (95% interval)"], rows)


def main() -> None:
    if "VLLM_PYTHON" not in os.environ:
        print("Left out, since VLLM_PYTHON is not set.\n")
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy_corpus(corpus_folder(), folder := Path(scratch, "study"))
        k = min(retell_twice(configured(folder, 2)) // 4, 50)
        compare(configured(folder, k), k)


if __name__ == "__main__":
    main()
