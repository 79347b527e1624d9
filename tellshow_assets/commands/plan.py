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
from tellshow_assets.progress import duration
from tellshow_assets.study import load_study
from tellshow_assets.warehouse.stages import Run

COLUMNS = ["model", "prompt", "kept", "to retell", "tokens in", "tokens out", "time", "cost"]


def plan(study: str | None) -> None:
    loaded = load_study(study)
    cells, advice = grid(loaded.settings)
    stages = study_stages(loaded)
    with showing_progress(), Run(loaded.private, stages, ()) as run:
        for stage in stages:
            if stage.group in UNTIL["labels"]:
                run.refresh(stage.name)
        passages, counts = load_passages(run), run.records["passages"].counts | run.records["books"].counts
        cells = [cell for cell in cells if cell.lm.backend != "import"]
        retellers = {cell.lm_name: Reteller(cell.lm, loaded.folder, run.cache) for cell in cells}
        plans = [(cell, plan_cell(cell, retellers[cell.lm_name], passages)) for cell in cells]
        lines = [
            f"Books: {counts['books']:,}. Passages: {counts['passages']:,}, of which {len(passages):,} are sampled.\n",
            table(COLUMNS, [_row(cell, each) for cell, each in plans]),
            "\nTokens and costs are estimates. A time is from the last run, or a rough guess where it has a ~.",
            *(line for name, reteller in retellers.items() for line in _sent(name, reteller, plans)),
        ]
        if not any(each.new and cell.lm.address and not approval.is_loopback(cell.lm.address) for cell, each in plans):
            lines.append("No text would leave this machine.")
        due = [stage.name for stage in stages if not run.is_current(stage.name)]
    print(plain("\n".join([*lines, f"Assets to compute: {', '.join(due) or 'none'}.", *([advice] if advice else [])])))


def _row(cell: Retelling, plan: Plan) -> list[str]:
    time = "unknown" if plan.seconds is None else ("" if plan.is_timed else "~") + duration(plan.seconds)
    cost = f"{_cost(cell, plan):,.4f}" if cell.lm.input_price is not None else "no price set"
    prompt = cell.prompt_name + (f" (repeat {cell.repeat})" if cell.repeat > 1 else "")
    numbers = (f"{number:,.0f}" for number in (plan.stored, plan.new, plan.prompt_tokens, plan.completion_tokens))
    return [cell.lm_name, prompt, *numbers, time, cost if cell.lm.backend == "openai" else ""]


def _cost(cell: Retelling, plan: Plan) -> float:
    return cell.lm.cost(plan.prompt_tokens, plan.completion_tokens)


def _sent(name: str, reteller: Reteller, plans: list[tuple[Retelling, Plan]]) -> Iterator[str]:
    lm, own = reteller.lm, [(cell, each) for cell, each in plans if cell.lm_name == name]
    if lm.address and not approval.is_loopback(lm.address) and (new := sum(each.new for _, each in own)):
        origin = approval.origin(lm.address)
        state = "which you have approved" if approval.is_allowed(origin) else f"once you run: tellshow approve {origin}"
        yield f"{new:,} passages ({sum(each.words_sent for _, each in own):,} words) would go to {origin}, {state}"
    if lm.spending_cap is not None:
        total = reteller.spent + sum(_cost(*pair) for pair in own)
        verdict = "would stop the run early" if total > lm.spending_cap else "should be enough"
        yield f"{name} has cost {reteller.spent:,.4f} so far. Its cap of {lm.spending_cap:g} {verdict}."
