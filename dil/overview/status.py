"""The state of the vault in a few figures."""

from typing import NamedTuple

from dil.overview import attention
from dil.tasks import table
from dil.vault import Vault, cache, note_table


class Status(NamedTuple):
    vault: str | None  # None before the first is made
    notes: int
    open_tasks: dict[str, int]  # by status
    needs: dict[str, int]  # by the fields of `Attention`


def status(vault: Vault) -> Status:
    def read(db: cache.Database) -> Status:
        by_status = (
            f"SELECT status, COUNT(*) FROM tasks WHERE readable AND {table.IS_OPEN} GROUP BY 1"
        )
        notes = db.execute(f"SELECT COUNT(*) FROM notes WHERE {note_table.IS_MEMORY}").fetchone()[0]
        needs = attention.attention(vault, db)._asdict()
        counts = {kind: len(found) for kind, found in needs.items()}
        return Status(vault.root, notes, dict(db.execute(by_status)), counts)

    return cache.read(vault, read, *attention.VIEWS)
