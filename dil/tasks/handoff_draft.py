"""Check what a caller says in a handoff, and stage its note."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from dil.errors import BadInput
from dil.markdown import frontmatter
from dil.markdown.slugs import free_name
from dil.tasks.model import Task
from dil.vault import Vault, identity, inputs, scopes
from dil.vault.handoff_notes import FOLDER, NONE, HandoffNote
from dil.vault.transaction import Transaction

if TYPE_CHECKING:
    from dil.tasks.handoffs import Handoff

_ACTIONS = ["create", "append", "update"]
_FIRST_STEP = "Read the task's latest execution note, and go on from there."


def checked(vault: Vault, given: "Handoff", shown: Callable[[str], str]) -> HandoffNote:
    """The note, without what depends on the task and the time."""

    def lines(values: Sequence[str], what: str) -> list[str]:
        return [inputs.line(vault, value, what, required=True) for value in values]

    if not given.from_assistant:
        vault.require_scope()
    sender = _scope(vault, "from", given.from_machine, given.from_assistant, vault.scope or "")
    receiver = _scope(vault, "to", given.to_machine, given.to_assistant, sender)
    return HandoffNote(
        task_id="",
        path="",
        from_scope=sender,
        to_scope=receiver,
        created_at="",
        pending_steps=lines(given.pending_steps, "a pending step") or [_FIRST_STEP],
        referenced_files=lines(given.referenced_files, "a referenced file") or [NONE],
        title="",
        context=inputs.text(vault, given.note, "the note"),
        requesting_actor=vault.assistant or sender.partition("/")[2],
        permitted_paths=lines(given.permitted_paths, "a permitted path") or [shown(receiver)],
        allowed_actions=lines(given.allowed_actions, "an allowed action") or _ACTIONS,
        expiry=inputs.line(vault, given.expiry, "the expiry"),
    )


def _scope(vault: Vault, end: str, machine: str | None, name: str | None, default: str) -> str:
    default_machine, _, default_name = default.partition("/")
    machine = identity.folder_name(machine or default_machine or vault.machine, f"--{end}-machine")
    name = identity.folder_name(name or default_name, f"--{end}-assistant")
    if machine in ("profiles", "archive"):
        message = f"{machine}/ is a shared folder, not a machine"
        raise BadInput("bad-name", message, "See the machines with `dil registry machines`.")
    return f"{machine}/{identity.assistant(vault.root, name).value}"


def stage(transaction: Transaction, task: Task, note: HandoffNote, reason: str) -> str:
    """Stage the note with its rows in the receiver's index and log. Returns its path."""
    folder = f"{note.to_scope}/{FOLDER}"
    stamp = note.created_at.replace("-", "").replace(":", "")
    name = free_name(f"{task.id}-handoff-{stamp}", note.created_at[:10], transaction.names(folder))
    path, title = f"{folder}/{name}", f"{task.id} handoff to {note.to_scope}"
    header = scopes.note_header(
        note.to_scope,
        title,
        category="handoff",
        memoryType="handoff",
        priority="high",
        tags=["handoff", task.id],
        task_id=task.id,
        from_scope=note.from_scope,
        to_scope=note.to_scope,
        created_at=note.created_at,
    )
    text = frontmatter.render(header, _body(task, note))
    frontmatter.require_editable(frontmatter.parse(text), path)
    transaction.write(path, text)
    scopes.index_note(transaction, path, title, scope=note.to_scope)
    scopes.log_note(transaction, path, "create", reason, note.to_scope)
    return path


def _body(task: Task, note: HandoffNote) -> str:
    def listed(items: list[str], indent: str = "") -> str:
        return "\n".join(f"{indent}- {item}" for item in items)

    return f"""\
# Handoff: {task.id}

## Summary
- task_id: {task.id}
- task_title: {task.title}
- from: {note.from_scope}
- to: {note.to_scope}
- created_at_utc: {note.created_at}

## Authorization
- requesting_actor: {note.requesting_actor}
- permitted_paths:
{listed(note.permitted_paths, "  ")}
- allowed_actions:
{listed(note.allowed_actions, "  ")}
- expiry: {note.expiry}

## Pending Steps
{listed(note.pending_steps)}

## Referenced Files
{listed(note.referenced_files)}
""" + (f"\n## Context\n{note.context}\n" if note.context else "")
