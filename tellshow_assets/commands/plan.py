"""`tellshow plan`: what a run would compute, cost and send."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from tellshow_assets.commands.terminal import table
from tellshow_assets.core import approval
from tellshow_assets.core.progress import duration, plain, showing_progress
from tellshow_assets.core.section import identifier
from tellshow_assets.lm.plan import Plan, estimate
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.pipeline.catalogue import study_graph, until
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stages.loading import SAMPLE, load_passages
from tellshow_assets.pipeline.study import Study, load_study
from tellshow_assets.topics.methods.topicgpt.prompts import assign_prompt, suggest_prompt
from tellshow_assets.validation.ratings.judge import task_requests
from tellshow_assets.validation.ratings.tables import RATING_TASKS

COLUMNS = ["model", "prompt", "kept", "to ask", "tokens in", "tokens out", "time", "cost"]
JUDGE = "The judge"  # no [lm.NAME] has a space
USUAL_TOPIC = "Social Class"  # for its length


class Work(NamedTuple):
    lm_name: str
    lm: LanguageModel
    prompt: str
    plan: Plan


def plan(study: str | None) -> None:
    loaded = load_study(study)
    graph = study_graph(loaded)
    with showing_progress(), Run(loaded, graph, until(graph, "labels")) as run:
        run.refresh_all()
        due = [name for name in run.state.due() if name in graph.built]
        lines = list(_describe(loaded, run, due)) if "passages" in graph.stages else []
    lines += [f"Assets to compute: {', '.join(due) or 'none'}.", *filter(None, [loaded.advice])]
    print(plain("\n".join(lines)))


def _describe(study: Study, run: Run, due: list[str]) -> Iterator[str]:
    passages = load_passages(run.reading(*SAMPLE))
    counts = run.state.receipts["passages"].counts | run.state.receipts["books"].counts
    yield f"Books: {counts['books']:,}. Passages: {counts['passages']:,}, of which {len(passages):,} are sampled."
    work = [*_retelling(study, run, passages), *_topicgpt(study, run, passages, due), *_judging(study, run)]
    if work:
        yield f"\n{table(COLUMNS, [_row(each) for each in work])}\n"
        yield "Tokens and costs are estimates. A time is from the last run, or a rough guess where it has a ~."
    judge = study.settings.validation.judge
    if judge and not any(each.lm_name == JUDGE for each in work):
        yield "These figures leave out the judge, whose tasks come from the topics. Plan again after a run without it."
    leaving: list[str] = []
    for name, lm in (study.settings.lm | ({JUDGE: judge} if judge else {})).items():
        own = [each.plan for each in work if each.lm_name == name]
        leaving += _leaving(name, lm, own)
        if lm.spending_cap is not None:
            spent = Reteller(lm, study.folder, run.cache, run.record).spent
            is_short = spent + sum(each.cost for each in own) > lm.spending_cap
            verdict = "could stop the run early" if is_short else "should cover these figures"
            yield f"{name} has cost {spent:,.4f} so far. Its cap of {lm.spending_cap:g} {verdict}."
    yield from leaving or ["No text would leave this machine."]


def _retelling(study: Study, run: Run, passages: pd.DataFrame) -> Iterator[Work]:
    openings = set()
    for cell in study.cells:
        if cell.lm.backend != "import":
            reteller = Reteller(cell.lm, study.folder, run.cache, run.record)
            opening = cell.lm_name, cell.prompt.system, cell.prompt.template.partition("{passage}")[0]
            found = estimate(
                reteller, cell.requests(reteller, passages).values(), passages_are_read=opening in openings
            )
            openings.add(opening)
            repeat = f" (repeat {cell.repeat})" if cell.repeat > 1 else ""
            yield Work(cell.lm_name, cell.lm, cell.prompt_name + repeat, found)


def _topicgpt(study: Study, run: Run, passages: pd.DataFrame, due: list[str]) -> Iterator[Work]:
    """Its prompts hold a pool that is yet to be grown, so this reckons with a full pool and no stored answer."""
    settings = study.settings.topicgpt
    pool = [USUAL_TOPIC] * (settings.max_topics if settings.sample else len(settings.topics))
    for name, lm in study.language_models.items():
        if identifier(f"topics_topicgpt_{name}") in due:
            reteller, texts = (
                Reteller(lm, study.folder, run.cache, run.record),
                passages["text"][passages["language"].map(lm.reads)],
            )
            requests = [reteller.request(suggest_prompt(settings, pool), text) for text in texts.head(settings.sample)]
            assign = assign_prompt(settings, pool, small=lm.is_small)
            requests += [reteller.request(assign, text) for text in texts]
            yield Work(name, lm, "TopicGPT, at most", estimate(reteller, requests))


def _judging(study: Study, run: Run) -> Iterator[Work]:
    """By the last run's rating sheets."""
    if (judge := study.settings.validation.judge) and "rating_tasks" in run.state.receipts:
        reteller, tasks = (
            Reteller(judge, study.folder, run.cache, run.record),
            run.reading(RATING_TASKS).read(RATING_TASKS),
        )
        yield Work(JUDGE, judge, "the last run's sheets", estimate(reteller, task_requests(tasks, reteller)))


def _row(work: Work) -> list[str]:
    lm, plan = work.lm, work.plan
    time = "unknown" if plan.seconds is None else ("" if plan.is_timed else "~") + duration(plan.seconds)
    cost = f"{plan.cost:,.4f}" if lm.input_price is not None else "no price set"
    numbers = (f"{number:,.0f}" for number in (plan.stored, plan.new, plan.prompt_tokens, plan.completion_tokens))
    return [work.lm_name, work.prompt, *numbers, time, cost if lm.backend == "openai" else ""]


def _leaving(name: str, lm: LanguageModel, plans: list[Plan]) -> Iterator[str]:
    """Every remote model is named, even one with nothing to do."""
    if not lm.address or (approval.is_loopback(lm.address) and not lm.ray_address):
        return
    origin = approval.origin(lm.address)
    yield f"{name} runs at {'the Ray cluster at ' if lm.ray_address else ''}{origin}."
    if name == JUDGE:
        yield "  It is sent the topics and passages of the rating sheets."
    else:
        new, words = sum(each.new for each in plans), sum(each.words_sent for each in plans)
        yield f"  A run would send it {new:,} passages ({words:,} words with their prompts)."
    if approval.is_approved(origin):
        yield "  You have approved that address."
    else:
        yield f"  Nothing leaves this machine until you run: tellshow approve {origin}"
