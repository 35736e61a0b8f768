"""The clean form of header values that people spell in several ways."""

import re
import unicodedata
from datetime import date
from functools import lru_cache

_MONTHS = (
    "january february march april may june july august september october november december"
).split()


def as_word(text: str) -> str:
    """`In Progress` and `in-progress` as `in_progress`."""
    return "_".join(text.lower().replace("-", " ").split())


def as_key(text: str) -> str:
    """The form in which two names are equal if they differ only in case or Unicode spelling."""
    return unicodedata.normalize("NFC", text).casefold()


def as_list(value: object) -> list[str]:
    """A YAML list or `a, b` as a list of strings."""
    if isinstance(value, list):
        return [text for item in value for text in _flatten(item)]
    parts = value.split(",") if isinstance(value, str) else []
    return [part.strip() for part in parts if part.strip()]


def _flatten(item: object) -> list[str]:
    # YAML reads an unquoted [[link]] as a list within a list.
    if isinstance(item, str):
        return [item] if item else []
    return as_list(item)


def as_tags(value: object) -> list[str]:
    """Tags given as a list, as `a, b` or as `#a #b`."""
    if isinstance(value, str):
        value = value.replace(" #", ",")
    return list(dict.fromkeys(filter(None, (tag.lstrip("#") for tag in as_list(value)))))


def possible_days(text: str) -> list[str]:
    """The ISO days that a typed date can mean: none for free text, two for `01/02/2027`."""
    if not (text := text.strip().lower()):
        return []
    if found := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[t ]\d\d?:.*)?", text):
        readings = [found.groups()]
    elif found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        readings = [found.group(3, 2, 1), found.group(3, 1, 2)]
    else:
        readings = _with_month_name(text)
    days = set()
    for year, month, day in readings:
        try:
            days.add(date(int(year), int(month), int(day)).isoformat())
        except ValueError:
            continue
    return sorted(days)


def _with_month_name(text: str) -> list[tuple[str, ...]]:
    day, name, year = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<name>[a-z]+)\.?", r",?[ -](\d{4})"
    found = re.fullmatch(f"{day}[ -]{name}{year}", text) or re.fullmatch(
        f"{name} {day}{year}", text
    )
    month = month_number(found["name"]) if found else None
    return [(found[3], str(month), found["day"])] if found and month else []


def month_number(name: str) -> int | None:
    """The number of an English month, from its name or its first three or more letters."""
    months = (n for n, month in enumerate(_MONTHS, 1) if month.startswith(name.lower()))
    return next(months, None) if len(name) >= 3 else None


@lru_cache(maxsize=4096)
def as_day(text: str) -> str | None:
    """The ISO day, if the text can mean exactly one."""
    days = possible_days(text)
    return days[0] if len(days) == 1 else None
