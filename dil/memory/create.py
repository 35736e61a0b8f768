"""Write a note as the original's scripts do: always a new file, filed under `clawvault`."""

from typing import NamedTuple

from dil.memory.remember import Draft, add_note, checked
from dil.results import Receipt
from dil.vault import Vault
from dil.vault.transaction import Transaction, transact

PROJECT = "clawvault"


class Created(NamedTuple):
    path: str
    title: str
    text: str  # the whole file
    receipt: Receipt


def create_note(vault: Vault, draft: Draft, reason: str) -> Created:
    draft = checked(vault, draft)
    fields = {"project": PROJECT, "tags": list(dict.fromkeys([PROJECT, draft.type, *draft.tags]))}

    def plan(transaction: Transaction) -> Created:
        path = add_note(transaction, draft, reason, fields)
        return Created(path, draft.title, transaction.read(path) or "", transaction.receipt)

    return transact(vault, "remember", plan)
