"""What needs the person: the things that no agent will settle by itself."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from dil.results import Finding
from dil.tasks import brief, handoffs, lease, listing, reminders, table
from dil.tasks.model import Task
from dil.vault import Vault, cache, layout
from dil.vault.note_table import NOTES

VIEWS = (table.TASKS, NOTES)
# Registries and machine profiles are notes in form only.
IS_MEMORY = "NOT shelved AND path NOT GLOB '*/_meta/*'"


class Need(NamedTuple):
    id: str  # of its task, if it has one
    title: str
    why: str


class Attention(NamedTuple):
    urgent: list[Need]
    blocked: list[Need]
    expired_claims: list[Need]
    waiting_handoffs: list[Need]
    unresolved_conflicts: list[Need]


def attention(vault: Vault, db: cache.Database) -> Attention:
    """The most pressing of each kind is first. Needs VIEWS."""
    tasks = table.select(db, table.IS_OPEN, order=listing.PRESSING_FIRST)
    titles = {task.id: task.title for task in tasks}
    return Attention(
        urgent=[*_urgent(tasks), *_recurring(vault)],
        blocked=[
            Need(t.id, t.title, f"owned by {t.owner}") for t in tasks if t.status == "blocked"
        ],
        expired_claims=[
            Need(task.id, task.title, f"{lease.holder(task)}, ran out {task.claimed_until[:10]}")
            for task in tasks
            if task.claimed_by and lease.has_expired(task)
        ],
        waiting_handoffs=[
            Need(note.task_id, titles[note.task_id], f"{note.from_scope} → {note.to_scope}")
            for note in handoffs.waiting(vault, db)
        ],
        unresolved_conflicts=[Need("", f.message, f.remedy) for f in cache.problems(db)],
    )


def _urgent(tasks: list[Task]) -> Iterator[Need]:
    """As in the briefing, except that a critical task is urgent in every domain."""
    today = date.today()
    for task in tasks:
        place, why = brief.place_of(task, today, primary_domain="") or ("", "")
        if place == brief.URGENT:
            yield Need(task.id, task.title, why.replace("*", "").partition(" (")[0].lower())


def _recurring(vault: Vault) -> Iterator[Need]:
    for found in reminders.recurring(vault.read(layout.RECURRING) or "", date.today()):
        if not isinstance(found, Finding) and (days := found.days_left) is not None:
            when = f"overdue by {-days}" if days < 0 else f"due in {days}"
            yield Need("", found.name, f"recurring, {when} day(s)")
