"""The errors that are shown to users as they are, without a traceback."""


class StudyError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""


class UnreadableError(StudyError):
    """One input file can't be used. It is listed in `rejected`, and the other files go on."""
