"""`tellshow plan`: what a run would compute, cost and send."""

from collections.abc import Iterator

from tellshow_assets.commands.terminal import plain, showing_progress, table
from tellshow_assets.defs.corpus import load_passages
from tellshow_assets.defs.graph import UNTIL, study_stages
from tellshow_assets.lm import approval
from tellshow_assets.lm.grid import grid
from tellshow_assets.lm.plan import Plan
from tellshow_assets.lm.plan import plan as plan_cell
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.progress import duration
from tellshow_assets.study import Study, load_study
from tellshow_assets.warehouse.stages import Run

COLUMNS = ["model", "prompt", "kept", "to retell", "tokens in", "tokens out", "time", "cost"]
JUDGE = "The judge"  # no [lm.NAME] has a space
Plans = list[tuple[Retelling, Plan]]


def plan(study: str | None) -> None:
    loaded = load_study(study)
    cells, advice = grid(loaded.settings)
    stages = study_stages(loaded)
    with showing_progress(), Run(loaded.private, stages, ()) as run:
        for stage in stages:
            if stage.group in UNTIL["labels"]:
                run.refresh(stage.name)
        lines = list(_work(loaded, cells, run)) if "passages" in run.stages else []
        due = [name for name in run.stages if not (run.is_current(name) and run.records[name].settled)]
    print(plain("\n".join([*lines, f"Assets to compute: {', '.join(due) or 'none'}.", *([advice] if advice else [])])))


def _work(study: Study, cells: list[Retelling], run: Run) -> Iterator[str]:
    passages, counts = load_passages(run), run.records["passages"].counts | run.records["books"].counts
    yield f"Books: {counts['books']:,}. Passages: {counts['passages']:,}, of which {len(passages):,} are sampled."
    plans = [
        (cell, plan_cell(cell, Reteller(cell.lm, study.folder, run.cache), passages, cells[:index]))
        for index, cell in enumerate(cells)
        if cell.lm.backend != "import"
    ]
    if plans:
        yield f"\n{table(COLUMNS, [_row(cell, each) for cell, each in plans])}\n"
        yield "Tokens and costs are estimates. A time is from the last run, or a rough guess where it has a ~."
    if has_topicgpt := "topicgpt" in study.settings.topics.methods:
        yield "TopicGPT asks each model about every sampled passage too, which these figures leave out."
    leaving: list[str] = []
    judge = study.settings.validation.judge
    for name, lm in (study.settings.lm | ({JUDGE: judge} if judge else {})).items():
        own = [(cell, each) for cell, each in plans if cell.lm_name == name]
        leaving += _leaving(name, lm, own, has_topicgpt)
        if lm.spending_cap is not None:
            spent = Reteller(lm, study.folder, run.cache).spent
            is_short = spent + sum(_cost(*pair) for pair in own) > lm.spending_cap
            verdict = (
                "would stop the run early"
                if is_short
                else "should cover its retellings"
                if own
                else "holds for this run too"
            )
            yield f"{name} has cost {spent:,.4f} so far. Its cap of {lm.spending_cap:g} {verdict}."
    yield from leaving or ["No text would leave this machine."]


def _row(cell: Retelling, plan: Plan) -> list[str]:
    time = "unknown" if plan.seconds is None else ("" if plan.is_timed else "~") + duration(plan.seconds)
    cost = f"{_cost(cell, plan):,.4f}" if cell.lm.input_price is not None else "no price set"
    prompt = cell.prompt_name + (f" (repeat {cell.repeat})" if cell.repeat > 1 else "")
    numbers = (f"{number:,.0f}" for number in (plan.stored, plan.new, plan.prompt_tokens, plan.completion_tokens))
    return [cell.lm_name, prompt, *numbers, time, cost if cell.lm.backend == "openai" else ""]


def _cost(cell: Retelling, plan: Plan) -> float:
    return cell.lm.cost(plan.prompt_tokens, plan.completion_tokens)


def _leaving(name: str, lm: LanguageModel, plans: Plans, has_topicgpt: bool) -> Iterator[str]:
    """Every remote model is named, even one with nothing to retell."""
    if not lm.address or (approval.is_loopback(lm.address) and not lm.ray_address):
        return
    origin = approval.origin(lm.address)
    new, words = sum(each.new for _, each in plans), sum(each.words_sent for _, each in plans)
    place = f"the Ray cluster at {origin}" if lm.ray_address else origin
    yield f"{name} runs at {place}."
    if name == JUDGE:
        yield "  It is sent the topics and passages of the rating sheets, which these figures leave out."
    else:
        yield f"  Retelling would send it {new:,} passages ({words:,} words)."
        yield from ["  TopicGPT sends it every sampled passage."] if has_topicgpt else []
    if approval.is_approved(origin):
        yield "  You have approved that address."
    else:
        yield f"  Nothing leaves this machine until you run: tellshow approve {origin}"
