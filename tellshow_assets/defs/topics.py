"""The stages that fit topic models: one for each method and set of texts, with a model for each k and seed."""

from functools import partial
from importlib.metadata import version

from tellshow_assets.defs.corpus import SAMPLE, load_passages
from tellshow_assets.defs.models import MODEL_TABLES, cached_fits, model_rows
from tellshow_assets.defs.retellings import MIN_PASSAGES
from tellshow_assets.digests import code_digest, digest
from tellshow_assets.errors import StudyError
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.study import Study
from tellshow_assets.topics.lda import default_k, fit_lda
from tellshow_assets.warehouse.stages import Built, Run, Stage
from tellshow_assets.warehouse.tables.topics import DOCUMENTS


def lda_stage(study: Study, cell: Retelling | None, order: int, needs: tuple[str, ...]) -> Stage:
    """LDA on a cell's retellings, or with None on the passages. `order` is the stage's place in the study."""
    return Stage(
        f"topics_retell_{cell.name}" if cell else "topics_lda",
        "topics",
        "Retell: LDA on the retellings." if cell else "The baseline: LDA on the passages' own words.",
        MODEL_TABLES,
        partial(_lda, study, cell, order),
        lambda: (study.settings.topics, study.settings.lda, order),
        needs=(*SAMPLE, *needs, f"vocabulary_{cell.name if cell else 'passages'}"),
    )


def numbers_of_topics(study: Study, run: Run) -> list[int]:
    wanted = study.settings.topics.k or [default_k(run.records["sampled_passages"].counts["sampled_passages"])]
    found = run.working.query("SELECT k FROM topic_models WHERE method = 'topicgpt' AND k > 1 ORDER BY priority")["k"]
    return list(dict.fromkeys(k for entry in wanted for k in (found.tolist() if entry == "topicgpt" else [entry])))


def _lda(study: Study, cell: Retelling | None, order: int, run: Run) -> Built:
    settings, name = study.settings.topics, f"retell_{cell.name}" if cell else "lda"
    source = f"vocabulary_{cell.name if cell else 'passages'}"
    bags = dict(run.working.read(DOCUMENTS, source).to_numpy())
    if cell and sum(map(cell.lm.reads, load_passages(run)["language"])) < MIN_PASSAGES:
        return Built({}, [f"There are no topics for {name}: the model can read too few of the passages."])
    if len(bags) < 2:
        raise StudyError(f"Too few words are left in {source} to model. Add books, or loosen [vocabulary].")
    optimize = study.settings.lda.optimize_priors and not cell
    ks = numbers_of_topics(study, run)
    jobs = {
        (k, seed): (bags, k, seed, settings.iterations, optimize) for k in ks for seed in range(1, settings.seeds + 1)
    }
    identity = digest(bags, code_digest("topics/lda.py"), version("tomotopy"), settings.iterations, optimize)
    fits = cached_fits(run, name, fit_lda, jobs, identity, worth_it=sum(map(len, bags.values())) > 100_000)
    described = {"method": "retell" if cell else "lda"} | (cell.columns if cell else {})
    return model_rows(run, name, described, order, fits)
