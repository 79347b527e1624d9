"""The [validation] and [[concept]] sections of study.toml."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tellshow_assets.core.section import Language, Section, listed
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.topics.ties import TOPIC_ID
from tellshow_assets.validation.annotations.values import value_key
from tellshow_assets.validation.annotations.yes_no import says_yes

DEFAULT_DRAW = 200  # passages to annotate
Texts = Annotated[list[str], BeforeValidator(listed)]
# `yes = [1, 2]` and `yes = true` mean the cells that a spreadsheet shows so.
Values = Annotated[list[str], BeforeValidator(lambda given: [str(value) for value in listed(given)])]
TopicName = Annotated[int, Field(ge=1)] | Annotated[str, Field(pattern=f"^{TOPIC_ID.pattern}$")]


class Validation(Section):
    annotator_columns: dict[str, str] = Field(
        {}, description="Tables under annotations/ that have a column for each annotator, and the code of each table."
    )
    min_agreement: float = Field(
        0.667, ge=-1, le=1, description="The least Krippendorff's alpha at which annotations can test a topic."
    )
    min_class: int = Field(5, ge=2, description="The fewest books on each side of a concept that allow a verdict.")
    significance: float = Field(0.05, gt=0, lt=1, description="The greatest corrected p that counts as support.")
    resamples: int = Field(10_000, ge=100, le=1_000_000, description="Balanced resamples, and permutations.")
    vectors: dict[Language, str] = Field(
        {}, description="spaCy pipelines with word vectors, by language. Unset: en_core_web_lg, de_core_news_lg."
    )
    ratings: Annotated[list[Literal["questionnaire", "relatedness", "relevance"]], BeforeValidator(listed)] = Field(
        ["questionnaire", "relatedness", "relevance"], description="The rating studies to draw sheets for."
    )
    rated_models: Texts = Field(
        [], description="The models whose relatedness and relevance are rated. Unset: all with the first seed."
    )
    rated_passages: int = Field(50, ge=1, description="How many passages are rated for relevance.")
    judge: LanguageModel | None = Field(
        None, description="A language model that fills the rating sheets too, with the settings of an [lm.NAME]."
    )

    @model_validator(mode="after")
    def _judge_is_named(self) -> Self:
        if self.judge and ("model" not in self.judge.model_fields_set or self.judge.backend == "import"):
            raise ValueError("the judge needs a `model` that it can ask. A laptop's small model rates too poorly")
        return self


class Grid(Section):
    k: Annotated[list[Annotated[int, Field(ge=2, le=2000)]], BeforeValidator(listed)] = Field(
        [], description="Numbers of topics for further LDA models. Unset: only the study's own models are searched."
    )
    chunk_words: Annotated[list[Annotated[int, Field(ge=20)]], BeforeValidator(listed)] = Field(
        [], description="Lengths of chunk to try, beside single passages and each prompt's retellings."
    )
    priors: Annotated[list[Literal["fixed", "optimised"]], BeforeValidator(listed)] = Field(
        ["fixed", "optimised"], min_length=1, description="The priors to try."
    )


class Concept(Section):
    name: str = Field(min_length=1, description="What the concept is called, in results and on sheets.")
    definition: str = Field("", description="What raters are told of it. Unset: the codebook's definition.")
    column: str | None = Field(None, description="Its code, in a table under annotations/. Unset: its name.")
    yes: Values = Field(["yes"], min_length=1, description="The values that mean that the concept is present.")
    no: Values = Field([], description="The values that mean that it is absent. Unset: all others.")
    models: Texts = Field([], description="The ids of the models to test. Unset: all with the first seed.")
    topics: Annotated[list[TopicName], BeforeValidator(listed)] = Field(
        [],
        description="Test only these topics, by number or id, of the first of those models. Unset: all of each.",
    )
    strongest: int | None = Field(
        None, ge=1, description="Score a book by the mean of this many of its strongest passages, not by its share."
    )
    features: Texts = Field([], description="Scores made elsewhere: tables with a row an id, or MALLET's doc-topics.")
    feature_columns: Texts = Field([], description="Test only these columns of `features`. Unset: all of them.")
    seed_words: Texts = Field([], description="Words from which to grow a word list by spaCy's vectors.")
    word_lists: Texts = Field([], description="Your own word lists: text files with a word on each line.")
    annotate: int | None = Field(
        None, ge=2, description="How many passages to draw for annotation. Unset: 200 if there are keywords."
    )
    keywords: Texts = Field([], description="Words, phrases or .txt files of them, that passages are drawn by.")
    widen: Texts | None = Field(None, description="Words whose companions by NPMI are keywords too. Unset: keywords.")
    not_keywords: Texts = Field([], description="Companions to strike from the keywords.")
    random_share: float = Field(0.25, gt=0, lt=1, description="The share drawn from passages with no keyword.")
    grid: Grid | None = Field(None, description="Choose a model and topic on half of the books, and test on the rest.")

    @model_validator(mode="after")
    def _sides_differ(self) -> Self:
        if both := set(map(value_key, self.yes)) & set(map(value_key, self.no)):
            raise ValueError(f"{min(both)!r} is under both `yes` and `no`")
        return self

    @property
    def code(self) -> str:
        return self.column or self.name

    @property
    def files(self) -> list[str]:
        return [*self.features, *self.word_lists, *(entry for entry in self.keywords if entry.endswith(".txt"))]

    def side(self, value: str) -> bool | None:
        """Whether a value says that the concept is present, or None if it says neither."""
        for is_present, values in ((True, self.yes), (False, self.no)):
            if value_key(value) in map(value_key, values):
                return is_present
        says = says_yes(value)  # `1` and `TRUE` are `yes`
        for is_present, values in ((True, self.yes), (False, self.no)):
            if says is not None and says in map(says_yes, values):
                return is_present
        # Where 1 passes for a `yes` that is a word, 2 or 3 may be more of the same.
        is_grade = says is None and value.isdigit() and any(says_yes(each) and each != "1" for each in self.yes)
        return None if self.no or is_grade else False
