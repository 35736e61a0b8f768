"""Scopes: whose folder a note is in, and the index and log that each scope keeps."""

import os
from typing import TYPE_CHECKING

from dil import clock
from dil.markdown import tables
from dil.vault import Vault, layout

if TYPE_CHECKING:
    from dil.markdown.scalars import Writable
    from dil.vault.transaction import Transaction

# How the reason of a log row starts, before the path, when a note leaves its place.
MOVED_TO, CONVERGED_FROM = "relocated to ", "converged from "


def scope_of(vault: Vault, path: str) -> str:
    """`machine/assistant`, `machine/_meta`, or `_shared` for everything outside those."""
    parts = path.split("/", 2)
    if len(parts) < 3 or parts[0] in ("", layout.SHARED, "profiles", "archive"):
        return layout.SHARED
    folder = f"{parts[0]}/{parts[1]}"
    marks = (f"{folder}/{layout.SCOPE_INDEX}", f"{folder}/handoffs")
    if (
        parts[1] == "_meta"
        or folder == vault.scope
        or any(map(os.path.exists, map(vault.path, marks)))
    ):
        return folder
    return layout.SHARED


def all_scopes(vault: Vault) -> list[str]:
    """`_shared`, then every `machine/assistant`."""
    machines = [name for name in vault.names("") if name[0] not in "._"]
    folders = [
        f"{machine}/{name}"
        for machine in sorted(machines)
        if not os.path.islink(vault.path(machine))
        for name in sorted(vault.names(machine))
        if name[0] not in "._"
    ]
    return [layout.SHARED, *(f for f in folders if scope_of(vault, f"{f}/") == f)]


def private_folders(vault: Vault) -> list[str]:
    """The folders whose notes are not shared: every `machine/assistant`, and `machine/_meta`."""
    scopes = all_scopes(vault)[1:]
    return [*scopes, *sorted({f"{scope.partition('/')[0]}/_meta" for scope in scopes})]


def owner_fields(scope: str) -> dict[str, str]:
    """The header values that say whose a note in this scope is."""
    machine, _, assistant = scope.partition("/")
    if scope == layout.SHARED:
        machine = "shared"
    assistant = "shared" if assistant in ("", "_meta") else assistant
    return {"machine": machine, "assistant": assistant, "owner": assistant}


def note_header(scope: str, title: str, **fields: "Writable") -> dict[str, "Writable"]:
    """The 15 keys of every note, in their order. `fields` override or follow them."""
    from dil.markdown.scalars import quoted

    today, who = clock.local_today(), owner_fields(scope)
    return {
        "title": quoted(title),
        "date": today,
        "machine": who["machine"],
        "assistant": who["assistant"],
        "category": "system",
        "memoryType": "note",
        "priority": "normal",
        "tags": [],
        "updated": today,
        "source": "internal",
        "domain": "operations",
        "project": "dil",
        "status": "active",
        "owner": who["owner"],
        "due": "",
        **fields,
    }


def blank_index(scope: str) -> str:
    from dil.markdown import frontmatter

    tags = ["index", *dict.fromkeys(owner_fields(scope).values())]
    header = note_header(scope, "Vault Index", memoryType="index", priority="notable", tags=tags)
    itself = tables.render_row([f"{scope}/{layout.SCOPE_INDEX}", "Vault Index"])
    return frontmatter.render(header, f"# Vault Index\n\n| Path | Note |\n|---|---|\n{itself}\n")


def blank_log(scope: str) -> str:
    from dil.markdown import frontmatter

    tags = ["change-log", "operations"]
    header = note_header(scope, "Change Log", category="handoff", memoryType="log", tags=tags)
    columns = ["timestamp", "actor", "model", "target_path", "action", "reason_reference"]
    table = f"{tables.render_row(columns)}\n{tables.render_row(['---'] * len(columns))}\n"
    return frontmatter.render(header, f"# Change Log\n\n{table}")


def _keeper(vault: Vault, path: str) -> str:
    scope = scope_of(vault, path)
    return layout.SHARED if scope.endswith("/_meta") else scope


def index_note(
    transaction: "Transaction", path: str, *cells: str, scope: str | None = None
) -> None:
    """List the note in its scope's index with these cells, or with none, take it out."""
    scope = scope or _keeper(transaction.vault, path)
    row = tables.render_row([path, *cells]) if cells else None
    transaction.put_row(f"{scope}/{layout.SCOPE_INDEX}", path, row, blank_index(scope))


def log_note(
    transaction: "Transaction", path: str, action: str, reason: str, scope: str | None = None
) -> None:
    """`scope` is for a note in a scope that this transaction is only now making."""
    vault = transaction.vault
    scope = scope or _keeper(vault, path)
    cells = [clock.timestamp(), vault.actor, vault.model, path, action, reason]
    transaction.log(f"{scope}/{layout.SCOPE_LOG}", cells, blank_log(scope))
