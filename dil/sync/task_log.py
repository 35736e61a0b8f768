"""The task log as each task's history, and the rows that a reconcile adds to it."""

import heapq
import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from dil import clock
from dil.markdown import tables
from dil.markdown.document import Document
from dil.sync import logs
from dil.sync.logs import Row, time_of
from dil.tasks import lifecycle

ACTOR = "reconcile"
TIME, WHO, MODEL, TASK, ACTION, CHANGES = range(6)


class Step(NamedTuple):
    """One field's change."""

    time: str
    old: str
    new: str
    row: Row


def task_of(row: Row) -> str:
    """The task that a row is about. A row about the index names it last."""
    if len(row) <= CHANGES:
        return ""
    return row[CHANGES].rpartition(" ")[2] if row[TASK] == "N/A" else row[TASK]


def by_task(rows: Sequence[Row]) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    for row in rows:
        found.setdefault(task_of(row), []).append(row)
    return found


def changes_of(row: Row) -> dict[str, tuple[str, str]]:
    if len(row) <= CHANGES or "->" not in row[CHANGES]:
        return {}
    found = re.findall(
        r"(?:^|; )(\w+): ?(.*?)->(.*?)(?=; \w+: (?:(?!; \w+: ).)*->|$)", row[CHANGES]
    )
    return {key: (old.strip(), new.strip()) for key, old, new in found}


def creations(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row[ACTION : ACTION + 1] == ("create",) and row[WHO] != ACTOR]


def changed_at(document: Document) -> str:
    return time_of(document.get("changed_at"))


def in_order(rows: Sequence[Row]) -> list[Row]:
    """One task's rows by time, but no change of status before the one that led to it."""
    waiting = deque(sorted(rows, key=_plain_order))
    moves = {row: move for row in rows if (move := changes_of(row).get("status"))}
    ahead = {new for _, new in moves.values()} - {"todo"}
    status, ordered = "todo", []
    while waiting:
        possible = (row for row in waiting if row not in moves or moves[row][0] not in ahead)
        row = next(possible, waiting[0])
        if row in moves:
            # The original's scripts log many changes in one second.
            together = takewhile(lambda other: other[TIME] <= row[TIME], waiting)  # noqa: B023
            row = next((r for r in together if r in moves and moves[r][0] == status), row)
            status = moves[row][1]
            ahead -= set(moves[row])
        waiting.remove(row)
        ordered.append(row)
    return ordered


def _plain_order(row: Row) -> tuple[object, ...]:
    if len(row) <= CHANGES:
        return time_of(row[TIME]), 0, row
    marks = (
        row[ACTION] == "create",
        row[CHANGES].startswith("task_index appended"),
        row[CHANGES].startswith("counter"),
        row[TASK] != "N/A",
        True,
    )
    return time_of(row[TIME]), marks.index(True), row


class TaskLog:
    """`rows` are in the order in which they will be written."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.added: list[Row] = []
        self.is_sorted = False
        self._by_task = by_task(rows)

    @cached_property
    def newest_time(self) -> str:
        """The nearest thing to "now" that every machine agrees on."""
        times = (time_of(row[TIME]) for row in self.rows if row[TIME][:1].isdigit())
        return max(times, default=clock.timestamp(0))

    def rows_about(self, task_id: str) -> list[Row]:
        return self._by_task.get(task_id, [])

    def steps(self, task_id: str, key: str) -> list[Step]:
        return [
            Step(time_of(row[TIME]), *change, row)
            for row in in_order(self.rows_about(task_id))
            if (change := changes_of(row).get(key))
        ]

    def last_time(self, task_id: str) -> str:
        """The time of the task's last logged change, which its `changed_at` should equal."""
        rows = self.rows_about(task_id)
        return max(
            (time_of(r[TIME]) for r in rows if r[ACTION] in ("create", "update")), default=""
        )

    def has_seen(self, task_id: str, document: Document) -> bool:
        """Whether the row of this version's last change has arrived."""
        at = changed_at(document)
        return not at or any(time_of(row[TIME]) == at for row in self.rows_about(task_id))

    def status(self, task_id: str) -> str | None:
        """The status that `validate` takes from the log."""
        rows = (row for row in reversed(self.rows_about(task_id)) if "status:" in row[CHANGES])
        moves = filter(None, (changes_of(row).get("status") for row in rows))
        return next((new for old, new in moves if lifecycle.is_legal(old, new)), None)

    def add(self, time: str, task_id: str, action: str, changes: str, reason: str) -> None:
        row = (time, ACTOR, "none", task_id, action, changes, reason)
        self.added.append(row)
        self._by_task.setdefault(task_id, []).append(row)

    def add_once(self, time: str, task_id: str, action: str, changes: str, reason: str) -> bool:
        is_new = all(row[CHANGES] != changes for row in self.rows_about(task_id))
        if is_new:
            self.add(time or self.last_time(task_id), task_id, action, changes, reason)
        return is_new

    def sort(self) -> None:
        self._by_task = {task: in_order(rows) for task, rows in self._by_task.items()}
        self.rows = [row for *_, row in sorted(self._placed())]
        self.added, self.is_sorted = [], True

    def _placed(self) -> Iterator[tuple[str, str, int, Row]]:
        for task_id, rows in self._by_task.items():
            time = ""
            for number, row in enumerate(rows):
                time = max(time, time_of(row[TIME]))
                yield time, task_id, number, row

    def text(self, versions: Sequence[str]) -> str:
        if not self.is_sorted:
            return self.appended_to(versions[0])
        rows = heapq.merge(self.rows, self._added(), key=lambda row: time_of(row[TIME]))
        return logs.with_rows(versions, rows)

    def appended_to(self, text: str) -> str:
        """The text with every byte kept, and the new rows below the old."""
        return tables.add_rows(text, map(tables.render_row, self._added()))

    def _added(self) -> list[Row]:
        return sorted(self.added, key=lambda row: row[TIME])
