"""The days that a question asks about."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from dil.markdown.values import as_day, month_number

# People write of an event some days after it, and less often before it.
_DAYS_AFTER, _DAYS_BEFORE = 14, 5
_DAYS_AGO = {"today": (0, 0), "yesterday": (1, 1), "last week": (14, 1), "this week": (7, 0)}
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"


class Period(NamedTuple):
    first: date
    last: date
    any_year: bool = False

    def fit(self, day: str) -> float:
        """1 for a day within the period, falling to 0 some days from it."""
        if not day:
            return 0
        when = date.fromisoformat(day)
        if self.any_year:
            when = date(self.first.year, when.month, 1) + timedelta(when.day - 1)
        distance = max(
            (when - self.last).days / _DAYS_AFTER, (self.first - when).days / _DAYS_BEFORE
        )
        return 1 if distance <= 0 else 0.8 * max(0, 1 - distance)


def period_of(query: str, today: date) -> Period | None:
    for words, (first, last) in _DAYS_AGO.items():
        if words in query.lower():
            return Period(today - timedelta(first), today - timedelta(last))
    for word in query.split():
        if word[0].isdigit() and (day := as_day(word.rstrip("?.,"))):
            return Period(date.fromisoformat(day), date.fromisoformat(day))
    if not any(map(month_number, re.findall("[A-Za-z]+", query))):
        return None
    named = (
        rf"(?:\b{_DAY},? (?:of )?)?\b([A-Za-z]{{3,9}})\b(?=(?:\.? {_DAY})?(?:,? ?([12]\d{{3}})\b)?)"
    )
    for found in re.finditer(named, query):
        before, name, after, year = found.groups()
        # With no number beside it, "may" or "mar" is a month only after a word such as "in".
        is_dated = before or after or year
        lead = query[: found.start()].lower().endswith(("in ", "of ", "during ", "last ", "since "))
        if (month := month_number(name)) and (is_dated or lead):
            try:
                start = date(int(year or 2000), month, int(before or after or 1))
            except ValueError:
                continue
            end = (start + timedelta(31)).replace(day=1) - timedelta(1)
            return Period(start, start if before or after else end, any_year=not year)
    return None
