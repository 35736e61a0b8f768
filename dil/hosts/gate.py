"""The gate before "done": which errors has this session brought into its own tasks?

What a session already knows of is kept in the cache folder, one small file for each.
"""

import json
import os
import re
import time
import zlib
from itertools import takewhile
from typing import NamedTuple

from dil.markdown import tables
from dil.results import Finding
from dil.tasks import lease, table
from dil.tasks.model import Task
from dil.tasks.validate import Validation, check_once, confirmed
from dil.vault import Vault, cache, files, history, layout

_KEPT_SECONDS = 30 * 86400
# Errors that can be a task's although they are found in another file.
_NAMING_A_TASK = ("log-transition", "duplicate-id")


class Baseline(NamedTuple):
    last_write: int  # the number of the newest entry of the history that was looked at
    errors: list[int]  # those that it started with, and those that it was told of
    changed: list[str]  # the records that the agent has written, which the history may forget


def _mark(finding: Finding) -> int:
    """Stays the same when the error moves to another line, or its task to the archive."""
    name = os.path.basename(finding.path)
    return zlib.crc32(ascii((finding.code, name, finding.message.split(finding.path))).encode())


def _errors(validation: Validation) -> list[Finding]:
    return [finding for finding in validation.findings if finding.severity == "error"]


def _path(vault: Vault) -> str:
    name = zlib.crc32(ascii((vault.scope, vault.session)).encode())
    return f"{cache.path_of(vault)}.sessions/{name:08x}.json"


def baseline(vault: Vault) -> Baseline | None:
    try:
        return Baseline(*json.loads(files.read_bytes(_path(vault)) or b""))
    except (ValueError, TypeError):
        return None


def _save(vault: Vault, known: Baseline) -> None:
    os.makedirs(os.path.dirname(_path(vault)), 0o700, exist_ok=True)
    files.write_new(_path(vault), json.dumps(known).encode())


def begin(vault: Vault, validation: Validation) -> None:
    """Start a session, for which the errors of `validation` are old."""
    last_write, _ = next(history.numbered(vault), (0, None))
    _save(vault, Baseline(last_write, [*map(_mark, _errors(validation))], []))
    for entry in os.scandir(os.path.dirname(_path(vault))):
        if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
            files.remove(entry.path)


def new_errors(vault: Vault) -> list[Finding]:
    """The caller's own errors since the session began. Each is returned once only."""
    known = baseline(vault)
    if known is None:
        # Without the start hook, no error can be shown to be new.
        begin(vault, check_once(vault))
        return []
    known, marks = _with_latest_writes(vault, known), set(known.errors)

    def check() -> list[Finding]:
        new = [error for error in _errors(check_once(vault)) if _mark(error) not in marks]
        return _own(vault, new, known.changed) if new else []

    errors = confirmed(vault, check, lambda found: not found)
    # If this cannot be saved the hook fails, which lets the agent stop rather than loop.
    _save(vault, known._replace(errors=[*marks, *map(_mark, errors)]))
    return errors


def _with_latest_writes(vault: Vault, known: Baseline) -> Baseline:
    latest = dict(takewhile(lambda pair: pair[0] > known.last_write, history.numbered(vault)))
    own = (e for e in latest.values() if f"{e.machine}/{e.assistant}" == vault.scope)
    changed = {*known.changed, *(path for entry in own for path in entry.after)}
    return Baseline(max(latest, default=known.last_write), known.errors, sorted(changed))


def _own(vault: Vault, errors: list[Finding], changed: list[str]) -> list[Finding]:
    tasks = cache.read(vault, table.select, table.TASKS, among="tasks")
    # A broken header names no owner, or the wrong one, but the index still does.
    index = tables.keyed_rows(vault.read(layout.TASK_INDEX) or "", "task_id")
    owners = [(row.get("path", ""), row.get("owner", "")) for _, row in index]
    owners += [(task.path, task.owner) for task in tasks]
    # An assistant's name is the same on every machine, so a claim says more than the owner.
    holders = {task.path: lease.holder(task) for task in tasks if _is_claim_current(task)}
    paths = {path for path, owner in owners if owner.lower() == vault.actor and path not in holders}
    paths |= {*changed, *(path for path, holder in holders.items() if holder == vault.scope)}
    ids = {task.id for task in tasks if task.path in paths}
    return [
        error
        for error in errors
        if paths & {error.path, layout.conflict_original(error.path)}
        or (error.code in _NAMING_A_TASK and ids & {*re.findall(layout.TASK_ID, error.message)})
    ]


def _is_claim_current(task: Task) -> bool:
    return lease.is_held(task) or lease.holder(task).endswith(f"/{task.owner.lower()}")
