"""The latest finished journals. They hold the text that each write replaced."""

import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from dil.vault import Vault, files, layout

_HISTORY = "history"
MAX_ENTRIES = 200
MAX_BYTES = 64 * 1024 * 1024
# The operation that deletes a note for good, and so must leave no copy of it here.
PURGE = "forget --permanent"


class Reversal(NamedTuple):
    """What it takes to reverse a write."""

    before: dict[str, str | None]  # each record's text before it, None if it was new
    after: dict[str, str | None]  # each of those records' digests after it
    moves: dict[str, str]  # where each moved record went
    rows: dict[str, dict[str, str | None]]  # by index and key, the rows before it


class Entry(NamedTuple):
    operation: str
    machine: str
    assistant: str
    session: str | None
    at: str
    approved_by: str | None
    undoes: int | None  # for an undo, the number of the entry that it reversed
    reversal: Reversal | None  # None if it cannot be undone

    @property
    def before(self) -> dict[str, str | None]:
        return self.reversal.before if self.reversal else {}

    @property
    def after(self) -> dict[str, str | None]:
        return self.reversal.after if self.reversal else {}


def entry_of(stored: dict[str, object]) -> Entry:
    entry = Entry._make(stored[field] for field in Entry._fields)
    reversal = stored["reversal"]
    return entry._replace(reversal=Reversal(**reversal)) if isinstance(reversal, dict) else entry


def add(vault: Vault, journal_path: str, entry: Entry) -> None:
    """Drop the journal by moving it into the history."""
    files.make_folder(vault.state_path(_HISTORY))
    stored = _paths(vault)
    for path in _all_copies(vault) if entry.operation == PURGE else _surplus(stored):
        files.remove(path)
    number = max(stored, default=0) + 1
    os.replace(journal_path, vault.state_path(f"{_HISTORY}/{number}.json"))


def _paths(vault: Vault) -> dict[int, str]:
    """The entries' files by number, newest first."""
    folder = vault.state_path(_HISTORY)
    names = {name.removesuffix(".json"): name for name in files.list_names(folder)}
    paths = {int(stem): f"{folder}/{name}" for stem, name in names.items() if stem.isdecimal()}
    return dict(sorted(paths.items(), reverse=True))


def _surplus(stored: dict[int, str]) -> list[str]:
    paths, size = list(stored.values()), 0
    for count, path in enumerate(paths, 1):
        size += os.path.getsize(path)
        if count >= MAX_ENTRIES or size > MAX_BYTES:
            return paths[count - 1 :]
    return []


def _all_copies(vault: Vault) -> list[str]:
    """This history, and those that came along when the vault was copied."""
    folders = [f"{layout.STATE}/{copy}/{_HISTORY}" for copy in vault.names(layout.STATE)]
    return [vault.path(f"{folder}/{name}") for folder in folders for name in vault.names(folder)]


def newest_first(vault: Vault) -> Iterator[Entry]:
    return (entry for _, entry in numbered(vault))


def numbered(vault: Vault) -> Iterator[tuple[int, Entry]]:
    """Each entry, newest first. A damaged one ends them, as what it did is not known."""
    for number, path in _paths(vault).items():
        try:
            entry = entry_of(json.loads(files.read_bytes(path, None) or b"")["entry"])
        except (ValueError, KeyError, TypeError):
            return
        yield number, entry
