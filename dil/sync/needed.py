"""Is there anything to reconcile? Every session asks this, so it imports no parser."""

import os
from collections.abc import Iterator

from dil.markdown.document import Document
from dil.results import Finding
from dil.tasks.validate import Validation, check_once
from dil.vault import Vault, cache, layout, records, scopes

CONFLICT_HEADING = "## Unresolved conflict"
OF_TASKS = (layout.TASK_LOG, layout.TASK_INDEX, layout.TASK_COUNTER)
_UNMERGED = ("conflict-copy", "conflict-markers", "repeated-key")
_REPAIRABLE = (
    *_UNMERGED,
    *("duplicate-id", "index-row", "index-count", "orphan-row", "counter", "no-log"),
    *(
        "status-mismatch",
        "missing-key",
        "no-task-id",
        "no-header",
        "owner-mismatch",
        "wrong-domain",
    ),
    *("parent-cycle", "blocker-cycle"),
)


def is_needed(vault: Vault, validation: Validation | None = None) -> bool:
    """Whether a sync or a hand edit left something that `reconcile` repairs."""
    if any(finding.code in _REPAIRABLE for finding in (validation or check_once(vault)).findings):
        return True
    if any(_is_unmerged(vault, path) for path in ledger_files(vault) if path not in OF_TASKS):
        return True
    problems = cache.read(vault, lambda db: cache.problems(db, "notes"), among="notes")
    return any(problem.code in _UNMERGED for problem in problems)


def _is_unmerged(vault: Vault, path: str) -> bool:
    if layout.conflict_original(path):
        return True
    text = records.read_text(vault, path)
    return isinstance(text, str) and "\n<<<<<<<" in text


def ledger_files(vault: Vault) -> Iterator[str]:
    """The indexes, logs and registries that the cache does not hold, and their conflict copies."""
    own = {os.path.dirname(path) for path in (layout.TASK_LOG, layout.REMINDERS)}
    for scope in scopes.all_scopes(vault):
        own |= {f"{scope}/_meta", f"{scope}/handoffs"}
    own |= {f"{name}/_meta" for name in vault.names("") if name[0] not in "._" and "." not in name}
    for folder in sorted({"", *own}):
        if os.path.islink(vault.path(os.path.dirname(folder))):
            continue
        for path in (os.path.join(folder, name) for name in vault.names(folder)):
            is_registry = folder == f"{layout.SHARED}/_meta" and path.endswith((".json", ".conf"))
            if is_registry or layout.is_bookkeeping(path):
                yield path


def conflicts(db: cache.Database) -> list[Finding]:
    """The records that keep, for a person to settle, what no rule could decide."""
    sql = "SELECT id FROM records JOIN texts USING (id) WHERE instr(text, ?) ORDER BY path"
    found: Iterator[records.Record] = (
        cache.record(db, record_id) for (record_id,) in db.execute(sql, (CONFLICT_HEADING,))
    )
    return [finding for record in found for finding in conflicts_in(record.path, record.document)]


def conflicts_in(path: str, document: Document) -> Iterator[Finding]:
    text = document.text
    if CONFLICT_HEADING not in text or layout.is_trashed(path) or layout.conflict_original(path):
        return
    from dil.markdown.sections import named
    from dil.markdown.text import line_at

    for section in named(text, CONFLICT_HEADING, document.body_start):
        why = text[section.body_start : section.end].strip().partition("\n")[0].rstrip(":\r")
        remedy = f"Take what you need from its section “{section.title}”, then delete that section."
        line = line_at(text, section.start)
        yield Finding("warning", "unresolved-conflict", path, line, f"{path}: {why}", remedy)
