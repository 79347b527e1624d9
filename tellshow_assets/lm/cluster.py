"""Workers that are Ray actors, placed by Ray's own scheduler. They only answer: the driver does the storing."""

import logging
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any

import ray

from tellshow_assets.core.approval import require_approval, split
from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.pool import Host, Worker
from tellshow_assets.lm.settings import LanguageModel


class RayWorker:
    lost: type[Exception] = ray.exceptions.RayActorError

    def __init__(self, resources: dict[str, float]) -> None:
        self._actor: Any = ray.remote(Host).options(**resources).remote()

    def call(self, method: str, *arguments: object) -> Future[Any]:
        return getattr(self._actor, method).remote(*arguments).future()

    def stop(self) -> None:
        ray.kill(self._actor)


@contextmanager
def cluster_workers(lm: LanguageModel) -> Iterator[list[Callable[[], Worker]]]:
    """A worker for each machine's processor, or for each of its cards under vLLM."""
    address = str(lm.ray_address)
    _join(address)
    try:
        nodes = [node for node in ray.nodes() if node["Alive"]]
        here = ray.util.get_node_ip_address()
        require_approval(address, passes_on=any(node["NodeManagerAddress"] != here for node in nodes))
        shares = [share for node in nodes for share in _shares(lm, node["Resources"])]
        if not shares:
            raise StudyError(f"No machine at {address} offers Ray the processors or GPUs that the model needs.")
        # Largest first, or a small worker could take the only machine that a large one fits.
        yield [partial(RayWorker, share) for share in sorted(shares, key=lambda share: -share["num_cpus"])]
    finally:
        ray.shutdown()


def _join(address: str) -> None:
    try:
        # Ray itself would go on trying a closed port for minutes.
        socket.create_connection((split(address).hostname, split(address).port or 0), timeout=10).close()
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise StudyError(
            f"The Ray cluster at {address} can't be joined ({error}). Check `ray status` on this machine."
        ) from error


def _shares(lm: LanguageModel, node: dict[str, float]) -> list[dict[str, float]]:
    if lm.backend == "vllm":
        gpus = lm.gpus or 1
        return [{"num_gpus": gpus, "num_cpus": 0}] * int(node.get("GPU", 0) // gpus)
    return [{"num_cpus": node["CPU"]}] if node.get("CPU") else []  # the local engine uses all of a machine's cores
