"""The tasks as the checks that span files see them.

Most checks need only a task's kind, of which a vault has few, or three of its columns. So whole
rows are loaded only for the tasks that are at fault.
"""

import json
from collections.abc import Callable, Collection
from typing import NamedTuple

from dil.tasks.model import Task
from dil.tasks.table import HAS_LINKS
from dil.vault import cache


class Kind(NamedTuple):
    """What many task files have in common."""

    domain: str  # of the folder
    stated_domain: str
    project: str
    id_form: str  # the id with 0 for its number; empty if the file gives no id
    is_named_after_id: bool
    has_findings: bool


class Row(NamedTuple):
    """One task file, by the names of the cache's columns."""

    path: str
    id: str
    domain: str
    stated_domain: str
    project: str
    status: str
    index_row: str | None  # None if the file gives no id
    findings: str | None


class Linked(NamedTuple):
    path: str
    id: str
    parent: str
    blocked_by: str


def kind_and_number(
    task: Task, stated_id: str, stated_domain: str, has_findings: bool
) -> tuple[str, int | None]:
    """The values of the columns `kind` and `number`."""
    stem = stated_id.rstrip("0123456789")
    digits = stated_id[len(stem) :]
    is_named = task.path.endswith(f"/{task.id}.md")
    form = f"{stem}0" if digits else stem
    kind = Kind(task.domain, stated_domain, task.project, form, is_named, has_findings)
    return json.dumps(kind), int(digits) if 0 < len(digits) <= 18 else None


class Census:
    """Needs the view TASKS."""

    def __init__(self, db: cache.Database) -> None:
        self._db = db
        groups = db.execute("SELECT kind, COUNT(*), MAX(number) FROM tasks GROUP BY kind")
        self._kinds = [(Kind(*json.loads(key)), key, count, top) for key, count, top in groups]
        self.files: int = sum(count for _, _, count, _ in self._kinds)
        # One long value crosses from SQLite several times faster than a row for each task.
        columns = db.execute(
            """SELECT json_group_array(id), json_group_array(status),
            group_concat(index_row, char(10)) FROM tasks WHERE index_row IS NOT NULL"""
        ).fetchone()
        # Of the files that give an id, all in one order.
        self.ids: list[str] = json.loads(columns[0])
        self.statuses: list[str] = json.loads(columns[1])
        self.index_rows: list[str] = columns[2].split("\n") if self.ids else []

    def highest(self, prefix: str) -> int:
        tops = (top or 0 for kind, _, _, top in self._kinds if kind.id_form == f"{prefix}-0")
        return max(tops, default=0)

    def linked(self) -> list[Linked]:
        sql = f"SELECT {', '.join(Linked._fields)} FROM tasks WHERE {HAS_LINKS}"
        return list(map(Linked._make, self._db.execute(sql)))

    def of_kinds(self, is_wanted: Callable[[Kind], object]) -> list[Row]:
        return self._where("kind", [key for kind, key, _, _ in self._kinds if is_wanted(kind)])

    def with_ids(self, ids: Collection[str]) -> list[Row]:
        return [row for row in self._where("id", ids) if row.index_row]

    def _where(self, column: str, values: Collection[str]) -> list[Row]:
        sql = f"SELECT {', '.join(Row._fields)} FROM tasks WHERE {column} = ?"
        return [
            Row._make(row) for value in sorted(values) for row in self._db.execute(sql, [value])
        ]
