"""Putting TopicGPT-lite's prompts to any engine, through the store of answers that retellings use."""

from dataclasses import asdict

import pandas as pd

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.record import Record
from tellshow_assets.corpus.language import language_name
from tellshow_assets.lm.answers import GIVEN_UP
from tellshow_assets.lm.engine import Answer
from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.lm.reteller import Reteller

_PROGRESS = {"suggest": "Growing the pool of topics", "assign": "Assigning topics"}


def ask(
    reteller: Reteller, record: Record, language: str, prompt: Prompt, passages: pd.DataFrame, step: str
) -> list[Answer | None]:
    """An answer for each passage, with labels in `language`; None where the model can't read the passage."""
    if not reteller.lm.has_weights:  # no server lets us start an answer, and its model may reason first
        prompt = Prompt(template=prompt.template, system=prompt.system)
    if {language, *passages["language"]} != {"en"}:
        prompt = prompt.in_language(language_name(language))
    requests = [
        reteller.request(prompt, text) if reteller.lm.reads(own) else None
        for text, own in passages[["text", "language"]].to_numpy()
    ]
    answers = {key: Answer(**answer) for key, answer in record.all(GIVEN_UP).items()}
    new = [request for request in requests if request and request.key not in answers]
    answers |= reteller.answer(new, _PROGRESS[step])
    if step == "suggest":
        _give_up([answers[request.key] for request in new if not reteller.stored(request)], len(new), record)
    return [answers[request.key] if request else None for request in requests]


def _give_up(failed: list[Answer], asked: int, record: Record) -> None:
    """A suggestion that came at a later run would change the pool, and every passage would be paid for again."""
    errors = [answer for answer in failed if answer.finish_reason == "error"]
    if len(errors) > max(1, asked / 8):
        raise StudyError(
            f"The server failed {len(errors)} of {asked} passages while the pool of topics grew "
            f"({errors[0].note}). The next run goes on from here."
        )
    for answer in failed:
        record.put(GIVEN_UP, answer.key, asdict(answer))
