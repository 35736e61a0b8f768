"""The original's ways of looking tasks up: one by id, the index's rows, and the archive."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from dil.markdown import tables
from dil.markdown.values import as_word
from dil.results import Finding
from dil.tasks import listing, table
from dil.vault import Vault, cache, domains, layout, projects

if TYPE_CHECKING:
    from dil.tasks.store import TaskFile


class IndexRow(NamedTuple):
    task_id: str
    domain: str
    status: str
    priority: str
    owner: str
    due: str
    project: str
    path: str
    updated: str


class ArchivedTask(NamedTuple):
    task_id: str
    domain: str
    year: str
    status: str
    title: str
    project: str
    updated: str


def open_active(vault: Vault, ref: str) -> "TaskFile":
    from dil.tasks import store
    from dil.vault.transaction import Transaction

    return store.open_task(Transaction(vault), store.locate(vault, ref))


def search_index(
    vault: Vault, statuses: Sequence[str] = (), project: str = "", domain: str = ""
) -> list[IndexRow]:
    """The index's matching rows, newest first. The task files stand in for an empty index."""
    known = list(domains.load(vault.root))
    if domain and domain not in known:
        raise domains.unknown_domain(domain, known)
    rows = _rows(vault.read(layout.TASK_INDEX) or "") or _rows(_rows_of_files(vault))
    wanted = set(map(as_word, statuses))
    names = (project, project and projects.canonical(vault, project))
    found = [
        row
        for row in rows
        if (not wanted or row.status in wanted)
        and (not project or row.project in names)
        and domain in ("", row.domain)
    ]
    return sorted(found, key=lambda row: row.updated, reverse=True)


def _rows(text: str) -> list[IndexRow]:
    # The original wrote a bar in a value unescaped, which gives the row more cells.
    return [
        IndexRow._make([*cells[:6], "|".join(cells[6:-2]), *cells[-2:]])
        for _, cells in tables.rows(text)
        if len(cells) >= len(IndexRow._fields) and cells[0] != "task_id"
    ]


def _rows_of_files(vault: Vault) -> str:
    sql = "SELECT index_row FROM tasks WHERE index_row != '' AND NOT archived ORDER BY name_order"
    rows = cache.read(vault, lambda db: db.execute(sql).fetchall(), table.TASKS, among="tasks")
    return "\n".join(row for (row,) in rows)


def list_archived(
    vault: Vault, domain: str = "", year: str = "", status: str = "", grep: str = ""
) -> tuple[list[ArchivedTask], list[Finding]]:
    """Archived tasks in discovery order. `grep` is sought in the id, title and project."""
    where, values = listing.condition(vault, listing.TaskFilters(domain=domain, include_all=True))
    tasks, problems = cache.read(
        vault,
        lambda db: (table.select(db, f"archived AND {where}", values), cache.problems(db, "tasks")),
        table.TASKS,
        among="tasks",
    )
    place = {folder.path: at for at, folder in enumerate(domains.task_folders(vault.root))}
    found = [
        ArchivedTask(t.id, t.domain, t.path.split("/")[-2], t.status, t.title, t.project, t.updated)
        for t in sorted(tasks, key=lambda task: place.get(os.path.dirname(task.path), 0))
    ]
    return [
        task
        for task in found
        if year in ("", task.year)
        and as_word(status) in ("", task.status)
        and grep.casefold() in f"{task.task_id} {task.title} {task.project}".casefold()
    ], problems
