"""Change a task: its fields, its execution notes, and finishing it. Claims are honoured here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dil.errors import BadInput, Refused
from dil.markdown.values import as_tags
from dil.results import Receipt
from dil.tasks import edit, fields, lease, store
from dil.tasks.store import TaskFile
from dil.vault import Vault, access, inputs
from dil.vault.transaction import Transaction, transact

SETTABLE = (
    "status",
    "owner",
    "priority",
    "title",
    "due",
    "project",
    "work_type",
    "task_type",
    "effort_type",
    "parent_task_id",
    "subcategory",
)
# The statuses in which a task keeps its claim.
_WORKED_ON = ("in_progress", "blocked")


class Changed(NamedTuple):
    id: str
    path: str
    status: str
    owner: str
    changes: edit.Changes  # each field's old and new value; empty if there was nothing to do
    receipt: Receipt


class Noted(NamedTuple):
    id: str
    path: str
    receipt: Receipt


def changed(transaction: Transaction, file: TaskFile, changes: edit.Changes) -> Changed:
    task = file.task
    if transaction.read(task.path) == transaction.vault.read(task.path):
        transaction.confirm(task.path)
    return Changed(task.id, task.path, task.status, task.owner, changes, transaction.receipt)


def stage(
    transaction: Transaction,
    file: TaskFile,
    wanted: edit.Wanted,
    reason: str,
    *,
    walk: bool = False,
) -> tuple[TaskFile, edit.Changes]:
    """Set fields as an agent may: another's claim needs approval, and one's own is renewed.

    With `walk`, the status is reached by way of whatever statuses the lifecycle needs.
    """
    vault, task = transaction.vault, file.task
    status = str(wanted.get("status", task.status))
    is_stopped = "status" in wanted and (task.has_ended or status not in _WORKED_ON)
    is_passed_on = wanted.get("owner", task.owner) != task.owner
    claim = lease.NO_CLAIM if is_stopped or is_passed_on else _renewal(vault, file)
    if lease.is_held(task) and lease.holder(task) != vault.scope:
        if not edit.differences(file.document, wanted):
            return file, {}
        reason += access.require_approval(vault, lease.described(task), task.path)
    if walk:
        return edit.walk_to(transaction, file, status, reason, {**claim, **wanted})
    return edit.set_fields(transaction, file, {**claim, **wanted}, reason)


def _renewal(vault: Vault, file: TaskFile) -> edit.Wanted:
    if lease.holder(file.task) != vault.scope:
        return {}
    return lease.renewed(file.task, file.document.get("claimed_for"))


def set_task(
    vault: Vault,
    ref: str,
    values: Mapping[str, str],
    *,
    blocked_by: Sequence[str] | None = None,
    add_tags: Sequence[str] = (),
    remove_tags: Sequence[str] = (),
    note: str = "",
    reason: str = "dil task set",
) -> Changed:
    """Set the fields named in SETTABLE. `blocked_by` replaces the list; an empty one clears it."""
    if unknown := set(values) - set(SETTABLE):
        remedy = f"The fields are: {', '.join(SETTABLE)}."
        raise BadInput("bad-field", f"A task has no settable field {min(unknown)!r}", remedy)
    if not (values or add_tags or remove_tags) and blocked_by is None:
        raise BadInput("empty", "No field to set was given", "Name one, such as --status.")
    checked = {key: fields.checked(vault, key, value) for key, value in values.items()}
    blockers = list(dict.fromkeys(fields.task_id(i, "blocked_by") for i in blocked_by or ()))
    added, removed = (inputs.tags(vault, list(tags)) for tags in (add_tags, remove_tags))
    note, reason = inputs.text(vault, note, "the note"), inputs.text(vault, reason, "the reason")
    located = store.locate(vault, ref)

    def plan(transaction: Transaction) -> Changed:
        file = store.open_task(transaction, located)
        store.require_references(
            transaction, file.task.id, checked.get("parent_task_id", ""), blockers
        )
        wanted: dict[str, str | list[str] | None] = dict(checked)
        if blocked_by is not None:
            wanted["blocked_by"] = blockers or None
        if added or removed:
            tags = dict.fromkeys([*as_tags(file.document.fields.get("tags")), *added])
            wanted["tags"] = [tag for tag in tags if tag not in removed]
        if note:
            file = edit.add_note(transaction, file, note)
        return changed(transaction, *stage(transaction, file, wanted, reason))

    return transact(vault, "task set", plan)


def finish_task(vault: Vault, ref: str, note: str = "", reason: str = "dil task done") -> Changed:
    """Mark a task done, by way of whatever statuses the lifecycle needs."""
    note, reason = inputs.text(vault, note, "the note"), inputs.text(vault, reason, "the reason")
    located = store.locate(vault, ref)

    def plan(transaction: Transaction) -> Changed:
        file = store.open_task(transaction, located)
        task = file.task
        if task.has_ended and task.status != "done":
            remedy = "If the work was done after all, reopen it: set retired, then in_progress."
            raise Refused("bad-transition", f"{task.id} is {task.status}", remedy, task.path)
        if note:
            file = edit.add_note(transaction, file, note)
        return changed(
            transaction, *stage(transaction, file, {"status": "done"}, reason, walk=True)
        )

    return transact(vault, "task done", plan)


def note_task(vault: Vault, ref: str, text: str, at: str | None = None) -> Noted:
    """Add an execution note. Anyone may, whoever owns the task."""
    text = inputs.text(vault, text, "the note")
    if not text:
        raise BadInput("empty", "The note is empty", "Say what was done or found.")
    at = at and inputs.line(vault, at, "the timestamp")
    located = store.locate(vault, ref)

    def plan(transaction: Transaction) -> Noted:
        file = store.open_task(transaction, located)
        if renewal := _renewal(vault, file):
            file, _ = edit.set_fields(transaction, file, renewal, "lease renewed by a note")
        task = edit.add_note(transaction, file, text, at).task
        return Noted(task.id, task.path, transaction.receipt)

    return transact(vault, "task note", plan)
