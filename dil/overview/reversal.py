"""Stage the reverse of a write, in such a way that the ledger stays valid."""

import os
from typing import Literal, NamedTuple

from dil import clock
from dil.errors import Refused
from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.values import as_list
from dil.memory.forget import move_to_trash
from dil.tasks import edit, kept_notes, ledger, lifecycle, store
from dil.tasks.model import read_task
from dil.vault import access, domains, layout, scopes
from dil.vault.history import Entry, Reversal
from dil.vault.transaction import Transaction

_TIMES = ("updated", "changed_at")


class Reverted(NamedTuple):
    path: str
    outcome: Literal["restored", "moved back", "trashed", "removed", "cancelled"]


def stage(transaction: Transaction, entry: Entry, write: Reversal) -> list[Reverted]:
    vault, reason = transaction.vault, f"undo {entry.operation}"
    task_folders = {folder.path for folder in domains.task_folders(vault.root)}
    arrivals = set(write.moves.values())
    reverted = []
    # Moved records go back first, since one may stand where another is to be restored.
    for path, old in sorted(write.before.items(), key=lambda item: item[0] not in write.moves):
        place = write.moves.get(path, path)
        if old is None and path in arrivals:
            continue
        if os.path.dirname(place) in task_folders:
            reverted.append(_task(transaction, path, place, old, reason))
        else:
            # What needed a person's consent needs it again; the rest is the caller's to take back.
            action: access.Action = "trash" if old is None else "update"
            approval = access.permit(vault, path, action) if entry.approved_by else ""
            if old is None:
                is_all = len(write.before) == 1
                reverted.append(_new_note(transaction, path, reason + approval, keep=is_all))
            else:
                reverted.append(_note(transaction, path, place, old, reason + approval))
    for index, rows in write.rows.items():
        blank = scopes.blank_index(index.removesuffix(f"/{layout.SCOPE_INDEX}"))
        for key, row in rows.items():
            transaction.put_row(index, key, row, blank)
    return reverted


def _new_note(transaction: Transaction, path: str, why: str, *, keep: bool) -> Reverted:
    """A note that was the whole write is kept in the trash. One made from other records is not."""
    if keep and path.endswith(".md"):
        move_to_trash(transaction, path, frontmatter.parse(transaction.read(path) or ""), why)
        scopes.log_note(transaction, path, "retire", why)
        return Reverted(path, "trashed")
    transaction.remove(path)
    scopes.log_note(transaction, path, "delete", why)
    return Reverted(path, "removed")


def _note(transaction: Transaction, path: str, place: str, old: str, why: str) -> Reverted:
    """The note that was at `path` with the text `old`, and is now at `place`."""
    if place == path:
        transaction.write(path, old)
        scopes.log_note(transaction, path, "update", why)
        return Reverted(path, "restored")
    transaction.move(place, path, old)
    if layout.is_trashed(path):
        scopes.log_note(transaction, place, "retire", why)
        return Reverted(place, "trashed")
    action = "restore" if layout.is_trashed(place) else "relocate"
    scopes.log_note(transaction, path, action, f"{why}: back from {place}")
    return Reverted(path, "moved back")


def _task(transaction: Transaction, path: str, place: str, old: str | None, why: str) -> Reverted:
    """The task that was at `path` with the text `old`, and is now at `place`."""
    file = store.open_task(transaction, place, archived_too=True)
    task = file.task
    if old is None:
        # Its id stays taken, and other machines may have seen it, so the file stays.
        _, changes = edit.walk_to(transaction, file, "cancelled", why)
        reverted = Reverted(path, "cancelled")
    else:
        document, changes = _as_before(transaction, file, frontmatter.parse(old), why)
        if place == path:
            transaction.write(path, document.text)
        else:
            transaction.move(place, path, document.text)
            _leave_archive_index(transaction, place, task.id)
        ledger.put_in_index(transaction, path, document)
        kept_notes.take_back(transaction, file.document, document)
        reverted = Reverted(path, "restored" if place == path else "moved back")
    if not changes:
        ledger.log(transaction, clock.timestamp(), why, (task.id, "undo", reverted.outcome))
    return reverted


def _as_before(
    transaction: Transaction, file: store.TaskFile, old: Document, why: str
) -> tuple[Document, edit.Changes]:
    """Log the way back, field by field and status by status. Returns the old text, newly dated."""
    task, now = file
    was = read_task(task.path, task.domain, task.archived, old)
    if was.status != task.status and was.status not in lifecycle.NEXT:
        message = f"{task.id} had the status {was.status!r} before, which is not a valid one"
        raise Refused("cannot-undo", message, "Set the status with `dil task set`.", task.path)
    wanted = {
        key: as_list(value) if isinstance(value, list) else old.get(key)
        for key in now.fields | old.fields
        if key not in ("status", "agents", *_TIMES)
        and (value := old.fields.get(key)) != now.fields.get(key)
    }
    if wanted.keys() & {"parent_task_id", "blocked_by"}:
        store.require_references(transaction, task.id, was.parent, was.blocked_by)
    changes: edit.Changes = {}
    if wanted or was.status != task.status:
        (_, now), changes = edit.walk_to(transaction, file, was.status, why, wanted)
    times = {key: now.get(key) for key in _TIMES if now.get(key) != old.get(key)}
    return frontmatter.edit(old, times, task.path) if times else old, changes


def _leave_archive_index(transaction: Transaction, place: str, task_id: str) -> None:
    index = f"{os.path.dirname(place)}/index.md"
    if "|" in (text := transaction.read(index) or ""):
        transaction.put_row(index, task_id, None, text)
