"""The stage that makes the offline forms."""

from collections.abc import Iterator

from tellshow_assets.corpus.tables import PASSAGES
from tellshow_assets.forms.coding import coding_form
from tellshow_assets.forms.labels import labels_form
from tellshow_assets.forms.page import Form, render
from tellshow_assets.forms.ratings import rating_form
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.validation import files
from tellshow_assets.topics.label_rows import merged_rows
from tellshow_assets.topics.tables import THEMES, TOPIC_MODELS, TOPICS
from tellshow_assets.validation.annotations.tables import ITEM_VALUES
from tellshow_assets.validation.concepts.compare import of_code
from tellshow_assets.validation.concepts.tables import DRAWN_PASSAGES
from tellshow_assets.validation.ratings.tables import RATING_TASKS
from tellshow_assets.validation.settings import DEFAULT_DRAW
from tellshow_assets.warehouse.tables import FORMS


def _forms(inputs: Inputs) -> Built:
    sheets = inputs.read(RATING_TASKS).sort_values("sheet_row").groupby("sheet")
    forms = [*_naming(inputs), *_coding(inputs), *(rating_form(rows) for _, rows in sheets)]
    by_file = {f"forms/{form.name}.html": form for form in forms}
    rows = [(file, form.title, len(form.tasks)) for file, form in by_file.items()]
    # Ids are hashes, so the very first stays among these even when the corpus grows tenfold.
    marks = inputs.sql("SELECT passage_id FROM passages ORDER BY passage_id LIMIT 50")["passage_id"].tolist()
    return Built({FORMS: rows}, files={file: render(form, marks) for file, form in by_file.items()})


def _naming(inputs: Inputs) -> Iterator[Form]:
    topics = inputs.sql(THEMES.query)
    if len(topics):
        models = set(inputs.sql("SELECT model_id FROM topic_models")["model_id"])
        yield labels_form(topics, merged_rows(list(inputs.files[sources.TOPIC_LABELS].values())), models)


def _coding(inputs: Inputs) -> Iterator[Form]:
    """A concept's drawn passages. If it draws none, those that are annotated already, for a further annotator."""
    codebook, values = files.load_codebook(inputs), inputs.read(ITEM_VALUES)
    drawn = inputs.read(DRAWN_PASSAGES).dropna(subset="sheet").sort_values("sheet_row")
    for concept in inputs.settings.concept:
        own = of_code(values, concept)
        annotated = sorted(own["passage_id"].dropna())[:DEFAULT_DRAW]  # ids are hashes, so these are a random few
        if ids := drawn["passage_id"][drawn["concept"] == concept.name].tolist() or annotated:
            query = "SELECT passage_id, text FROM passages WHERE passage_id IN (SELECT unnest(?))"
            passages = inputs.sql(query, [ids]).set_index("passage_id").loc[ids].reset_index()
            yield coding_form(concept, passages, codebook, own["value"].dropna().unique())


FORMS_STAGE = Stage(
    "forms",
    "evidence",
    "Offline pages in results/forms/, for coding passages, for the rating studies and for naming topics.",
    _forms,
    writes=[FORMS],
    reads=[PASSAGES, TOPIC_MODELS, TOPICS, DRAWN_PASSAGES, ITEM_VALUES, RATING_TASKS],
    sources=[sources.TOPIC_LABELS, sources.CODES, sources.SIDES, sources.DEFINITIONS, *files.CODEBOOK],
)
