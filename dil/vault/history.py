"""The latest finished journals. They hold the text that each write replaced."""

import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from dil.vault import Vault, files

HISTORY = "history"
MAX_ENTRIES = 200
# The operation that deletes a note for good, and so must leave no copy of it here.
PURGE = "forget --permanent"


class Entry(NamedTuple):
    operation: str
    machine: str
    assistant: str
    at: str
    # Each record's text before the write, None if it was new. Empty if it cannot be undone.
    before: dict[str, str | None]
    after: dict[str, str | None]  # each of those records' digests after the write


def add(vault: Vault, journal_path: str, entry: Entry) -> None:
    """Drop the journal by moving it into the history."""
    folder = vault.state_path(HISTORY)
    files.make_folder(folder)
    names = _names(vault)
    number = int(names[-1].partition(".")[0]) + 1 if names else 1
    for name in names if entry.operation == PURGE else names[: 1 - MAX_ENTRIES]:
        files.remove(f"{folder}/{name}")
    os.replace(journal_path, f"{folder}/{number:012}.json")


def _names(vault: Vault) -> list[str]:
    names = files.list_names(vault.state_path(HISTORY))
    return sorted(name for name in names if name.removesuffix(".json").isdecimal())


def newest_first(vault: Vault) -> Iterator[Entry]:
    for name in reversed(_names(vault)):
        if data := files.read_bytes(vault.state_path(f"{HISTORY}/{name}"), None):
            yield Entry(**json.loads(data)["entry"])
