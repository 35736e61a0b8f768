"""The task gate: is the ledger sound?"""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from dil.errors import DilError
from dil.markdown.document import Fault
from dil.results import Finding
from dil.tasks import ledger, ledger_rules, table
from dil.tasks.census import Census
from dil.tasks.file_rules import RECONCILE
from dil.tasks.ledger_rules import Ledger
from dil.tasks.log_summary import LogSummary, marker_line, summarise
from dil.vault import Vault, cache, domains, layout, projects, records

T = TypeVar("T")


class Validation(NamedTuple):
    ok: bool
    tasks: int
    errors: int
    warnings: int
    skipped_files: list[str]
    findings: list[Finding]

    @property
    def verdict(self) -> str:
        counted = f"passed: {self.tasks} task(s)" if self.ok else f"failed: {self.errors} error(s)"
        return f"Validation {counted}, {self.warnings} warning(s)"


def validate(vault: Vault, *, absolute_paths: bool = False) -> Validation:
    """Run every task check. `absolute_paths` spells the paths in messages as the original does."""
    return confirmed(vault, lambda: check_once(vault, absolute_paths), lambda result: result.ok)


def confirmed(vault: Vault, check: Callable[[], T], is_sound: Callable[[T], bool]) -> T:
    """Check without the lock. A failure may be a write in progress, so check again under it."""
    result = check()
    if is_sound(result) or not os.path.exists(vault.lock_path):
        return result
    from dil.vault import journal
    from dil.vault.lock import locked

    try:
        with locked(vault.lock_path, vault.lock_wait):
            journal.recover(vault)
            return check()
    except OSError:
        # The vault is read-only for us, so there is no lock to be had.
        return check()


def check_once(vault: Vault, absolute_paths: bool = False) -> Validation:
    shown = vault.path if absolute_paths else str
    try:
        folders = domains.task_folders(vault.root)
    except DilError as error:
        path, line = layout.DOMAIN_REGISTRY, error.details.get("line")
        line = line if isinstance(line, int) else None
        return _summed(
            0, [], [Finding("error", error.code, path, line, error.message, error.remedy)]
        )
    paths = [folder.path for folder in folders]
    return cache.read(vault, lambda db: _check(vault, db, paths, shown), table.TASKS, among="tasks")


def _check(
    vault: Vault, db: cache.Database, folders: list[str], shown: Callable[[str], str]
) -> Validation:
    findings: list[Finding] = []

    def text_of(path: str) -> str | None:
        text = records.read_text(vault, path)
        if not isinstance(text, Fault):
            return text
        message = f"{shown(path)} {text.message}"
        findings.append(Finding("error", text.code, path, text.line, message, text.remedy))
        return None

    def was_made(prefix: str, number: int) -> bool:
        text = records.read_text(vault, layout.TASK_LOG)
        return isinstance(text, str) and number in ledger.created_numbers(text, prefix)

    if (log := _log_summary(vault, db)) is None:
        text_of(layout.TASK_LOG)  # names the cause, if the file is there
    registry = text_of(layout.PROJECT_REGISTRY)
    state = Ledger(
        Census(db),
        folders,
        domains.load(vault.root),
        None if registry is None else {project.slug for project in projects.parse(registry)},
        text_of(layout.TASK_INDEX) or "",
        text_of(layout.TASK_COUNTER),
        log,
        was_made,
        shown,
    )
    unreadable = {finding.path for finding in findings}
    findings += (found for found in ledger_rules.check(state) if found.path not in unreadable)
    findings += _unmerged(vault, db, state)
    skipped = [path for (path,) in db.execute("SELECT path FROM tasks WHERE NOT readable")]
    return _summed(state.tasks.files, [*map(shown, sorted(skipped, key=state.place))], findings)


def _log_summary(vault: Vault, db: cache.Database) -> LogSummary | None:
    try:
        return summarise(db, vault.real(layout.TASK_LOG))
    except (DilError, OSError):
        return None


def _unmerged(vault: Vault, db: cache.Database, state: Ledger) -> Iterator[Finding]:
    """What a sync left in task files and in the ledger's own."""
    markers = {
        layout.TASK_INDEX: marker_line(state.task_index),
        layout.TASK_COUNTER: marker_line(state.counter or ""),
        layout.TASK_LOG: state.log.conflict_line if state.log else None,
    }
    for path, line in markers.items():
        if line:
            message = f"{state.shown(path)} has unmerged conflict markers"
            yield Finding("error", "conflict-markers", path, line, message, RECONCILE)
    sql = "SELECT path FROM records WHERE copy_of IS NOT NULL AND domain IS NOT NULL"
    copies = sorted(path for (path,) in db.execute(sql))
    for folder in sorted({os.path.dirname(path) for path in markers}):
        beside = (f"{folder}/{name}" for name in sorted(vault.names(folder)))
        copies += [path for path in beside if layout.conflict_original(path) in markers]
    for path in copies:
        message = f"{state.shown(path)} is an unmerged conflict copy"
        yield Finding("error", "conflict-copy", path, None, message, RECONCILE)


def _summed(tasks: int, skipped: list[str], findings: list[Finding]) -> Validation:
    errors = sum(finding.severity == "error" for finding in findings)
    return Validation(not errors, tasks, errors, len(findings) - errors, skipped, findings)
