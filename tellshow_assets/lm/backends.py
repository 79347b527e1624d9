"""Choosing a language model for this machine, and opening the engine that a study names."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib.util import find_spec

from tellshow_assets.core.approval import require_approval
from tellshow_assets.core.errors import StudyError, install_advice
from tellshow_assets.lm import gpus
from tellshow_assets.lm.engine import Engine
from tellshow_assets.lm.pool import Pool, Worker
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import CHECKPOINT_FILES, Weights

# Ungated instruction models of about the paper's sizes, largest first, with the gigabytes of card that each needs.
GPU_MODELS = (
    ("Qwen/Qwen2.5-7B-Instruct", 20),
    ("microsoft/Phi-3.5-mini-instruct", 11),
    ("HuggingFaceTB/SmolLM2-1.7B-Instruct", 5.9),
)


def model_for_this_machine() -> tuple[dict[str, LanguageModel], str | None]:
    """The model for a study that names none, and advice if a GPU goes unused."""
    laptop = {"laptop": LanguageModel()}
    card = max(gpus.find_cards(), key=lambda card: card.memory, default=None)
    fitting = [model for model, needed in GPU_MODELS if card and card.memory >= needed * gpus.GB]
    if not (card and fitting):
        return laptop, None
    if not find_spec("vllm"):
        return laptop, f"This machine's {card.name} could run {fitting[0]}, with vLLM. {install_advice('vllm')}"
    return {"gpu": LanguageModel(backend="vllm", model=fitting[0])}, None


@contextmanager
def open_engine(lm: LanguageModel, weights: Weights | None, cards: list[gpus.Card]) -> Iterator[Engine]:
    """Engines are imported here, so that a run with nothing to retell loads none."""
    with ExitStack() as stack:
        engine: Engine
        if weights is None:
            from tellshow_assets.lm.server import ServerEngine

            engine = ServerEngine(lm)
        elif lm.ray_address:
            require_approval(lm.ray_address)
            _require("ray", "ray_address")
            from tellshow_assets.lm.cluster import cluster_workers

            engine = Pool(partial(_load, lm, weights), stack.enter_context(cluster_workers(lm)))
        elif lm.backend == "vllm":
            _require("vllm", 'backend = "vllm"')
            lm, workers = _gpu_workers(lm, weights, cards, stack)
            engine = Pool(partial(_load, lm, weights), workers)
        else:
            engine = _load(lm, weights)
        yield stack.enter_context(closing(engine))


def _require(extra: str, setting: str) -> None:
    if not find_spec(extra):
        raise StudyError(f"`{setting}` needs {extra}, which is not installed. {install_advice(extra)}")


def _load(lm: LanguageModel, weights: Weights) -> Engine:
    if lm.backend == "vllm":
        from tellshow_assets.lm.vllm import VllmEngine

        return VllmEngine(lm, weights)
    from tellshow_assets.lm.local import LocalEngine

    return LocalEngine(lm, weights)


def _gpu_workers(
    lm: LanguageModel, weights: Weights, cards: list[gpus.Card], stack: ExitStack
) -> tuple[LanguageModel, list[Callable[[], Worker]]]:
    """A worker for each free card, or for each group of cards if the model must be split."""
    from tellshow_assets.lm.processes import ProcessWorker

    size = sum(file.stat().st_size for file in weights.fetch(CHECKPOINT_FILES).glob("*.safetensors"))
    if not cards:  # vLLM also has builds for other hardware
        return lm, [partial(ProcessWorker, {})]
    count = lm.gpus or gpus.cards_needed(size, cards, lm.gpu_memory_utilization)
    cards = gpus.large_enough(cards, size / count, lm.gpu_memory_utilization)
    if len(cards) < count:
        raise StudyError(f"`gpus = {count}`, but only {len(cards)} cards here can hold such a share of the model.")
    environment = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}  # the order of nvidia-smi
    return lm.model_copy(update={"gpus": count}), [
        partial(ProcessWorker, environment | {"CUDA_VISIBLE_DEVICES": ",".join(card.index for card in group)})
        for group in stack.enter_context(gpus.hold(cards, count))
    ]
