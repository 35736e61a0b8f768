"""The task gate: is the ledger sound?"""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from dil.errors import DilError
from dil.markdown.document import Fault
from dil.results import Finding
from dil.tasks import ledger_rules, table
from dil.tasks.file_rules import RECONCILE
from dil.tasks.ledger_rules import Ledger, Row
from dil.vault import Vault, cache, domains, layout, projects, records

T = TypeVar("T")


class Validation(NamedTuple):
    ok: bool
    tasks: int
    errors: int
    warnings: int
    skipped_files: int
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
            0, 0, [Finding("error", error.code, path, line, error.message, error.remedy)]
        )
    rows, skipped, copies = cache.read(vault, _rows, table.TASKS, among="tasks")
    place = {folder.path: number for number, folder in enumerate(folders)}
    rows.sort(key=lambda row: place.get(row.path.rpartition("/")[0], 0))
    findings: list[Finding] = []

    def text_of(path: str) -> str | None:
        text = records.read_text(vault, path)
        if not isinstance(text, Fault):
            return text
        message = f"{shown(path)} {text.message}"
        findings.append(Finding("error", text.code, path, text.line, message, text.remedy))
        return None

    registry = text_of(layout.PROJECT_REGISTRY)
    state = Ledger(
        rows,
        domains.load(vault.root),
        None if registry is None else {project.slug for project in projects.parse(registry)},
        text_of(layout.TASK_INDEX) or "",
        text_of(layout.TASK_COUNTER),
        text_of(layout.TASK_LOG),
        shown,
    )
    findings += ledger_rules.check(state)
    findings += _unmerged(vault, state, copies)
    return _summed(len(rows), skipped, findings)


def _rows(db: cache.Database) -> tuple[list[Row], int, list[str]]:
    rows = db.execute(f"SELECT {', '.join(Row._fields)} FROM tasks ORDER BY name_order, path")
    copies = "SELECT path FROM records WHERE copy_of IS NOT NULL AND domain IS NOT NULL ORDER BY 1"
    found = list(map(Row._make, rows))
    return found, len(found) - table.count(db), [path for (path,) in db.execute(copies)]


def _unmerged(vault: Vault, state: Ledger, copies: list[str]) -> Iterator[Finding]:
    """What a sync left in task files and in the ledger's own."""
    texts = {layout.TASK_INDEX: state.task_index, layout.TASK_COUNTER: state.counter}
    texts[layout.TASK_LOG] = state.log
    for path, text in texts.items():
        if text and "\n<<<<<<<" in text:
            message = f"{state.shown(path)} has unmerged conflict markers"
            line = text.count("\n", 0, text.index("\n<<<<<<<")) + 2
            yield Finding("error", "conflict-markers", path, line, message, RECONCILE)
    for folder in sorted({os.path.dirname(path) for path in texts}):
        beside = (f"{folder}/{name}" for name in sorted(vault.names(folder)))
        copies = copies + [path for path in beside if layout.conflict_original(path) in texts]
    for path in copies:
        message = f"{state.shown(path)} is an unmerged conflict copy"
        yield Finding("error", "conflict-copy", path, None, message, RECONCILE)


def _summed(tasks: int, skipped: int, findings: list[Finding]) -> Validation:
    errors = sum(finding.severity == "error" for finding in findings)
    return Validation(not errors, tasks, errors, len(findings) - errors, skipped, findings)
