"""A study's grid: every language model with every prompt and repeat."""

from collections import Counter

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.prompts import WITH_THEME
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.lm.settings import LanguageModel, Retell


def grid(models: dict[str, LanguageModel], retell: Retell) -> list[Retelling]:
    """The cells in the study's order."""
    cells = []
    for name, lm in models.items():
        if lm.backend == "import":
            cells.append(Retelling(name, lm, "imported", retell.prompt("{passage}")[1], 1, retell.language))
            continue
        if not lm.reads(retell.language):
            raise StudyError(f"study.toml asks for retellings in {retell.language!r}, which {lm.model} can't write.")
        cells += [
            Retelling(name, lm, *retell.prompt(entry), repeat, retell.language)
            for entry in retell.prompts or ["theme" if lm.is_small else "summarize"]
            for repeat in range(1, retell.repeats + 1)
        ]
    for name, count in Counter(cell.name for cell in cells).items():
        if count > 1:
            raise StudyError(f"Two of study.toml's models and prompts would both be called {name}. Rename one.")
    return cells


def pooled(cells: list[Retelling]) -> list[list[Retelling]]:
    """The cells by lens. The short companions of `theme` join it, where the same model has it too."""
    lenses = {(cell.lm_name, cell.prompt_name, cell.repeat): [cell] for cell in cells}
    for cell in cells:
        if cell.prompt_name in WITH_THEME and (theme := lenses.get((cell.lm_name, "theme", cell.repeat))):
            theme += lenses.pop((cell.lm_name, cell.prompt_name, cell.repeat))
    return list(lenses.values())
