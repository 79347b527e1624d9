"""The errors that are shown to users as they are, without a traceback."""

import sys


class StudyError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""


class UnreadableError(StudyError):
    """One input file can't be used. It is listed in `rejected`, and the other files go on."""


def install_advice(extra: str) -> str:
    """The sentence that tells how to add an optional part."""
    return f'To add it, run this in tellshow\'s folder: {sys.executable} -m pip install -e ".[{extra}]"'
