"""The errors that are shown to users as they are, without a traceback."""

import sys

STOPPED = "Stopped. The next run goes on from here."
DISK_ADVICE = "Check the disk's space and the folder's permissions."


class StudyError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""


class UnreadableError(StudyError):
    """One input file can't be used. It is listed in `rejected`, and the other files go on."""


class StorageError(Exception):
    """One of our own files can't be used. It is no StudyError, which a stage may list as a row and go on."""


class DamageError(StorageError):
    """One of our own files was damaged and has been put out of the way, so another run will succeed."""


def causes(error: BaseException | None, *, and_handled: bool = False) -> list[BaseException]:
    """An error and those that it wraps, outermost first. Also, if asked, those that were being handled meanwhile."""
    found: list[BaseException] = []
    while error is not None and error not in found:  # Dagster's go round in a circle
        found.append(error)
        error = error.__cause__ or (error.__context__ if and_handled else None)
    return found


def plain_message(error: BaseException) -> str | None:
    """What to say of an error that is no bug of ours, however Dagster has wrapped it."""
    for cause in causes(error):
        if isinstance(cause, StudyError | StorageError):
            return str(cause)
        if isinstance(cause, OSError) and cause.strerror:
            return f"{cause.strerror}: {cause.filename or 'a file'}. {DISK_ADVICE}"
    return None


def install_advice(extra: str) -> str:
    """The sentence that tells how to add an optional part."""
    from importlib.metadata import requires

    # Its libraries are named, since not everyone has tellshow's folder and the name on PyPI is not ours.
    libraries = (line.partition(";")[0].strip() for line in requires("tellshow") or [] if f"== '{extra}'" in line)
    return f"To add it, run: {sys.executable} -m pip install " + " ".join(f'"{each}"' for each in libraries)


def is_ctrl_c(error: BaseException) -> bool:
    """Libraries have their own names for it, and may meet another error while they stop."""
    return any(
        "Interrupt" in type(cause).__name__ or cause.args == ("Query interrupted",)  # DuckDB's is a RuntimeError
        for cause in causes(error, and_handled=True)
    )
