"""Move a note to another scope, most often to `_shared`."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from dil import clock
from dil.errors import BadInput
from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.scalars import Writable
from dil.markdown.slugs import slug
from dil.markdown.values import as_list
from dil.memory import notes
from dil.results import Receipt
from dil.vault import Vault, access, layout, records, refs, scopes
from dil.vault.transaction import Transaction, transact


class Moved(NamedTuple):
    path: str
    previous_path: str
    receipt: Receipt


def promote(vault: Vault, ref: str) -> Moved:
    """Move a note to `_shared`. Links to its old path keep working."""
    source = refs.resolve(vault, ref)

    def plan(transaction: Transaction) -> Moved:
        document = notes.open_note(transaction, source)
        if layout.is_trashed(source):
            raise BadInput("trashed", f"{source} is in the trash", "Restore it first.", source)
        if scopes.scope_of(vault, source) == layout.SHARED:
            transaction.confirm(source)
            return Moved(source, source, transaction.receipt)
        folder = folder_in(vault, layout.SHARED, source, document)
        target = notes.free_path(transaction, folder, stem_of(source, document))
        relocate(transaction, source, target, layout.SHARED)
        return Moved(target, source, transaction.receipt)

    return transact(vault, "promote", plan)


def folder_in(vault: Vault, scope: str, source: str, document: Document) -> str:
    """The folder of `scope` for this note: the one that its category names, else its own."""
    own = os.path.dirname(source.removeprefix(f"{scopes.scope_of(vault, source)}/"))
    category = document.get("category") or own or "general"
    is_singular = category != "project" and notes.folder_of_type(category) == f"{category}s"
    return notes.note_folder(vault, scope, f"{category}s" if is_singular else category)


def stem_of(source: str, document: Document) -> str:
    stem = os.path.basename(source).removesuffix(".md")
    return slug(stem, "") or slug(records.title_of(source, document))


def relocate(transaction: Transaction, source: str, target: str, scope: str) -> None:
    """Stage the move of a note to `target` in `scope`, with the rows of both scopes."""
    vault = transaction.vault
    approval = access.permit(vault, source, "update")
    approval = access.permit(vault, target, "create", scope) or approval
    document = notes.open_note(transaction, source)
    moved = with_move(document, source, scopes.owner_fields(scope))
    transaction.move(source, target, moved.text)
    scopes.index_note(transaction, source)
    scopes.index_note(transaction, target, records.title_of(source, document), scope=scope)
    scopes.log_note(transaction, target, "relocate", f"relocated from {source}{approval}", scope)
    if scopes.scope_of(vault, source) != scope:
        scopes.log_note(transaction, source, "relocate", scopes.MOVED_TO + target + approval)


def with_move(document: Document, source: str, changes: Mapping[str, Writable]) -> Document:
    """The note with these changes, dated today, and with `source` among its previous paths."""
    previous = list(dict.fromkeys([*as_list(document.fields.get("previous_paths")), source]))
    fields = {**changes, "updated": clock.local_today(), "previous_paths": previous}
    return frontmatter.edit(document, fields, source)
