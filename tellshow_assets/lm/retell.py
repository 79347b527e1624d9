"""Retelling passages with one model and prompt: the step that Lucy et al. add before LDA."""

import json
from dataclasses import dataclass

import pandas as pd

from tellshow_assets.core.section import identifier
from tellshow_assets.corpus.language import language_name
from tellshow_assets.lm.engine import Answer, Request
from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.lm.quality import judge, starts_in_reasoning
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel

BLOCK = 48  # passages at least: as many as the local engine has in hand, so each is read before it is asked again


@dataclass(frozen=True)
class Retelling:
    """One cell of a study's grid of models, prompts and repeats."""

    lm_name: str
    lm: LanguageModel
    prompt_name: str
    prompt: Prompt
    repeat: int
    language: str

    @property
    def name(self) -> str:
        name = f"{self.lm_name}_{self.prompt_name}" + (f"_{self.repeat}" if self.repeat > 1 else "")
        return identifier(name)

    @property
    def columns(self) -> dict[str, object]:
        return {"lm": self.lm_name, "prompt": self.prompt_name, "repeat": self.repeat}

    def wording(self, book_language: str = "en") -> Prompt:
        """The prompt as this model gets it. A prompt's start is in English, and no server lets us set one."""
        can_start = self.lm.has_weights and self.language == "en"
        prompt = self.prompt if can_start else self.prompt.without_start()
        return prompt if book_language == self.language == "en" else prompt.in_language(language_name(self.language))

    def requests(self, reteller: Reteller, passages: pd.DataFrame) -> dict[str, Request]:
        """By passage id, for the passages that the model can read."""
        prompts = {language: self.wording(language) for language in set(passages["language"])}
        return {
            passage_id: reteller.request(prompts[language], text, self.repeat)
            for passage_id, text, language in passages[["passage_id", "text", "language"]].to_numpy()
            if self.lm.reads(language)
        }

    def run(self, reteller: Reteller, passages: pd.DataFrame) -> pd.DataFrame:
        """The rows of `retellings`: exactly one for each passage."""
        requests = self.requests(reteller, passages)
        answers = reteller.answer(list(requests.values()), f"Retelling ({self.lm_name}, {self.prompt_name})")
        revision = reteller.weights.revision if requests and reteller.weights else self.lm.revision
        found = {passage_id: answers[request.key] for passage_id, request in requests.items()}
        return self.rows(passages, found, "language", self.lm.model, revision)

    def rows(
        self, passages: pd.DataFrame, answers: dict[str, Answer], otherwise: str, model: str, revision: str | None
    ) -> pd.DataFrame:
        """Judge the answers, which are by passage id. A passage without one gets the status `otherwise`."""
        rows, reasons_first = [], starts_in_reasoning(answers.values())
        for passage_id, passage in passages[["passage_id", "text"]].to_numpy():
            answer = answers.get(passage_id)
            text, status = "", otherwise
            if answer:
                text, status = judge(answer, passage, self.prompt.start, reasons_first=reasons_first)
            sampling = json.dumps(answer.sampling) if answer and answer.sampling else None
            reported = (getattr(answer, name, None) for name in _REPORTED)
            rows.append((passage_id, text, status, (answer and answer.revision) or revision, sampling, *reported))
        columns = ["passage_id", "text", "status", "revision", "sampling", *_REPORTED]
        return pd.DataFrame(rows, columns=columns).assign(model=model, **self.columns)


def retell_together(cells: list[Retelling], reteller: Reteller, passages: pd.DataFrame) -> None:
    """Ask all of one model's prompts, a block of passages at a time, while its attention cache still holds them."""
    asked = [list(cell.requests(reteller, passages).values()) for cell in cells]
    size, blocks = len(asked[0]), max(len(asked[0]) // BLOCK, 1)
    spans = [slice(size * block // blocks, size * (block + 1) // blocks) for block in range(blocks)]
    prompts = ", ".join(dict.fromkeys(cell.prompt_name for cell in cells))
    stream = [request for span in spans for requests in asked for request in requests[span]]
    reteller.answer(stream, f"Retelling ({cells[0].lm_name}: {prompts})")


_REPORTED = ("finish_reason", "prompt_tokens", "completion_tokens", "note")
