"""Empty the trash of what has lain there long."""

import os
import time
from typing import NamedTuple

from dil.markdown.document import Fault
from dil.results import Finding, Receipt
from dil.vault import Vault, layout, records, scopes
from dil.vault.transaction import Transaction, transact

KEPT_DAYS = 30


class Pruned(NamedTuple):
    paths: list[str]
    problems: list[Finding]  # old files that are no text, and so stay
    receipt: Receipt


def prune_trash(vault: Vault) -> Pruned:
    """Delete the files that went to the trash over KEPT_DAYS ago, going by their mtime."""

    def plan(transaction: Transaction) -> Pruned:
        result = Pruned([], [], transaction.receipt)
        for path in _old_files(vault):
            if isinstance(fault := records.read_text(vault, path), Fault):
                message = f"{path} {fault.message}, so it was not pruned"
                remedy = "Delete it by hand if it is not needed."
                result.problems.append(Finding("warning", fault.code, path, None, message, remedy))
                continue
            transaction.remove(path)
            scopes.log_note(transaction, path, "delete", f"in the trash for over {KEPT_DAYS} days")
            result.paths.append(path)
        return result

    return transact(vault, "prune", plan, undoable=False)


def _old_files(vault: Vault) -> list[str]:
    """Links and dot-files, such as .gitkeep, are not ours to delete."""
    cutoff, top = time.time() - KEPT_DAYS * 86400, vault.real(layout.TRASH)
    found = (
        os.path.join(folder, name)
        for folder, _, names in os.walk(top)
        for name in names
        if not name.startswith(".")
    )
    return sorted(
        layout.TRASH + file.removeprefix(top)
        for file in found
        if not os.path.islink(file) and os.path.getmtime(file) < cutoff
    )
