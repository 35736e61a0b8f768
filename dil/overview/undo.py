"""Reverse the caller's last write, and when repeated, the one before it."""

from collections.abc import Iterator
from typing import NamedTuple

from dil.errors import Conflict, Refused
from dil.overview import reversal
from dil.results import Receipt
from dil.vault import Vault, files, history
from dil.vault.history import Entry
from dil.vault.transaction import Transaction, transact


class Undone(NamedTuple):
    operation: str
    at: str  # when the write was made
    records: list[reversal.Reverted]
    receipt: Receipt


def undo(vault: Vault) -> Undone:
    """Refuses if a record of that write has changed since. Rows in an index or log do not count."""

    def plan(transaction: Transaction) -> Undone:
        number, entry, later = _last_write(vault)
        if entry.reversal is None:
            message = f"Your last write was {_named(entry)}, which cannot be undone"
            remedy = "Undo cannot step past it. `dil history` shows what changed."
            raise Refused("cannot-undo", message, remedy)
        for path, digest in entry.after.items():
            if digest not in _equal_versions(transaction, path, later):
                message = f"{path} has changed since your {_named(entry)}, so nothing was undone"
                remedy = f"See what changed with `dil history {path}`, and edit it instead."
                raise Conflict("changed-since", message, remedy, path)
        transaction.undoes = number
        reverted = reversal.stage(transaction, entry, entry.reversal)
        return Undone(entry.operation, entry.at, reverted, transaction.receipt)

    return transact(vault, "undo", plan)


def _named(entry: Entry) -> str:
    return f"`{entry.operation}` at {entry.at}"


def _last_write(vault: Vault) -> tuple[int, Entry, dict[int, Entry]]:
    """The write to undo, its number, and the entries since, newest first."""
    later: dict[int, Entry] = {}
    undone = set()
    for number, entry in history.numbered(vault):
        if entry.undoes is not None:
            undone.add(entry.undoes)
        elif number not in undone and _is_callers(vault, entry) and _counts(entry):
            return number, entry, later
        later[number] = entry
    message = f"{vault.machine}/{vault.actor} has no write left to undo"
    remedy = (
        f"Undo knows your own session's share of the last {history.MAX_ENTRIES} writes"
        " to this copy of the vault. `dil history` shows all of them."
    )
    raise Refused("nothing-to-undo", message, remedy)


def _is_callers(vault: Vault, entry: Entry) -> bool:
    """Two sessions of one assistant can work side by side, and must not undo each other."""
    is_other_session = entry.session and vault.session and entry.session != vault.session
    return (entry.machine, entry.assistant) == (vault.machine, vault.actor) and not is_other_session


def _counts(entry: Entry) -> bool:
    """A write that touched no record, such as a briefing, is passed over."""
    return entry.reversal is None or bool(entry.after)


def _equal_versions(
    transaction: Transaction, path: str, later: dict[int, Entry]
) -> Iterator[str | None]:
    """The file's digest, then those of the versions that undoing has led it back to.

    An undone task is not its old bytes, because its times of change never go back.
    """
    digest = _digest(transaction.read(path))
    yield digest
    for entry in later.values():
        undone = later.get(entry.undoes or 0)
        if undone and path in undone.before and entry.after.get(path, "") == digest:
            digest = _digest(undone.before[path])
            yield digest


def _digest(text: str | None) -> str | None:
    return None if text is None else files.digest(text.encode())
