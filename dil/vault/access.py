"""Who may write which note. This guards against an agent's mistakes, not against an attacker."""

import os
import time
from typing import Literal

from dil.errors import ApprovalNeeded, BadInput
from dil.markdown import frontmatter
from dil.markdown.values import as_word
from dil.vault import Vault, domains, handoff_notes, layout, refs
from dil.vault.handoff_notes import HandoffNote
from dil.vault.scopes import scope_of

Action = Literal["create", "append", "update", "trash", "delete"]

# What `_shared` allows anyone: it adds, or it can be reversed.
_FREE_IN_SHARED = ("create", "append", "trash")


def permit(vault: Vault, path: str, action: Action, scope: str | None = None) -> str:
    """Refuse unless the caller may do this. Returns what the log must add to the reason."""
    # A symlink belongs to the scope of the file that it leads to, as well as to its own.
    scopes = {
        scope or scope_of(vault, path),
        scope or scope_of(vault, vault.relative(vault.real(path))),
    }
    approval = ""
    for holder in sorted(scopes - {vault.scope, f"{vault.machine}/_meta"}):
        if holder != layout.SHARED:
            if not vault.approved_by:
                vault.require_scope()
                if action == "trash" and _is_own_handoff(vault, holder, path):
                    continue
                if note := _granting_note(vault, holder, path, action):
                    approval = f" (permitted by {note.path})"
                    continue
            return require_approval(vault, f"{path} is in {holder}, another agent's scope", path)
        if action not in _FREE_IN_SHARED:
            deed = "Removing it for good" if action == "delete" else "Replacing its text"
            return require_approval(vault, f"{path} is shared. {deed} affects every agent", path)
    return approval


def require_approval(vault: Vault, why: str, path: str | None = None) -> str:
    if not vault.approved_by:
        remedy = "Ask the person. If they agree, repeat this with --approved-by NAME."
        raise ApprovalNeeded("approval-needed", f"{why}, so it needs approval", remedy, path)
    return f" (approved by {vault.approved_by})"


def _granting_note(vault: Vault, scope: str, path: str, action: Action) -> HandoffNote | None:
    """A live handoff note in `scope` that lets the caller do this there."""
    real = os.path.join(vault.real(path), "")
    for note in handoff_notes.in_scope(vault, scope, mentioning=vault.actor):
        if (
            _names_caller(vault, note)
            and action in note.allowed_actions
            and any(real.startswith(_place(vault, scope, p)) for p in note.permitted_paths)
            and _is_live(vault, note)
        ):
            return note
    return None


def _is_own_handoff(vault: Vault, scope: str, path: str) -> bool:
    notes = handoff_notes.in_scope(vault, scope, mentioning=vault.actor)
    return any(note.path == path and _names_caller(vault, note) for note in notes)


def _names_caller(vault: Vault, note: HandoffNote) -> bool:
    machine = note.from_scope.partition("/")[0] or vault.machine
    actor = note.requesting_actor.lower()
    return vault.scope in (actor, f"{machine}/{actor}")


def _place(vault: Vault, scope: str, permitted: str) -> str:
    """A permitted path on this machine. An absolute one may start at another machine's vault."""
    _, found, below = f"{permitted}/".rpartition(f"/{scope}/")
    local = f"{scope}/{below}" if found and os.path.isabs(permitted) else permitted
    return os.path.join(os.path.realpath(vault.path(local)), "")


def _is_live(vault: Vault, note: HandoffNote) -> bool:
    """Until its expiry, or with none that can be read, until its task ends."""
    if note.expires_at is not None:
        return not note.has_expired(time.time())
    named = (f"{folder.path}/{note.task_id}.md" for folder in domains.task_folders(vault.root))
    try:
        path = next((p for p in named if os.path.exists(vault.path(p))), None)
        task = frontmatter.parse(vault.read(path or refs.resolve(vault, note.task_id)) or "")
    except BadInput:
        return False
    has_ended = as_word(task.get("status")) in layout.ENDED_STATUSES
    return task.get("task_id") == note.task_id and not has_ended
