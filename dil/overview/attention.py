"""What needs the person: the things that no agent will settle by itself."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from dil.sync import needed
from dil.tasks import brief, handoffs, lease, table
from dil.vault import Vault, cache
from dil.vault.note_table import NOTES

VIEWS = (table.TASKS, NOTES)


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
    tasks = table.select(db, table.IS_OPEN, order=table.PRESSING_FIRST)
    titles = {task.id: task.title for task in tasks}
    return Attention(
        urgent=list(_urgent(vault, db)),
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
        unresolved_conflicts=[
            Need("", f.message, f.remedy) for f in (*needed.conflicts(db), *cache.problems(db))
        ],
    )


def _urgent(vault: Vault, db: cache.Database) -> Iterator[Need]:
    today = date.today()
    for task, why in brief.urgent_tasks(db, today, limit=0)[0]:
        yield Need(task.id, task.title, why)
    for name, why in brief.due_reminders(vault, today):
        yield Need("", name, f"recurring, {why}")
