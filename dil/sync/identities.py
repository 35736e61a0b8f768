"""Which files are one task, and which id each task has."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import count
from typing import NamedTuple

from dil.markdown.values import as_list
from dil.sync.logs import time_of
from dil.sync.plan import Plan
from dil.sync.versions import Version
from dil.vault import layout
from dil.vault.numbering import REPAIRED

_ID = re.compile(layout.TASK_ID)


class Origin(NamedTuple):
    """What makes two files one task. Of two tasks, the older sorts first."""

    created_at: str
    created_on: str
    created_by: str


class Task(NamedTuple):
    id: str  # the one that it has, or is to get
    first_id: str  # the one that its machine gave it
    origin: Origin
    versions: list[Version]

    @property
    def is_renumbered(self) -> bool:
        return self.id != self.first_id

    @property
    def awaits_number(self) -> bool:
        return self.is_renumbered and any(_id_of(v) != self.id for v in self.versions)


def identify(plan: Plan, wanted: Iterable[str] = ()) -> list[Task]:
    """The tasks that are awake, oldest first. Those with a `wanted` or a shared id are woken."""
    counts = Counter(task.task_id for task in plan.resting_tasks().values())
    ids = {*wanted, *(task_id for task_id, count in counts.items() if count > 1)}
    while True:
        tasks = _identify(plan)
        ids.update(task_id for task in tasks for task_id in (task.id, task.first_id))
        paths = [path for path, task in plan.resting_tasks().items() if task.task_id in ids]
        if not paths:
            return tasks
        plan.wake(paths)


def report_nameless(plan: Plan) -> None:
    """Name the files that `identify` leaves out."""
    remedy = "Give it a header with a task_id, or move it out of the task folder."
    for _, versions in _task_files(plan):
        for path in (version.path for version, first_id in versions if not first_id):
            message = f"{path} has a broken header or no usable id, so it was left alone"
            plan.report("no-task-id", path, message, remedy)


def _task_files(plan: Plan) -> Iterator[tuple[str, list[tuple[Version, str]]]]:
    """Each path in a task folder, with its versions and their first ids."""
    for path, versions in plan.versions.items():
        if (folder := plan.folder_of(path)) and not layout.is_bookkeeping(path):
            domain = plan.domains[folder.domain]
            prefix = domain.prefix if domain.automatic else ""
            yield path, [(version, _first_id(version, prefix)) for version in versions]


def _identify(plan: Plan) -> list[Task]:
    found: dict[str, dict[Origin, list[Version]]] = {}
    for path, named in _task_files(plan):
        if all(first_id for _, first_id in named):
            for version, first_id in named:
                origin = origin_in(plan, path, origin_of(version))
                found.setdefault(first_id, {}).setdefault(origin, []).append(version)
    groups = []
    for first_id, by_origin in found.items():
        dated = sorted(origin for origin in by_origin if origin.created_at) or [min(by_origin)]
        # A file that was written by hand may not have its dates yet.
        for origin in sorted(set(by_origin) - set(dated)):
            by_origin[dated[0]] += by_origin[origin]
        groups += [(origin, first_id, by_origin[origin]) for origin in dated]
    tasks: dict[str, Task] = {}
    for origin, first_id, versions in sorted(groups, key=lambda group: group[:2]):
        renumbered = sorted({_id_of(version) for version in versions} - {first_id, ""})
        task_id = renumbered[0] if renumbered else first_id
        if task_id in tasks:
            task_id = _hashed_id(first_id.partition("-")[0], [first_id, *origin], found, tasks)
        tasks[task_id] = Task(task_id, first_id, origin, versions)
    return list(tasks.values())


def origin_of(version: Version) -> Origin:
    get = version.document.get
    return Origin(time_of(get("created_at")), get("created_on"), get("created_by"))


def origin_in(plan: Plan, path: str, stated: Sequence[str]) -> Origin:
    """An external id is one task, whoever made its file."""
    is_automatic = (folder := plan.folder_of(path)) and plan.domains[folder.domain].automatic
    return Origin(*stated) if is_automatic else Origin("", "", "")


def stem_of(version: Version) -> str:
    path = layout.conflict_original(version.path) or version.path
    return os.path.basename(path).removesuffix(".md")


def _id_of(version: Version) -> str:
    task_id = version.document.get("task_id") or stem_of(version)
    return task_id if _ID.fullmatch(task_id) else ""


def _first_id(version: Version, prefix: str) -> str:
    document, task_id = version.document, _id_of(version)
    is_broken = any(fault.code == "unclosed-header" for fault in document.faults)
    if is_broken or not document.text.strip():
        return ""
    if not task_id:
        is_new = prefix and not document.get("task_id")
        return _hashed_id(prefix, [stem_of(version)]) if is_new else ""
    own_prefix, _, number = task_id.partition("-")
    previous = as_list(document.fields.get("previous_ids"))[-1:]
    if previous and len(number) < 10 and int(number) in REPAIRED:
        return previous[0] if previous[0].startswith(f"{own_prefix}-") else task_id
    return task_id


def _hashed_id(prefix: str, values: list[str], *taken: Container[str]) -> str:
    """Every machine finds the same number, in a range that none gives to new tasks."""
    digests = (sha256(ascii([*values, attempt]).encode()).digest() for attempt in count())
    ids = (f"{prefix}-{REPAIRED[int.from_bytes(digest) % len(REPAIRED)]}" for digest in digests)
    return next(task_id for task_id in ids if not any(task_id in names for names in taken))
