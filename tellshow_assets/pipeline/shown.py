"""Recording what a run has published, since the user's next names and questions refer to it."""

from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stages.loading import TIES, load_topics
from tellshow_assets.pipeline.study import DEFAULT_MODEL
from tellshow_assets.topics.lineage import OUTLINES
from tellshow_assets.topics.ties import note_shown


def record_published(run: Run) -> None:
    """After the results are replaced. A kill between the two can only detach a new name, and never misplace it."""
    study = run.study
    note_shown(load_topics(run.reading(*TIES)), run.record)
    run.record.prune(OUTLINES)  # or each refit would add half a megabyte
    if study.cells and not study.settings.lm:  # or another computer would choose another model, and retell all
        chosen = {name: {"backend": lm.backend, "model": lm.model} for name, lm in study.language_models.items()}
        run.record.put(*DEFAULT_MODEL, chosen)
