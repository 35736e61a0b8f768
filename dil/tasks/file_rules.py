"""The checks that need only one task file. Their findings are kept in the cache."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dil.markdown.document import UNSAFE_TO_EDIT
from dil.markdown.values import possible_days
from dil.tasks.model import agents_of, as_id
from dil.vault import schemas
from dil.vault.records import UNREADABLE, Record

RECONCILE = "Run `dil reconcile`."
_SET_OWNER = "Set the owner again with `dil task set ID --owner NAME`."
# Checks 3 and 6 end the checking of their file.
SKIPPED, WITHOUT_ID = 3, 6


class FileFinding(NamedTuple):
    check: int  # its place in the order of the output
    code: str
    line: int | None
    message: str  # what follows the file's path
    remedy: str
    severity: Literal["error", "warning"] = "error"


def file_findings(record: Record) -> list[FileFinding]:
    if not record.document.has_header:
        return [_skipped(record)]
    findings = [*_unmerged(record), *_required(record)]
    if not record.document.get("task_id"):
        message = "has empty task_id; cannot complete validation"
        remedy = "Give it an id, or run `dil reconcile`."
        return [*findings, FileFinding(WITHOUT_ID, "no-task-id", 1, message, remedy)]
    return [*findings, *_choices(record), *_agents(record), *_parent(record), *_dates(record)]


def _skipped(record: Record) -> FileFinding:
    for fault in record.document.faults:
        if fault.code in (*UNREADABLE, "header-too-large"):
            message = f"{fault.message}; skipping file"
            return FileFinding(SKIPPED, fault.code, fault.line, message, fault.remedy)
    message = "has malformed or missing frontmatter (no valid --- boundaries); skipping file"
    remedy = "Put its header between two lines of ---, or move it out of the task folder."
    return FileFinding(SKIPPED, "no-header", 1, message, remedy)


def _unmerged(record: Record) -> Iterator[FileFinding]:
    for fault in record.document.faults:
        if fault.code in UNSAFE_TO_EDIT:
            yield FileFinding(4, fault.code, fault.line, fault.message, fault.remedy)


def _required(record: Record) -> Iterator[FileFinding]:
    schema, document = schemas.schema("task"), record.document
    wrong = {violation.where[0] for violation in record.violations if len(violation.where) == 1}
    for key in schema["required"]:
        if key not in document.fields:
            remedy = "Add it, or run `dil reconcile` to add its default."
            yield FileFinding(4, "missing-key", 1, f"missing required key: {key}", remedy)
    for key in schema["required"]:
        if key in wrong and "minLength" in schema["properties"][key] and not document.get(key):
            message, line = f"has empty required value: {key}", document.key_lines.get(key, 1)
            yield FileFinding(5, "empty-value", line, message, "Give it a value, on that one line.")


def _choices(record: Record) -> Iterator[FileFinding]:
    document = record.document
    wrong = {violation.where[0] for violation in record.violations}
    for key in ("status", "priority", "work_type", "task_type", "effort_type"):
        if key in wrong:
            message = f"has invalid {key} '{document.get(key)}'"
            remedy = f"Use one of: {', '.join(schemas.choices('task', key))}."
            yield FileFinding(9, "bad-value", document.key_lines.get(key), message, remedy)
    if "task_schema" in wrong:
        message = f"task_schema must be v1, got '{document.get('task_schema')}'"
        line = document.key_lines.get("task_schema")
        yield FileFinding(11, "bad-schema", line, message, "Write task_schema: v1.")


def _agents(record: Record) -> Iterator[FileFinding]:
    agents, line = agents_of(record.document), record.document.key_lines.get("agents")
    if not agents:
        message = "must include at least one agent in agents list"
        yield FileFinding(14, "no-agents", line, message, _SET_OWNER)
        return
    wrong = [violation.where for violation in record.violations]
    for key, right in (("role", "accountable"), ("responsibility_order", "1")):
        if ["agents", 0, key] in wrong:
            message = f"first agent {key} must be {right} (got '{agents[0].get(key, '')}')"
            yield FileFinding(15, "bad-first-agent", line, message, _SET_OWNER)
    owner, accountable = record.document.get("owner"), agents[0].get("id")
    if accountable and owner != accountable:
        message = (
            f"owner must match accountable agent id (owner='{owner}', accountable='{accountable}')"
        )
        yield FileFinding(
            17, "owner-mismatch", record.document.key_lines.get("owner"), message, _SET_OWNER
        )


def _parent(record: Record) -> Iterator[FileFinding]:
    document = record.document
    parent, line = as_id(document.get("parent_task_id")), document.key_lines.get("parent_task_id")
    remedy = "Name another task with `dil task set ID --parent ID`, or clear it with --parent ''."
    if parent == document.get("task_id"):
        yield FileFinding(
            18, "bad-parent", line, f"parent_task_id cannot self-reference ({parent})", remedy
        )
    if parent and ["parent_task_id"] in [violation.where for violation in record.violations]:
        yield FileFinding(
            18, "bad-parent", line, f"invalid parent_task_id format '{parent}'", remedy
        )


def _dates(record: Record) -> Iterator[FileFinding]:
    document = record.document
    for key in ("date", "updated", "due"):
        if len(days := possible_days(document.get(key))) > 1:
            message = f"{key} '{document.get(key)}' can mean {' or '.join(days)}"
            line, remedy = document.key_lines[key], "Write it as YYYY-MM-DD."
            yield FileFinding(21, "ambiguous-date", line, message, remedy, "warning")
