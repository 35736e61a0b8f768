"""The vault's spellings of time. Task dates are UTC; note and briefing dates are local."""

import time
from datetime import UTC, datetime


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def seconds_of(text: str) -> float | None:
    """The moment that an ISO time names, taken as UTC if it has no zone."""
    try:
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None


def timestamp_after(previous: str) -> str:
    """Now, but at least a second after `previous`, so that a wrong clock keeps changes in order."""
    return timestamp(max(time.time(), (seconds_of(previous) or 0) + 1))


def utc_today() -> str:
    return timestamp()[:10]


def local_today() -> str:
    return time.strftime("%Y-%m-%d")
