"""When an answer was given. Only a table's own cells can tell, since git and zip lose a file's date."""

from datetime import UTC, datetime

ANSWERED_AT, NOTED_AT = "answered_at", "noted_at"


def moment(cell: str | None) -> str | None:
    """An ISO 8601 time in UTC, as text that sorts by time. Other dates may have the day or the month first."""
    try:
        found = datetime.fromisoformat(cell or "")
        in_utc = found.astimezone(UTC) if found.tzinfo else found
    except ValueError, OverflowError:
        return None
    return f"{in_utc.replace(tzinfo=None).isoformat(timespec='milliseconds')}Z"
