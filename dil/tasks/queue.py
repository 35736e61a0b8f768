"""The queue: the tasks that a caller is free to start, the most pressing first."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from dil.tasks import lease, table
from dil.tasks.lifecycle import TERMINAL
from dil.tasks.listing import DEFAULT_LIMIT, Listed, TaskFilters, condition
from dil.tasks.model import Task
from dil.vault import Vault, cache, domains

# Who has a released task, in a domain that names no default owner.
NOBODY = "unassigned"
UNSTARTED = ("todo", "assigned")
# The fields that decide whether a task is ready: its blockers, and all that `Taker` looks at.
_DECIDING = "status, owner, domain, claimed_by, claimed_until, blocked_by"


class Taker(NamedTuple):
    """The caller's name and each domain's default owner: what decides whose a task is."""

    name: str
    default_owners: Mapping[str, str]

    def default_owner(self, task: Task) -> str:
        return self.default_owners.get(task.domain) or NOBODY

    def owns(self, task: Task) -> bool:
        return task.owner.lower() == self.name

    def may_take(self, task: Task) -> bool:
        """Whether taking the task would take it from nobody."""
        if lease.is_held(task):
            return False
        owner = task.owner.lower()
        is_unowned = owner in ("", self.default_owner(task).lower())
        if holder := lease.holder(task):
            # A task that was given to someone else since is theirs, whatever lease it still shows.
            return is_unowned or owner in (self.name, holder.partition("/")[2])
        return self.owns(task) or (is_unowned and task.status != "in_progress")

    def is_offered(self, task: Task) -> bool:
        return (task.status in UNSTARTED or lease.has_expired(task)) and self.may_take(task)


def taker(vault: Vault) -> Taker:
    owners = {name: domain.default_owner for name, domain in domains.load(vault.root).items()}
    return Taker(vault.actor, owners)


def ready(
    vault: Vault, filters: TaskFilters | None = None, limit: int = DEFAULT_LIMIT, offset: int = 0
) -> Listed:
    """The tasks that are free for the caller and whose blockers have ended. 0 is no limit."""
    where, parameters = condition(vault, filters or TaskFilters())
    where += f" AND (status IN {UNSTARTED} OR claimed_by != '')"
    caller = taker(vault)

    def read(db: cache.Database) -> Listed:
        # Tasks that agree in the deciding fields are offered alike, so one stands for them all.
        each = f"SELECT record FROM tasks WHERE readable AND {where} GROUP BY {_DECIDING}"
        free = list(filter(caller.is_offered, table.select(db, f"record IN ({each})", parameters)))
        ended = _ended_ids(db) if any(task.blocked_by for task in free) else set()
        paths = json.dumps([task.path for task in free if ended.issuperset(task.blocked_by)])
        alike = f"""{where} AND ({_DECIDING}) IN (SELECT {_DECIDING} FROM tasks
            WHERE record IN (SELECT id FROM records WHERE path {cache.LISTED}))"""
        values = [*parameters, paths]
        tasks = table.select(db, alike, values, table.PRESSING_FIRST, limit and limit + offset)
        return Listed(table.count(db, alike, values), tasks[offset:], cache.problems(db, "tasks"))

    return cache.read(vault, read, table.TASKS, among="tasks")


def _ended_ids(db: cache.Database) -> set[str]:
    sql = f"""SELECT id FROM tasks WHERE status IN {TERMINAL}
        EXCEPT SELECT id FROM tasks WHERE {table.IS_OPEN}"""
    return {task_id for (task_id,) in db.execute(sql)}
