"""Several workers, each with an engine of its own, behind the interface of one engine."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any, Protocol

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log
from tellshow_assets.lm.engine import Answer, Engine, EngineDiedError, Request

LOSSES_IN_A_ROW = 3  # for each worker, with no answer between: the model itself is what kills them


class Host:
    """The part that runs in a worker."""

    def load(self, make: Callable[[], Engine]) -> int:
        self.engine = make()
        return self.engine.slots

    def exchange(self, requests: list[Request]) -> list[Answer]:
        """Work until there is something to send back."""
        answers = self.engine.exchange(requests)
        while not answers:
            answers = self.engine.exchange([])
        return answers

    def close(self) -> None:
        self.engine.close()


class Worker(Protocol):
    lost: type[Exception]  # what a call raises once the worker has died

    def call(self, method: str, *arguments: object) -> Future[Any]:
        """Call a method of its Host."""

    def stop(self) -> None: ...


@dataclass
class _Seat:
    start: Callable[[], Worker]
    worker: Worker
    call: Future[Any] | None
    slots: int = 0  # none until its model has loaded
    in_hand: dict[str, Request] = field(default_factory=dict)


class Pool:
    """A lost worker is started again, and the requests that it held go to whichever is free."""

    def __init__(self, make: Callable[[], Engine], starters: list[Callable[[], Worker]]) -> None:
        self._make = make
        self._seats = [self._seat(start) for start in starters]
        self._waiting: deque[Request] = deque()
        self._losses = 0

    def _seat(self, start: Callable[[], Worker]) -> _Seat:
        worker = start()
        return _Seat(start, worker, worker.call("load", self._make))

    @property
    def slots(self) -> int:
        return max(sum(seat.slots for seat in self._seats), 1)

    def exchange(self, requests: list[Request]) -> list[Answer]:
        self._waiting.extend(requests)
        for seat in self._seats:
            if seat.call is None and (seat.in_hand or self._waiting):
                more = [self._waiting.popleft() for _ in range(min(seat.slots - len(seat.in_hand), len(self._waiting)))]
                seat.in_hand |= {request.key: request for request in more}
                seat.call = seat.worker.call("exchange", more)
        wait([seat.call for seat in self._seats if seat.call], timeout=1, return_when=FIRST_COMPLETED)
        return [answer for seat in list(self._seats) for answer in self._collect(seat)]

    def _collect(self, seat: _Seat) -> list[Answer]:
        if not (seat.call and seat.call.done()):
            return []
        call, seat.call = seat.call, None
        try:
            result = call.result()
        except (seat.worker.lost, EngineDiedError) as error:
            self._replace(seat, error)
            return []
        except StudyError as error:
            raise getattr(error, "cause", error) from None  # Ray wraps it, and adds a traceback to its message
        if not seat.slots:
            seat.slots = result
            return []
        self._losses = 0
        for answer in result:
            del seat.in_hand[answer.key]
        return list(result)

    def _replace(self, seat: _Seat, error: Exception) -> None:
        self._losses += 1
        if self._losses >= LOSSES_IN_A_ROW * len(self._seats):
            raise StudyError(f"The model's workers keep dying, perhaps for lack of memory: {error}") from error
        log.warning(f"A worker was lost. Its {len(seat.in_hand)} passages go to the others.")
        self._waiting.extend(seat.in_hand.values())
        seat.worker.stop()
        self._seats = [self._seat(seat.start) if other is seat else other for other in self._seats]

    def close(self) -> None:
        wait([seat.worker.call("close") for seat in self._seats if seat.slots], timeout=30)
        for seat in self._seats:
            seat.worker.stop()
