"""List tasks, the most pressing first."""

from collections.abc import Sequence
from typing import NamedTuple

from dil.errors import BadInput, did_you_mean
from dil.results import Finding
from dil.tasks import table
from dil.tasks.model import Task
from dil.vault import Vault, cache, domains

DEFAULT_LIMIT = 20


class TaskFilters(NamedTuple):
    """Open tasks, unless `statuses` or `include_all` says otherwise."""

    statuses: Sequence[str] = ()
    owner: str | None = None
    priority: str | None = None
    project: str | None = None
    domain: str | None = None
    parent: str | None = None
    include_all: bool = False  # ended and archived tasks too


class Listed(NamedTuple):
    total: int
    tasks: list[Task]
    problems: list[Finding]


def condition(vault: Vault, filters: TaskFilters) -> tuple[str, list[str]]:
    """The filters as an SQL condition for `table.select`, with its parameters."""
    statuses, equal = list(filters.statuses), {"owner": filters.owner, "parent": filters.parent}
    if statuses or filters.priority:
        from dil.tasks.fields import choice

        statuses = [choice("status", status) for status in statuses]
        equal["priority"] = filters.priority and choice("priority", filters.priority)
    if filters.project:
        from dil.vault import projects

        equal["project"] = projects.canonical(vault, filters.project)
    if filters.domain:
        known = list(domains.load(vault.root))
        if filters.domain.lower() not in map(str.lower, known):
            raise domains.unknown_domain(filters.domain, known)
        equal["domain"] = filters.domain
    given = {column: value for column, value in equal.items() if value}
    parts = [f"{column} = ? COLLATE NOCASE" for column in given]
    if statuses:
        parts.append(f"status IN ({', '.join('?' * len(statuses))})")
    if not filters.include_all:
        parts.append("NOT archived" if statuses else table.IS_OPEN)
    return " AND ".join(parts) or "1", [*given.values(), *statuses]


def list_tasks(
    vault: Vault, filters: TaskFilters | None = None, limit: int = DEFAULT_LIMIT, offset: int = 0
) -> Listed:
    """Tasks by priority, due day and age. A `limit` of 0 is no limit."""
    filters = filters or TaskFilters()
    where, parameters = condition(vault, filters)

    def read(db: cache.Database) -> Listed:
        total = table.count(db, where, parameters)
        if not total and filters.project:
            _refuse_a_slip(vault, db, filters.project)
        order = table.PRESSING_FIRST
        if filters.include_all or filters.statuses:
            order = f"NOT ({table.IS_OPEN}), {order}"
        tasks = table.select(db, where, parameters, order, limit and limit + offset)
        return Listed(total, tasks[offset:], cache.problems(db, "tasks"))

    return cache.read(vault, read, table.TASKS, among="tasks")


def _refuse_a_slip(vault: Vault, db: cache.Database, project: str) -> None:
    """An empty list for a mistyped project would pass for "nothing to do"."""
    from dil.vault import projects

    known = [name for (name,) in db.execute("SELECT DISTINCT project FROM tasks")]
    known += [entry.slug for entry in projects.load(vault)]
    is_known = projects.canonical(vault, project).lower() in map(str.lower, known)
    if not is_known and (guess := did_you_mean(project, known)):
        remedy = f"{guess}`dil project list` shows the registered ones."
        raise BadInput(
            "unknown-project", f"No task or registry row has the project {project}", remedy
        )
