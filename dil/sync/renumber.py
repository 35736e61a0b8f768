"""When two tasks had one id, find out which of them each version of the log was speaking of."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from dil.sync import logs, task_log
from dil.sync.identities import Task
from dil.sync.logs import Row, time_of
from dil.sync.task_log import TASK, TIME, WHO
from dil.sync.versions import Version
from dil.tasks.edit import logged_value
from dil.vault import layout

REASON = "two tasks had one id"
WHOLE_ID = rf"(?<![A-Za-z]){layout.TASK_ID}"


class Clash(NamedTuple):
    """An id that two or more tasks were given."""

    keeper: Task | None  # None if its file is not here
    renumbered: list[Task]

    @property
    def tasks(self) -> list[Task]:
        return [*filter(None, [self.keeper]), *self.renumbered]


class LogVersion(NamedTuple):
    side: str
    rows: list[Row]  # with the ids that the tasks have now
    about: dict[str, list[Row]]  # as they were written, by task; empty if nothing needs that
    # An old id, and the new id of the one task that this version knew by it.
    meant: dict[str, str]
    is_rewritten: bool

    def knows(self, task: Task) -> bool:
        """Whether the repair had reached this version."""
        return bool(task_log.creations(self.about.get(task.id, [])))


def clashes(tasks: list[Task]) -> dict[str, Clash]:
    by_id = {task.id: task for task in tasks}
    found: dict[str, Clash] = {}
    for task in tasks:
        if task.is_renumbered:
            clash = found.setdefault(task.first_id, Clash(by_id.get(task.first_id), []))
            clash.renumbered.append(task)
    return found


def with_new_ids(text: str, new_ids: Mapping[str, str]) -> str:
    return re.sub(WHOLE_ID, lambda old: new_ids.get(old[0], old[0]), text)


def read_logs(versions: list[Version], found: Mapping[str, Clash]) -> list[LogVersion]:
    """Each version of the log, with the rows that meant a renumbered task following it."""
    rows = logs.rows_of_each(version.document.text for version in versions)
    # How a version arrived is evidence only beside one that arrived another way.
    return [
        _read(version, own, found, version.side if versions[1:] else None)
        for version, own in zip(versions, rows, strict=True)
    ]


def _read(
    version: Version, rows: list[Row], found: Mapping[str, Clash], side: str | None
) -> LogVersion:
    log = LogVersion(version.side, rows, task_log.by_task(rows) if found else {}, {}, False)
    moved = {}
    for old, clash in found.items():
        own = log.about.get(old, [])
        unknown = Clash(clash.keeper, [task for task in clash.renumbered if not log.knows(task)])
        made = len(task_log.creations(own)) if unknown.renumbered else 0
        if made == 1 and (task := _likeliest(unknown, own, side)):
            log.meant[old] = task.id
        # A merge by lines has mixed the rows of both tasks, so each row is judged by itself.
        for row in own if made > 1 else ():
            if task := _likeliest(unknown, [row], None):
                moved[row] = {old: task.id}
    if not log.meant and not moved:
        return log
    followed = [_followed(row, moved.get(row, log.meant)) for row in rows]
    return log._replace(rows=followed, is_rewritten=True)


def _followed(row: Row, new_ids: Mapping[str, str]) -> Row:
    # The rows that record a repair must keep saying what the old id was.
    if row[-1] == REASON:
        return (*row[:TASK], new_ids.get(row[TASK], row[TASK]), *row[TASK + 1 :])
    if not any(map("|".join(row).__contains__, new_ids)):
        return row
    return (*row[:TASK], *(with_new_ids(cell, new_ids) for cell in row[TASK:]))


def _likeliest(clash: Clash, rows: list[Row], side: str | None) -> Task | None:
    """The renumbered task that these rows fit better than any other that had the id."""
    fits = {task.id: _fit(task, rows, side) for task in clash.tasks}
    best = max(clash.renumbered, key=lambda task: fits[task.id])
    rivals = [fit for task_id, fit in fits.items() if task_id != best.id]
    # Rows that start with the creation of neither are those of a task that is not here yet.
    if (task_log.creations(rows) or not clash.keeper) and not fits[best.id][0]:
        return None
    return best if all(fits[best.id] > fit for fit in rivals) else None


def _fit(task: Task, rows: list[Row], side: str | None) -> tuple[bool, ...]:
    """The evidence that these rows are this task's, strongest first."""
    documents = [version.document for version in task.versions]
    made = {(time_of(row[TIME]), row[WHO]) for row in task_log.creations(rows)}
    times = {time_of(row[TIME]) for row in rows}
    last = {key: new for row in rows for key, (_, new) in task_log.changes_of(row).items()}
    changed = [task_log.changed_at(document) for document in documents]
    return (
        (task.origin.created_at, task.origin.created_by) in made,
        task.origin.created_at <= min(times),
        max(times) in changed,
        max(times) <= max(changed),
        any(all(logged_value(d, key) == new for key, new in last.items()) for d in documents),
        any(v.side == side and v.document.get("task_id") == task.first_id for v in task.versions),
        all(row[WHO] == task.origin.created_by for row in rows),
    )


def awaited_tasks(versions: list[LogVersion], automatic: tuple[str, ...]) -> list[str]:
    """The ids that the logs show were given out twice, where the second task is not here yet.

    Once such logs are united, nothing tells any more which of their rows meant which task.
    """
    made: dict[str, set[tuple[Row, ...]]] = {}
    for version in versions if len(versions) > 1 else ():
        for task_id, rows in task_log.by_task(version.rows).items():
            if task_id.startswith(automatic) and (creations := task_log.creations(rows)):
                made.setdefault(task_id, set()).add(tuple(sorted(set(creations))))
    return sorted(
        task_id
        for task_id, seen in made.items()
        if len({row for rows in seen for row in rows}) > max(map(len, seen))
    )
