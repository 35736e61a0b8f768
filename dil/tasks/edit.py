"""Stage a change to one task file, with the index and log rows that it needs."""

from collections.abc import Mapping
from typing import Any

from dil import clock
from dil.errors import BadInput
from dil.markdown import frontmatter, sections
from dil.markdown.document import Document
from dil.markdown.scalars import Verbatim, Writable, quoted
from dil.markdown.text import in_style_of
from dil.markdown.values import as_list, as_tags, as_word
from dil.tasks import kept_notes, ledger, lifecycle
from dil.tasks.fields import agent
from dil.tasks.model import agents_of, read_task
from dil.tasks.store import TaskFile
from dil.vault import schemas
from dil.vault.transaction import Transaction

# A field's new value. None removes its key.
Wanted = Mapping[str, str | list[str] | None]
Changes = dict[str, tuple[str, str]]


def logged_value(document: Document, key: str) -> str:
    value = document.fields.get(key)
    if key in ("tags", "blocked_by") or isinstance(value, list):
        return ", ".join(as_tags(value) if key == "tags" else as_list(value))
    is_word = "enum" in schemas.schema("task")["properties"].get(key, ())
    return as_word(document.get(key)) if is_word else document.get(key)


def differences(document: Document, wanted: Wanted) -> Changes:
    changes: Changes = {}
    # The original's readers look for the status first and the owner second.
    for key in sorted(wanted, key=lambda key: (key != "status", key != "owner", "claimed" in key)):
        value = wanted[key]
        old, new = (
            logged_value(document, key),
            ", ".join(value) if isinstance(value, list) else value,
        )
        if old != (new or ""):
            changes[key] = (old, new or "")
    return changes


def set_fields(
    transaction: Transaction, file: TaskFile, wanted: Wanted, reason: str
) -> tuple[TaskFile, Changes]:
    """Set checked values. Returns the task as it will be, and each old and new value."""
    task, document = file
    frontmatter.require_editable(document, task.path)
    if not document.get("task_id"):
        remedy = "Run `dil reconcile`, which adds the missing keys."
        raise BadInput("incomplete-task", f"{task.path} has no task_id", remedy, task.path)
    changes = differences(document, wanted)
    edits = {key: _as_written(key, wanted[key]) for key in changes}
    if "owner" in wanted and (agents := agents_led_by(document, str(wanted["owner"]))):
        edits["agents"] = agents
        if "owner" not in changes:
            first = next(iter(agents_of(document)), {})
            changes["accountable"] = (str(first.get("id", "")), str(wanted["owner"]))
    if not changes:
        return file, changes
    logged = dict(changes)
    if "status" in changes:
        if task.status in lifecycle.NEXT:
            lifecycle.require_legal(*changes["status"], task.path)
        else:
            # No transition starts at a mistyped status, so it must not be logged as one.
            logged = {("mistyped_status" if k == "status" else k): v for k, v in changes.items()}
    at = clock.timestamp_after(document.get("changed_at"))
    edits |= {"updated": clock.utc_today(), "changed_at": at}
    if "title" in changes:
        document = _retitled(document, *changes["title"])
    document = frontmatter.edit(document, edits, task.path)
    transaction.write(task.path, document.text)
    ledger.put_in_index(transaction, task.path, document)
    described = "; ".join(ledger.describe(key, *values) for key, values in logged.items())
    rows = (task.id, "update", described), ("N/A", "update", f"task_index updated {task.id}")
    ledger.log(transaction, at, reason, *rows)
    return TaskFile(read_task(task.path, task.domain, task.archived, document), document), changes


def walk_to(
    transaction: Transaction, file: TaskFile, status: str, reason: str, last: Wanted | None = None
) -> tuple[TaskFile, Changes]:
    """Reach a status by the shortest legal path, logging each step. `last` goes with the last."""
    first = file.task.status
    for step in lifecycle.path_between(first, status)[:-1]:
        file, _ = set_fields(transaction, file, {"status": step}, reason)
    file, changes = set_fields(transaction, file, {"status": status, **(last or {})}, reason)
    return file, changes | ({"status": (first, status)} if first != status else {})


def _as_written(key: str, value: str | list[str] | None) -> Writable | None:
    if isinstance(value, str) and key in ("title", "parent_task_id"):
        return quoted(value)
    return Verbatim("") if value == "" else value


def agents_led_by(document: Document, owner: str) -> list[dict[str, Any]] | None:
    """The agents with the owner first, and listed once. None if the owner leads them already."""
    listed: list[dict[str, Any]] = agents_of(document)
    first = listed[0] if listed else {}
    lead = first.get("id"), first.get("role"), first.get("responsibility_order")
    if lead == (owner, "accountable", "1"):
        return None
    own = next((entry for entry in listed if entry.get("id") == owner), {})
    others = listed[1:] if first.get("role") == "accountable" else listed
    agents = [own | agent(owner, "accountable", 1)]
    for entry in others:
        if entry.get("id") != owner:
            name, role = str(entry.get("id", "")), str(entry.get("role", "responsible"))
            agents.append(entry | agent(name, role, len(agents) + 1))
    return agents


def _retitled(document: Document, old: str, new: str) -> Document:
    """The heading that repeats the title follows it."""
    text = document.text
    for first in sections.sections(text, document.body_start)[:1]:
        if text[first.start : first.body_start].strip() == f"# {old}":
            heading = in_style_of(text, f"# {new}\n")
            return frontmatter.parse(text[: first.start] + heading + text[first.body_start :])
    return document


def with_note(file: TaskFile, text: str, at: str | None = None) -> Document:
    """The task's file with one more execution note."""
    return with_note_at(file.document, text, at or clock.timestamp())


def with_note_at(document: Document, text: str, at: str) -> Document:
    lines = "".join(f"  {line}\n" for line in text.split("\n"))
    block = f"\n- {at} Execution detail:\n{lines}"
    return frontmatter.parse(
        sections.append_to(document.text, "Execution Notes", block, document.body_start)
    )


def add_note(
    transaction: Transaction, file: TaskFile, text: str, at: str | None = None
) -> TaskFile:
    """Stage an execution note. It touches neither `updated`, the index nor the log."""
    at = at or clock.timestamp()
    document = with_note_at(file.document, text, at)
    transaction.write(file.task.path, document.text, "append")
    kept_notes.keep(transaction, document, kept_notes.ADDED, at, text)
    return TaskFile(file.task, document)
