"""Move a note to a named scope, under the name that it has."""

import os

from dil.errors import BadInput, Conflict
from dil.markdown.values import as_key
from dil.memory import forget, notes, promote
from dil.vault import Vault, access, identity, layout, scopes
from dil.vault.transaction import Transaction, transact


def scope_named(vault: Vault, name: str) -> str:
    """The scope's folder, from `shared` or `machine/assistant`."""
    if name in ("shared", layout.SHARED):
        return layout.SHARED
    machine, _, assistant = name.removesuffix("/").partition("/")
    if not machine or not assistant or "/" in assistant or machine in ("profiles", "archive"):
        raise BadInput("bad-scope", f"{name!r} is not a scope", "Give shared or machine/assistant.")
    machine, assistant = (identity.folder_name(p, "--target-scope") for p in (machine, assistant))
    return f"{machine}/{identity.assistant(vault.root, assistant).value}"


def relocate_note(vault: Vault, path: str, scope: str, *, replace: bool = False) -> promote.Moved:
    """`replace` lets it take the place of a note of its name, which goes to the trash."""
    source = vault.relative(path)

    def plan(transaction: Transaction) -> promote.Moved:
        document = notes.open_note(transaction, source)
        if layout.is_trashed(source):
            raise BadInput("trashed", f"{source} is in the trash", "Restore it first.", source)
        if not document.has_header:
            remedy = "Add one, or move the note with `dil promote`."
            raise BadInput("no-header", f"{source} has no frontmatter", remedy, source)
        folder, name = promote.folder_in(vault, scope, source, document), os.path.basename(source)
        namesakes = (taken for taken in vault.names(folder) if as_key(taken) == as_key(name))
        target = f"{folder}/{min(namesakes, default=name)}"
        if target == source:
            raise Conflict("exists", f"{source} is in {scope} already", "Name another scope.")
        if transaction.exists(target):
            if not replace:
                message = f"target already exists: {vault.path(target)}"
                raise Conflict("exists", message, "Pass --force to replace it.", target)
            reason = f"replaced by {source}{access.permit(vault, target, 'update', scope)}"
            forget.move_to_trash(transaction, target, notes.open_note(transaction, target), reason)
            scopes.log_note(transaction, target, "retire", reason, scope)
        promote.relocate(transaction, source, target, scope)
        return promote.Moved(target, source, transaction.receipt)

    return transact(vault, "relocate", plan)
