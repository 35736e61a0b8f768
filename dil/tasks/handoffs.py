"""Hand a task to another agent, pick it up, and list the handoffs that wait.

`dil context` imports this module for `waiting`, so what writes is imported where it is used.
"""

import os
import re
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dil import clock
from dil.errors import BadInput
from dil.results import Receipt
from dil.tasks import lease, table
from dil.vault import Vault, cache, handoff_notes, layout, scopes
from dil.vault.handoff_notes import HandoffNote

if TYPE_CHECKING:
    from dil.vault.transaction import Transaction

_PICKED_UP = "Pickup acknowledged from"


class Handoff(NamedTuple):
    """What a handoff says. The sender defaults to the caller, and the receiver to the sender."""

    to_machine: str | None = None
    to_assistant: str | None = None
    from_machine: str | None = None
    from_assistant: str | None = None
    status: str | None = "in_progress"  # None leaves the status as it is
    note: str = ""
    pending_steps: Sequence[str] = ()
    referenced_files: Sequence[str] = ()
    permitted_paths: Sequence[str] = ()  # default: the receiver's scope
    allowed_actions: Sequence[str] = ()  # default: create, append and update
    expiry: str = ""

    def addressed_to(self, receiver: str) -> "Handoff":
        """`receiver` is `machine/assistant`, or an assistant on the sender's machine."""
        machine, _, assistant = receiver.rstrip("/").rpartition("/")
        return self._replace(to_machine=machine, to_assistant=assistant)


class HandedOff(NamedTuple):
    id: str
    domain: str
    path: str  # of the handoff note
    from_scope: str
    to_scope: str
    status_set: str | None
    created_at: str
    warnings: list[str]
    receipt: Receipt


class PickedUp(NamedTuple):
    id: str
    domain: str
    path: str  # of the handoff note
    handoff: HandoffNote
    expired: bool
    claimed: bool
    status: str
    owner: str
    claimed_until: str
    receipt: Receipt


def handoff(
    vault: Vault,
    ref: str,
    given: Handoff,
    reason: str = "dil task handoff",
    *,
    absolute_paths: bool = False,
) -> HandedOff:
    """Write a handoff note in the receiver's scope, set the status, and end the sender's claim.

    The owner stays until the pickup. `absolute_paths` spells paths as the original does.
    """
    from dil.tasks import change, edit, fields, handoff_draft, store
    from dil.vault import inputs
    from dil.vault.transaction import transact

    shown = vault.path if absolute_paths else str
    draft = handoff_draft.checked(vault, given, shown)
    status = given.status and fields.choice("status", given.status)
    reason = inputs.text(vault, reason, "the reason")
    located = store.locate(vault, ref)
    warnings = list(_doubts(vault, draft))

    def plan(transaction: "Transaction") -> HandedOff:
        file = store.open_task(transaction, located)
        wanted = {**lease.NO_CLAIM, **({"status": status} if status else {})}
        file, _ = change.stage(transaction, file, wanted, reason)
        task, earlier = file.task, _newest(vault, file.task.id)
        at = clock.timestamp_after(earlier.created_at if earlier else "")
        path = handoff_draft.stage(transaction, task, draft._replace(created_at=at), reason)
        facts = {"from": draft.from_scope, "to": draft.to_scope, "status_set": status or "skipped"}
        edit.add_note(transaction, file, _entry(f"Handoff created: {shown(path)}", facts))
        return HandedOff(
            *(task.id, task.domain, path, draft.from_scope, draft.to_scope),
            *(status, at),
            warnings,
            transaction.receipt,
        )

    return transact(vault, "task handoff", plan)


def _doubts(vault: Vault, note: HandoffNote) -> Iterator[str]:
    if note.to_scope not in (vault.scope, *scopes.all_scopes(vault)):
        yield f"{note.to_scope} has never written here. If the name is a slip, hand off again."
    if note.expiry and note.expires_at is None:
        yield (
            f"The expiry {note.expiry!r} is not a day, a time or a length such as 2d, so the"
            " permission lasts until the task ends."
        )


def pickup(
    vault: Vault,
    ref: str,
    *,
    claim: bool = False,
    owner: str | None = None,
    status: str = "in_progress",
    length: str | None = lease.DEFAULT,
    reason: str = "dil task pickup",
    absolute_paths: bool = False,
) -> PickedUp:
    """Read a task's newest handoff note. With `claim`, take the task as `claims.claim` does.

    With another `owner` or `status` there is no lease. With no `length` there is none either, and
    as in the original, the note's receiver and expiry do not matter.
    """
    from dil.tasks import change, claims, edit, fields, store
    from dil.vault import inputs
    from dil.vault.transaction import Transaction, transact

    owner = fields.checked(vault, "owner", owner or vault.actor)
    status, reason = fields.choice("status", status), inputs.text(vault, reason, "the reason")
    located = store.locate(vault, ref)

    def plan(transaction: Transaction) -> PickedUp:
        file = store.open_task(transaction, located, archived_too=not claim)
        note = _newest(vault, file.task.id)
        if note is None:
            remedy = f"Take it with `dil task claim {file.task.id}`, or sync and try again."
            raise BadInput("no-handoff", f"No handoff note found for {file.task.id}", remedy)
        expired = note.has_expired(time.time())
        if claim:
            invitation = _invitation(note, file.document.text, vault.actor, owner)
            is_kept = (lease.holder(file.task), owner) == (vault.scope, vault.actor)
            wanted = {"status": status, "owner": owner, **({} if is_kept else lease.NO_CLAIM)}
            if length and (owner, status) == (vault.actor, "in_progress"):
                file = claims.take(transaction, file, length, reason, invitation)
            elif is_kept or not length:
                file, _ = change.stage(transaction, file, wanted, reason)
            else:
                logged = reason + claims.require_free(vault, file.task, invitation)
                file, _ = edit.set_fields(transaction, file, wanted, logged)
            heading = f"{_PICKED_UP} {vault.path(note.path) if absolute_paths else note.path}"
            facts = {"claimed_by": owner, "status_set": status}
            edit.add_note(transaction, file, _entry(heading, facts))
        task = file.task
        return PickedUp(
            *(task.id, task.domain, note.path, note, expired, claim),
            *(task.status, task.owner, task.claimed_until),
            transaction.receipt,
        )

    return transact(vault, "task pickup", plan) if claim else plan(Transaction(vault))


def _invitation(note: HandoffNote, task_text: str, *assistants: str) -> lease.Invitation:
    """A task's owner is an assistant on any machine. A note with no other receiver is for all."""
    if note.has_expired(time.time()):
        flaw = f"has expired ({note.expiry})"
    elif _was_picked_up(note, task_text):
        flaw = "was picked up already"
    elif note.to_scope != note.from_scope and note.to_scope.partition("/")[2] not in assistants:
        flaw = f"is for {note.to_scope}"
    else:
        return lease.Invitation(holds=True)
    return lease.Invitation(False, f"Its handoff {flaw}. Ask {note.from_scope} for a new one.")


def _entry(heading: str, facts: dict[str, str]) -> str:
    return "\n".join([heading, *(f"- {key}: {value}" for key, value in facts.items())])


def _newest(vault: Vault, task_id: str) -> HandoffNote | None:
    notes = (
        note
        for scope in scopes.all_scopes(vault)
        if scope != layout.SHARED
        for note in handoff_notes.in_scope(vault, scope, mentioning=task_id)
        if note.task_id == task_id
    )
    return max(notes, key=lambda note: note.age_order, default=None)


def waiting(vault: Vault, db: cache.Database, *, mine: bool = False) -> list[HandoffNote]:
    """Each open task's newest handoff, unless it was picked up or has expired; oldest first.

    They are every agent's, or with `mine` those to the caller. Needs the views NOTES and TASKS.
    """
    sql = f"""SELECT notes.record, notes.path, open.record FROM notes CROSS JOIN
        (SELECT id, record FROM tasks WHERE {table.IS_OPEN} AND claimed_by = '') AS open
        ON open.id = notes.task_id
        WHERE task_id != '' AND NOT shelved AND notes.path GLOB '*/*/{handoff_notes.FOLDER}/*'"""
    found = [
        (handoff_notes.read(path, cache.record(db, note_record).document), task_record)
        for note_record, path, task_record in db.execute(sql).fetchall()
    ]
    newest = {record: note for note, record in sorted(found, key=lambda pair: pair[0].age_order)}
    notes = [
        note
        for record, note in newest.items()
        if (not mine or note.to_scope == vault.scope)
        and not note.has_expired(time.time())
        and not _was_picked_up(note, cache.record(db, record).document.text)
    ]
    return sorted(notes, key=lambda note: note.age_order)


def _was_picked_up(note: HandoffNote, task_text: str) -> bool:
    # The path may be absolute, and another machine's.
    return bool(re.search(f"{_PICKED_UP} .*/{re.escape(os.path.basename(note.path))}", task_text))
