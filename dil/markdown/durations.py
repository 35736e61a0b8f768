"""Lengths of time as people write them: `30m`, `4h`, `2 days`."""

import re

_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}


def as_seconds(text: str) -> int | None:
    """None unless the text is a number and a unit, or the start of one."""
    found = re.fullmatch(r"([0-9]{1,5}(?:\.[0-9]+)?) ?([a-z]+)", text.strip().lower())
    for unit, seconds in _UNITS.items():
        if found and unit.startswith(found[2]):
            return round(float(found[1]) * seconds)
    return None
