"""The stage that makes the offline forms."""

from collections.abc import Iterator, Sequence
from functools import partial

from tellshow_assets.core.digests import file_stamps
from tellshow_assets.corpus.tables import PASSAGES
from tellshow_assets.forms.coding import coding_form
from tellshow_assets.forms.labels import labels_form
from tellshow_assets.forms.page import TEMPLATES, Form, render
from tellshow_assets.forms.ratings import rating_form
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.stages.validation.annotations import load_codebook
from tellshow_assets.pipeline.stages.validation.case_study import DEFAULT_DRAW
from tellshow_assets.pipeline.stages.validation.files import codebook_file
from tellshow_assets.pipeline.stages.validation.loading import of_code
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.tables import THEMES, TOPICS
from tellshow_assets.topics.user_labels import label_files, read_labels
from tellshow_assets.validation.annotations.tables import ITEM_VALUES
from tellshow_assets.validation.concepts.tables import DRAWN_PASSAGES
from tellshow_assets.validation.ratings.tables import RATING_TASKS
from tellshow_assets.warehouse.tables import FORMS

_READ = {PASSAGES, TOPICS, DRAWN_PASSAGES, ITEM_VALUES, RATING_TASKS}


def forms_stage(study: Study, earlier: Sequence[Stage]) -> Stage:
    def settings() -> object:
        read = [*sorted(TEMPLATES.iterdir()), *label_files(study.folder), codebook_file(study)]
        return study.settings.concept, file_stamps(filter(None, read))

    return Stage(
        "forms",
        "validation",
        "Offline pages in results/forms/, for coding passages, for the rating studies and for naming topics.",
        (FORMS,),
        partial(_forms, study),
        settings,
        needs=tuple(stage.name for stage in earlier if _READ.intersection(stage.tables)),
    )


def _forms(study: Study, run: Run) -> Built:
    sheets = run.working.read(RATING_TASKS, "rating_tasks").sort_values("sheet_row").groupby("sheet")
    forms = [*_naming(study, run), *_coding(study, run), *(rating_form(rows) for _, rows in sheets)]
    by_file = {f"forms/{form.name}.html": form for form in forms}
    rows = [(file, form.title, len(form.tasks)) for file, form in by_file.items()]
    return Built({FORMS: rows}, files={file: render(form) for file, form in by_file.items()})


def _naming(study: Study, run: Run) -> Iterator[Form]:
    topics = run.working.query(THEMES.query)
    if len(topics):
        models = set(run.working.query("SELECT model_id FROM topic_models")["model_id"])
        yield labels_form(topics, read_labels(label_files(study.folder)), models)


def _coding(study: Study, run: Run) -> Iterator[Form]:
    """A concept's drawn passages. If it draws none, those that are annotated already, for a further annotator."""
    codebook, values = load_codebook(study), run.working.read(ITEM_VALUES, "annotations")
    drawn = run.working.read(DRAWN_PASSAGES, "drawn_passages").dropna(subset="sheet").sort_values("sheet_row")
    for concept in study.settings.concept:
        own = of_code(values, concept)
        annotated = sorted(own["passage_id"].dropna())[:DEFAULT_DRAW]  # ids are hashes, so these are a random few
        if ids := drawn["passage_id"][drawn["concept"] == concept.name].tolist() or annotated:
            query = "SELECT passage_id, text FROM passages WHERE passage_id IN (SELECT unnest(?))"
            passages = run.working.query(query, [ids]).set_index("passage_id").loc[ids].reset_index()
            yield coding_form(concept, passages, codebook, own["value"].dropna().unique())
