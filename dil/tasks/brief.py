"""The morning briefing."""

import time
from contextlib import suppress
from datetime import date, timedelta
from functools import cache as memoised
from typing import NamedTuple

from dil.markdown.document import Fault
from dil.markdown.text import in_style_of
from dil.results import Finding, Receipt
from dil.tasks import reminders, table
from dil.tasks.model import Task
from dil.vault import Vault, cache, domains, layout, records

LEAD_DAYS = {"low": 3, "medium": 14, "high": 30}
LEAD_TIMES = "Lead times: low={low}d med={medium}d high={high}d".format(**LEAD_DAYS)
URGENT = "URGENT"
BLOCKED, DUE_SOON, IN_PROGRESS, STALE, NEW = PLACES = (
    "Blocked / Waiting",
    "Due Soon / Overdue",
    "In Progress",
    "Stale (no update in 7+ days)",
    "New (created in last 3 days, still todo)",
)
_INTRODUCTION = (
    "# Daily Reminders & Briefings\n\n"
    "The newest briefing is first. A line that you add and leave unticked is carried to the next.\n"
)


class Briefing(NamedTuple):
    text: str
    urgent: list[str]
    carried: int
    problems: list[Finding]
    path: str | None  # where it was saved
    receipt: Receipt


class _Open(NamedTuple):
    """What the briefing needs of a task, by the names of the cache's columns."""

    id: str
    title: str
    status: str
    priority: str
    domain: str
    project: str
    due: str
    effort: str
    date: str
    updated: str


@memoised
def _days_until(text: str, today: date) -> int | None:
    """A task's dates are in ISO form already, unless they are free text."""
    with suppress(ValueError):
        if (day := date.fromisoformat(text)).isoformat() == text:
            return (day - today).days
    return None


def _when(days: int) -> str:
    if days <= 0:
        return f"**OVERDUE by {-days} day(s)**" if days else "**DUE TODAY**"
    return f"due in {days} day(s)"


def _place_of(task: _Open, today: date, primary_domain: str) -> tuple[str, str] | None:
    """Where an open task goes in the briefing, and what is said after its line."""
    due = _days_until(task.due, today)
    effort = task.effort if task.effort in LEAD_DAYS else "medium"
    if due is not None and due <= LEAD_DAYS[effort]:
        lead = f"**{_when(due)} ({effort} effort, {LEAD_DAYS[effort]}d lead)**"
        return URGENT, _when(due) if due <= 0 else lead
    if task.priority == "critical" and task.domain != primary_domain:
        return URGENT, "**critical priority**"
    if due is not None and due <= 7:
        return DUE_SOON, _when(due)
    if task.status == "blocked":
        return BLOCKED, ""
    if task.status in ("assigned", "in_progress"):
        idle = -(_days_until(task.updated, today) or 0)
        return (STALE, f"last updated {idle} day(s) ago") if idle >= 7 else (IN_PROGRESS, "")
    created = _days_until(task.date, today)
    return (NEW, "") if task.status == "todo" and created is not None and created >= -3 else None


def urgent_tasks(db: cache.Database, today: date, limit: int) -> tuple[list[tuple[Task, str]], int]:
    """The most pressing tasks that are critical or near their due day, why, and how many are."""
    last_day = {effort: today + timedelta(days) for effort, days in LEAD_DAYS.items()}
    cases = " ".join(f"WHEN '{effort}' THEN '{day}'" for effort, day in last_day.items())
    is_near = f"due_day <= CASE effort {cases} ELSE '{last_day['medium']}' END"
    where = f"(priority = 'critical' OR {is_near}) AND {table.IS_OPEN}"
    tasks = table.select(db, where, (), table.PRESSING_FIRST, limit)
    days_left = ((task, _days_until(task.due, today)) for task in tasks)
    reasons = [
        (
            t,
            "critical priority"
            if days is None or days > max(LEAD_DAYS.values())
            else _in_prose(days),
        )
        for t, days in days_left
    ]
    return reasons, table.count(db, where)


def _in_prose(days: int) -> str:
    span = f"{abs(days)} day{'' if abs(days) == 1 else 's'}"
    return f"overdue by {span}" if days < 0 else f"due in {span}" if days else "due today"


def due_reminders(vault: Vault, today: date) -> list[tuple[str, str]]:
    """The recurring reminders that need attention now, and why."""
    found = reminders.recurring(_text_of(vault, layout.RECURRING, []), today)
    return [
        (each.name, _in_prose(each.days_left))
        for each in found
        if not isinstance(each, Finding) and each.days_left is not None
    ]


def _text_of(vault: Vault, path: str, problems: list[Finding]) -> str:
    text = records.read_text(vault, path) or ""
    if isinstance(text, Fault):
        problems.append(records.finding(path, text))
        return ""
    return text


def _line(task: _Open, suffix: str) -> str:
    title = task.title if len(task.title) <= 80 else f"{task.title[:77]}..."
    line = f"**{task.id}** ({task.priority}) — {title} [{task.project}]"
    return f"{line} — {suffix}" if suffix else line


def _checklist(heading: str, lines: list[str]) -> str:
    return f"{heading}\n" + "".join(f"- [ ] {line}\n" for line in lines)


def compose(vault: Vault, db: cache.Database) -> Briefing:
    """The briefing as of now. Needs the view TASKS."""
    today = date.today()
    ordered = sorted(domains.load(vault.root).values(), key=lambda domain: domain.order)
    placed: dict[tuple[str, str], list[str]] = {}
    # Reading the table in its own order beats looking up half of its rows.
    sql = f"SELECT {', '.join(_Open._fields)} FROM tasks NOT INDEXED"
    sql += f" WHERE readable AND {table.IS_OPEN} ORDER BY name_order, path"
    for task in map(_Open._make, db.execute(sql)):
        if place := _place_of(task, today, ordered[0].name):
            placed.setdefault((task.domain, place[0]), []).append(_line(task, place[1]))
    urgent = [line for domain in ordered for line in placed.get((domain.name, URGENT), ())]

    problems, names, carried = cache.problems(db, "tasks"), [], []
    for found in reminders.recurring(_text_of(vault, layout.RECURRING, problems), today):
        if isinstance(found, Finding):
            problems.append(found)
            continue
        names.append(found.name)
        if found.days_left is not None:
            notes = f" [{found.notes}]" if found.notes else ""
            urgent.append(f"**RECURRING** — {found.name} — {_when(found.days_left)}{notes}")
    if previous := _text_of(vault, layout.REMINDERS, problems):
        is_open = dict(db.execute(f"SELECT id, {table.IS_OPEN} FROM tasks"))
        carried = reminders.carried(previous, is_open, names)
    urgent += carried

    parts = [f"{reminders.HEADING} — {time.strftime('%Y-%m-%d %H:%M')}\n"]
    if urgent:
        parts.append(_checklist(f"### {URGENT} ({len(urgent)} items)", urgent))
    for domain in ordered:
        lists = {
            place: placed[domain.name, place] for place in PLACES if (domain.name, place) in placed
        }
        if lists:
            stale = len(lists.get(STALE, ()))
            active = sum(map(len, lists.values())) - stale
            parts.append(f"### {domain.label} ({active} active, {stale} stale)\n")
            parts += [_checklist(f"#### {place}", lines) for place, lines in lists.items()]
    parts.append(f"### Summary\nUrgent: {len(urgent)} ({len(carried)} carried) | {LEAD_TIMES}\n")
    return Briefing("\n".join([*parts, "---\n"]), urgent, len(carried), problems, None, [])


def brief(vault: Vault, *, save: bool = False) -> Briefing:
    """The briefing. `save` also puts it at the top of the reminders file."""
    briefing = cache.read(vault, lambda db: compose(vault, db), table.TASKS, among="tasks")
    return _saved(vault, briefing) if save else briefing


def _saved(vault: Vault, briefing: Briefing) -> Briefing:
    from dil.markdown import sections
    from dil.vault import scopes
    from dil.vault.transaction import Transaction, transact

    def blank() -> str:
        from dil.markdown import frontmatter

        header = scopes.note_header(
            layout.SHARED,
            "Daily Reminders & Briefings",
            memoryType="reference",
            priority="notable",
            tags=["reminders", "briefing", "daily"],
            project="dil-active",
        )
        return frontmatter.render(header, _INTRODUCTION)

    def plan(transaction: Transaction) -> Briefing:
        old = transaction.read(layout.REMINDERS) or blank()
        at = f"\n{old}".find(f"\n{reminders.HEADING}")
        if at < 0:
            new = sections.append_block(old, f"{briefing.text}\n")
        else:
            new = old[:at] + in_style_of(old, f"{briefing.text}\n") + old[at:]
        transaction.write(layout.REMINDERS, new)
        return briefing._replace(path=layout.REMINDERS, receipt=transaction.receipt)

    return transact(vault, "brief", plan)
