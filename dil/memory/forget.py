"""Take a note out of use: to the trash and back, retired in place, or for good."""

import os
import re
from typing import NamedTuple

from dil import clock
from dil.errors import BadInput
from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.text import in_style_of, terminated
from dil.memory import notes
from dil.memory.promote import Moved, stem_of, with_move
from dil.results import Receipt
from dil.vault import (
    Vault,
    access,
    cache,
    files,
    history,
    inputs,
    layout,
    records,
    refs,
    scopes,
    stage,
)
from dil.vault.transaction import Transaction, transact

# While a note is in the trash, this key keeps a status that a person gave it.
_OWN_STATUS = "previous_status"
_TRASH_FOOTER = (
    r"\r?\n\r?\n---\r?\n\*\*TRASHED\*\*: .*\n\*\*Reason\*\*:.*\n"
    r"\*\*Original location\*\*: (?P<origin>[^\r\n]*+)\s*\Z"
)


class Forgotten(NamedTuple):
    path: str
    trash_path: str | None  # None unless the note went to the trash
    receipt: Receipt


def forget(vault: Vault, ref: str, reason: str, *, permanent: bool = False) -> Forgotten:
    """Move a note to the trash. `permanent` deletes it, with the cache and the undo history."""
    reason = inputs.line(vault, reason, "the reason", required=True)
    if permanent:
        return _delete(vault, ref, reason)
    path = refs.resolve(vault, ref)

    def plan(transaction: Transaction) -> Forgotten:
        document = _withdraw(transaction, path, reason)
        target = move_to_trash(transaction, path, document, reason)
        return Forgotten(path, target, transaction.receipt)

    return transact(vault, "forget", plan)


def move_to_trash(transaction: Transaction, path: str, document: Document, reason: str) -> str:
    """Stage the move alone, with no row in an index or a log. Returns the path in the trash."""
    target = _free(transaction, f"{layout.TRASH}/{path}", document)
    if (status := document.get("status")) not in ("", "active", "retired", "trashed"):
        document = frontmatter.edit(document, {_OWN_STATUS: status}, path)
    text = _marked(transaction.vault, document, path, "trashed", reason)
    transaction.move(path, target, text + in_style_of(text, f"**Original location**: {path}\n"))
    return target


def retire(vault: Vault, ref: str, reason: str) -> Forgotten:
    """Mark a note as retired, and leave it where it is."""
    reason = inputs.line(vault, reason, "the reason", required=True)
    path = refs.resolve(vault, ref)

    def plan(transaction: Transaction) -> Forgotten:
        document = _withdraw(transaction, path, reason)
        transaction.write(path, _marked(vault, document, path, "retired", reason))
        return Forgotten(path, None, transaction.receipt)

    return transact(vault, "retire", plan)


def _withdraw(transaction: Transaction, path: str, reason: str) -> Document:
    document = notes.open_note(transaction, path)
    if layout.is_trashed(path):
        remedy = "Use `dil restore` to bring it back, or --permanent to delete it."
        raise BadInput("trashed", f"{path} is in the trash already", remedy, path)
    approval = access.permit(transaction.vault, path, "trash")
    scopes.index_note(transaction, path)
    scopes.log_note(transaction, path, "retire", reason + approval)
    return document


def _marked(vault: Vault, document: Document, path: str, status: str, reason: str) -> str:
    edited = frontmatter.edit(document, {"status": status, "updated": clock.local_today()}, path)
    footer = f"\n\n---\n**{status.upper()}**: {clock.timestamp()} by {vault.actor}\n"
    return terminated(edited.text) + in_style_of(edited.text, f"{footer}**Reason**: {reason}\n")


def _free(transaction: Transaction, path: str, document: Document) -> str:
    """This path if no file has it in any case, else the next free one beside it."""
    folder, name = os.path.split(path)
    free = notes.free_path(transaction, folder, name.removesuffix(".md"))
    return free if free == path else notes.free_path(transaction, folder, stem_of(path, document))


def _origin(vault: Vault, path: str, document: Document) -> str:
    """Where a note was before it went to the trash."""
    if not layout.is_trashed(path):
        return path
    place = path.removeprefix(f"{layout.TRASH}/")
    footer = re.search(_TRASH_FOOTER, document.text)
    # The footer is trusted only for the name: its folder could be edited to lead anywhere.
    name = os.path.basename(footer["origin"]) if footer else ""
    return vault.relative(
        os.path.join(os.path.dirname(place), name) if name.endswith(".md") else place
    )


def _delete(vault: Vault, ref: str, reason: str) -> Forgotten:
    path = refs.resolve_anywhere(vault, ref)

    def plan(transaction: Transaction) -> Forgotten:
        origin = _origin(vault, path, notes.open_note(transaction, path))
        approval = access.permit(vault, origin, "delete")
        transaction.remove(path)
        if origin == path:
            scopes.index_note(transaction, path)
        scopes.log_note(transaction, origin, "delete", reason + approval)
        return Forgotten(path, None, transaction.receipt)

    forgotten = transact(vault, history.PURGE, plan, undoable=False)
    if not vault.dry_run:
        cache.discard(vault)
        for kept, meant_for in stage.kept(vault).items():
            if meant_for in (path, path.removeprefix(f"{layout.TRASH}/")):
                files.remove(kept)
    return forgotten


def restore(vault: Vault, ref: str) -> Moved:
    """Bring a note back from the trash, beside any note that has taken its name since."""
    path = refs.resolve(vault, ref, trashed=True)

    def plan(transaction: Transaction) -> Moved:
        document = notes.open_note(transaction, path)
        origin = _origin(vault, path, document)
        target = _free(transaction, origin, document)
        approval = access.permit(vault, target, "create")
        document = frontmatter.parse(re.sub(_TRASH_FOOTER, "", document.text))
        status = document.get(_OWN_STATUS) or "active"
        changes = {"status": status, _OWN_STATUS: None, "updated": clock.local_today()}
        document = frontmatter.edit(document, changes, path)
        if target != origin:
            document = with_move(document, origin, {})
        transaction.move(path, target, document.text)
        scopes.index_note(transaction, target, records.title_of(target, document))
        scopes.log_note(transaction, target, "restore", f"restored from {path}{approval}")
        return Moved(target, path, transaction.receipt)

    return transact(vault, "restore", plan)
