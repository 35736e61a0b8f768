"""Who may write which note. This guards against an agent's mistakes, not against an attacker."""

from typing import Literal

from dil.errors import ApprovalNeeded
from dil.vault import Vault, layout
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
    for holder in sorted(scopes - {vault.scope, f"{vault.machine}/_meta"}):
        if holder != layout.SHARED:
            if not vault.approved_by:
                vault.require_scope()
            return require_approval(vault, f"{path} is in {holder}, another agent's scope", path)
        if action not in _FREE_IN_SHARED:
            deed = "Removing it for good" if action == "delete" else "Replacing its text"
            return require_approval(vault, f"{path} is shared. {deed} affects every agent", path)
    return ""


def require_approval(vault: Vault, why: str, path: str | None = None) -> str:
    if not vault.approved_by:
        remedy = "Ask the person. If they agree, repeat this with --approved-by NAME."
        raise ApprovalNeeded("approval-needed", f"{why}, so it needs approval", remedy, path)
    return f" (approved by {vault.approved_by})"
