"""This machine's NVIDIA cards: finding them, and holding them so that two runs never share one."""

import itertools
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log

GB = 2**30
WORKING_ROOM = 2 * GB  # on each card, for the attention cache and activations


@dataclass(frozen=True)
class Card:
    index: str
    uuid: str
    name: str
    memory: int


def find_cards() -> list[Card]:
    """The cards that this process may use."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index,uuid,name,memory.total", "--format=csv,noheader,nounits"]
    rows = [line.split(", ") for line in subprocess.run(query, capture_output=True, text=True).stdout.splitlines()]
    cards = [Card(*row[:3], int(row[3]) * 2**20) for row in rows if len(row) == 4 and row[3].isdigit()]  # type: ignore
    if "CUDA_VISIBLE_DEVICES" not in os.environ:
        return cards
    visible = [entry.strip() for entry in os.environ["CUDA_VISIBLE_DEVICES"].split(",")]
    prefixes = tuple(entry for entry in visible if entry.startswith("GPU-"))
    return [card for card in cards if card.index in visible or card.uuid.startswith(prefixes)]


def cards_needed(model_bytes: int, cards: list[Card], utilization: float) -> int:
    """The fewest cards that hold the model. vLLM splits attention heads evenly, so it is a power of two."""
    count = 1
    while count <= len(cards):
        if len(large_enough(cards, model_bytes / count, utilization)) >= count:
            return count
        count *= 2
    raise StudyError(
        f"The model's {model_bytes / GB:.0f} GB of weights don't fit this machine's cards "
        f"({', '.join(f'{card.memory / GB:.0f} GB' for card in cards)}). Name a smaller or a quantised model."
    )


def large_enough(cards: list[Card], share: float, utilization: float) -> list[Card]:
    return [card for card in cards if share + WORKING_ROOM <= card.memory * utilization]


@contextmanager
def hold(cards: list[Card], size: int) -> Iterator[list[list[Card]]]:
    """Lock every free group of `size` cards, waiting until there is one. The system frees a killed run's locks."""
    for attempt in itertools.count():
        with ExitStack() as stack:
            locks = {card: lock for card in cards if (lock := _try_lock(card, stack))}
            free = list(locks)
            for spare in free[len(free) - len(free) % size :]:
                locks[spare].release()
            if len(free) >= size:
                yield [free[start : start + size] for start in range(0, len(free) - size + 1, size)]
                return
        if attempt == 0:
            log.info("Waiting for another run to free a GPU")
        time.sleep(1)


def _try_lock(card: Card, stack: ExitStack) -> FileLock | None:
    # In the machine's own temporary folder and open to all, so that other users' runs see it too.
    lock = FileLock(Path(tempfile.gettempdir(), f"tellshow-{card.uuid}.lock"), timeout=0, mode=0o666)
    with suppress(Timeout):
        return stack.enter_context(lock)
    return None
