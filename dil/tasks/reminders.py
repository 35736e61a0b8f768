"""The hand-written parts of a briefing: recurring reminders, and lines left unticked."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple

from dil.markdown import tables
from dil.markdown.text import with_lf
from dil.results import Finding
from dil.vault import layout

HEADING = "## Morning Briefing"
CARRIED = " *(carried)*"
DEFAULT_LEAD_DAYS = 14


class Recurring(NamedTuple):
    name: str
    days_left: int | None  # None unless it needs attention now
    notes: str


def _occurrence(year: int, month: int, day: int) -> date:
    date(2000, month, day)  # A leap year, so that only an impossible day fails.
    try:
        return date(year, month, day)
    except ValueError:
        return date(year, month, day - 1)


def recurring(text: str, today: date) -> Iterator[Recurring | Finding]:
    """Each row of the table, or why it cannot be read."""
    for line, cells in tables.rows(text):
        name, trigger, lead, completed, notes = [*cells, "", "", "", ""][:5]
        if not name or (name.strip("*").lower() == "reminder" and not trigger[:1].isdigit()):
            continue
        try:
            month, day = map(int, re.findall(r"^(?:\d{4}-)?(\d\d?)-(\d\d?)$", trigger)[0])
            is_done = bool(re.match(r"\d{4}", completed)) and int(completed[:4]) >= today.year
            year = max(today.year, int(completed[:4])) + 1 if is_done else today.year
            days_left = (_occurrence(year, month, day) - today).days
        except (ValueError, IndexError):
            message = f"{layout.RECURRING}:{line} gives {name!r} the date {trigger!r}"
            remedy = "Write the month and the day as MM-DD."
            yield Finding("warning", "bad-date", layout.RECURRING, line, message, remedy)
            continue
        lead_days = int(lead) if re.fullmatch("[0-9]{1,6}", lead) else DEFAULT_LEAD_DAYS
        yield Recurring(name, days_left if days_left <= lead_days else None, notes)


def carried(briefings: str, is_open: Mapping[str, bool], settled: list[str]) -> list[str]:
    """The last briefing's unticked lines that name no open task and no `settled` reminder."""
    start = briefings.find(HEADING)
    end = re.compile(r"\n(---\s|## )").search(briefings, start + 1) if start >= 0 else None
    last = with_lf(briefings[start : end.start() if end else None]) if start >= 0 else ""
    lines = []
    for line in re.findall(r"(?m)^[-*] \[ \] +(\S.*)", last):
        line = line.replace(CARRIED, "").rstrip()
        is_reminder = any(line.startswith(f"**RECURRING** — {name} — ") for name in settled)
        named = re.findall(rf"\b{layout.TASK_ID}\b", line)
        # An ended task's own line goes, but not a person's line that mentions it.
        is_a_tasks = any(
            is_open.get(i) or (i in is_open and line.startswith(f"**{i}**")) for i in named
        )
        if not is_reminder and not is_a_tasks:
            lines.append(line + CARRIED)
    return list(dict.fromkeys(lines))
