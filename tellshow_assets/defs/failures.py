"""A failure that is no bug is one plain message in Dagster's log, without a stack trace."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from tellshow_assets.core.errors import STOPPED, is_ctrl_c, plain_message


def show_traces(shown: bool) -> None:
    """Dagster has no setting for it, but heeds Python's."""
    sys.tracebacklimit = 1000 if shown else 0


@contextmanager
def plainly() -> Iterator[None]:
    """Traces stay hidden afterwards, since a run may also be cancelled between two steps."""
    show_traces(False)
    try:
        yield
    except BaseException as error:
        if is_ctrl_c(error):
            raise dg.DagsterExecutionInterruptedError(STOPPED) from None
        if message := plain_message(error):
            raise dg.Failure(message) from None
        show_traces(True)
        raise
