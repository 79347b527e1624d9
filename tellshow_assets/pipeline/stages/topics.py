"""The stages that fit topic models: one for each method and set of texts, with a model for each k and seed."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib.metadata import version

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.parallel import spread
from tellshow_assets.core.progress import track
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.stages.corpus import SAMPLE, load_passages
from tellshow_assets.pipeline.stages.models import MODEL_TABLES, Job, model_jobs, model_rows, model_settings
from tellshow_assets.pipeline.stages.retellings import MIN_PASSAGES
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.lda import fit_lda, place
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.tables import DOCUMENTS, PLACED_DOCUMENTS


def lda_stage(study: Study, cell: Retelling | None, order: int, needs: tuple[str, ...]) -> Stage:
    """LDA on a cell's retellings, or with None on the passages. `order` is the stage's place in the study."""
    return Stage(
        f"topics_retell_{cell.name}" if cell else "topics_lda",
        "topics",
        "Retell: LDA on the retellings." if cell else "The baseline: LDA on the passages' own words.",
        MODEL_TABLES,
        partial(_lda, study, cell, order),
        lambda: (model_settings(study, order), study.settings.lda),
        needs=(*SAMPLE, *needs, f"vocabulary_{cell.name if cell else 'passages'}"),
    )


def _lda(study: Study, cell: Retelling | None, order: int, run: Run) -> Built:
    settings, name = study.settings.topics, f"retell_{cell.name}" if cell else "lda"
    source = f"vocabulary_{cell.name if cell else 'passages'}"
    bags = dict(run.working.read(DOCUMENTS, source).to_numpy())
    if cell and sum(map(cell.lm.reads, load_passages(run)["language"])) < MIN_PASSAGES:
        return Built({}, [f"There are no topics for {name}: the model can read too few of the passages."])
    if len(bags) < 2:
        raise StudyError(f"Too few words are left in {source} to model. Add books, or loosen [vocabulary].")
    optimize = study.settings.lda.optimize_priors and not cell
    jobs = model_jobs(study, run)
    fits = lda_fits(run, name, bags, jobs, settings.iterations, optimize, settings.seed_words)
    if others := dict(run.working.read(PLACED_DOCUMENTS, source).to_numpy()):
        fits = (place(fit, others) for fit in fits)
    described = {"method": "retell" if cell else "lda"} | (cell.columns if cell else {})
    return model_rows(study, run, name, described, order, jobs, fits)


def lda_fits(run: Run, name: str, bags: Mapping[str, str], jobs: Sequence[Job], *options: object) -> Iterator[Fit]:
    """Each job's fit, with `fit_lda`'s further options. Only new ones are computed, several at once."""
    kind, identity = f"fit {name}", digest(bags, code_digest(fit_lda), version("tomotopy"), *options)
    keys, stored = {job: digest(identity, job) for job in jobs}, run.cache.keys(kind)
    new = sorted((job for job in jobs if keys[job] not in stored), reverse=True)  # the slowest first
    fitted = spread(fit_lda, [(bags, *job, *options) for job in new], worth_it=sum(map(len, bags.values())) > 100_000)
    for job, fit in zip(new, track(fitted, len(new), f"Fitting {name}"), strict=True):
        run.cache.put(kind, keys[job], fit.to_bytes())
    run.cache.keep_only(kind, keys.values())
    return (Fit.from_bytes(run.cache.get(kind, keys[job])) for job in jobs)
