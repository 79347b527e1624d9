"""Choosing a language model for this machine, and opening the engine that a study names."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pkgutil import resolve_name

from tellshow_assets.core.approval import require_approval
from tellshow_assets.core.errors import StudyError, install_advice
from tellshow_assets.lm import gpus
from tellshow_assets.lm.batches import BatchEngine, Complete
from tellshow_assets.lm.engine import Engine
from tellshow_assets.lm.pool import Pool, Worker
from tellshow_assets.lm.registry import BACKENDS, BUILT_IN_BACKENDS, Backend
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import CHECKPOINT_FILES, Weights

# Ungated instruction models of about the paper's sizes, largest first, with the gigabytes of card that each needs.
GPU_MODELS = (
    ("Qwen/Qwen2.5-7B-Instruct", 20),
    ("microsoft/Phi-3.5-mini-instruct", 11),
    ("HuggingFaceTB/SmolLM2-1.7B-Instruct", 5.9),
)


def register_engine(name: str, open: Callable[[LanguageModel], Complete], *, batch_size: int = 16) -> None:
    """Let study.toml say `backend = "NAME"`.

    `open` gets that section of the study, once something has to be asked. It gives a function from a list of requests
    to their texts, whose `close`, if it has one, is called at the end. Answers are stored by `name`, `model` and
    `revision`, and not by the engine's code: change `revision` to ask again.
    """
    if name in BUILT_IN_BACKENDS:  # its answers would pass for those of ours
        raise ValueError(f"The backend {name!r} is built in. Give your engine another name.")
    if batch_size < 1:
        raise ValueError("`batch_size` must be at least 1.")
    BACKENDS[name] = Backend(partial(BatchEngine, open, batch_size))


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
    """The model's engine: in this process, or in a worker for each card or each machine of a cluster."""
    with ExitStack() as stack:
        engine: Engine
        if lm.ray_address:
            require_approval(lm.ray_address)
            _require("ray", "ray_address")
            from tellshow_assets.lm.cluster import cluster_workers

            engine = Pool(partial(_load, lm, weights), stack.enter_context(cluster_workers(lm)))
        elif weights and lm.backend == "vllm":
            _require("vllm", 'backend = "vllm"')
            lm, workers = _gpu_workers(lm, weights, cards, stack)
            engine = Pool(partial(_load, lm, weights), workers)
        else:
            engine = _load(lm, weights)
        yield stack.enter_context(closing(engine))


def _require(extra: str, setting: str) -> None:
    if not find_spec(extra):
        raise StudyError(f"`{setting}` needs {extra}, which is not installed. {install_advice(extra)}")


def _load(lm: LanguageModel, weights: Weights | None) -> Engine:
    engine = BACKENDS[lm.backend].engine
    make = resolve_name(engine) if isinstance(engine, str) else engine
    return make(lm, weights) if weights else make(lm)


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
