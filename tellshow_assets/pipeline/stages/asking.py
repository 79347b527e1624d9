"""What the stages share that ask a language model."""

from tellshow_assets.core.section import identifier
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Step


def model_step(name: str, lm: LanguageModel) -> Step:
    needs_gpu = lm.backend == "vllm" and not lm.ray_address
    return Step(identifier(name), needs_gpu, goes_first=bool(lm.address) or lm.backend == "import")


def step_model(lm: LanguageModel, inputs: Inputs) -> Reteller:
    """It stays loaded until the step ends."""
    stores = inputs.cache, inputs.record
    return inputs.shared.open("model", lambda: Reteller(lm, inputs.folder, *stores, inputs.shared.cards))
