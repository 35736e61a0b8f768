"""The three layers of a scope: raw notes, the profiles made from them, and the archive."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from dil.vault import Vault, cache, layout, scopes
from dil.vault.note_table import Note

CORE = "core-profile.md"
MAX_CORE = 3000  # characters, links not counted
# The header key that dates every file that a convergence wrote or moved.
STAMP = "converged_at"

_NEVER_SOURCES = (
    ("a rule", {"rule", "rules"}),
    ("a policy", {"policy", "policies"}),
    ("a handoff", {"handoff", "handoffs"}),
    ("a notebook entry", {"engineering-notebook"}),
)
_FIXTURE = r"(.*/)?_meta/|_shared/(domains|tasks)/|(README|AGENTS|CLAUDE|GEMINI)\.md$"


class Layers(NamedTuple):
    scope: str
    # What stands before `profiles/` and `archive/`. New profiles go under the first.
    homes: tuple[str, ...]

    @property
    def core(self) -> str:
        return f"{self.homes[0]}profiles/{CORE}"

    @property
    def context(self) -> str:
        return f"{self.homes[0]}profiles/context"

    def has_profile(self, path: str) -> bool:
        return path.startswith(tuple(f"{home}profiles/" for home in self.homes))

    def in_archive(self, path: str) -> str:
        """A file keeps its folders, so that a link which gives a tail of its path still fits."""
        home = max((home for home in self.homes if path.startswith(home)), key=len)
        return f"{home}archive/{path.removeprefix(home)}"


def layers_of(vault: Vault, *, shared: bool) -> Layers:
    """The caller's layers, or the shared ones, which an adopted folder has at its root."""
    if not shared:
        scope = vault.require_scope()
        return Layers(scope, (f"{scope}/",))
    homes = (f"{layout.SHARED}/", "")
    is_adopted = os.path.isdir(vault.path("profiles"))
    return Layers(layout.SHARED, homes[::-1] if is_adopted else homes)


def is_core(path: str) -> bool:
    return layout.is_profile(path) and path.endswith(f"profiles/{CORE}")


def why_no_source(note: Note) -> str | None:
    """What the note is, if it is of a kind that is never converged."""
    if note.pinned:
        return "pinned"
    if layout.is_profile(note.path):
        return "a profile"
    if note.path in (layout.HOT, layout.RECURRING) or re.match(_FIXTURE, note.path):
        return "one of the vault's own files"
    marks = {note.type, *note.path.lower().split("/")[:-1]}
    return next((kind for kind, names in _NEVER_SOURCES if marks & names), None)


def notes_under(db: cache.Database, folder: str, where: str = "1") -> Iterator[Note]:
    """Notes whose path starts with `folder`, read only as far as the caller goes."""
    sql = f"SELECT * FROM notes WHERE path BETWEEN ?1 AND ?1 || char(1114111) AND {where}"
    return map(Note._make, db.execute(sql, (folder,)))


def unconverged(vault: Vault, db: cache.Database, layers: Layers) -> Iterator[Note]:
    scope_of_folder: dict[str, str] = {}
    for note in notes_under(db, min(layers.homes, key=len), "NOT shelved AND NOT pinned"):
        folder = note.path.rpartition("/")[0]
        if folder not in scope_of_folder:
            scope_of_folder[folder] = scopes.scope_of(vault, note.path)
        if scope_of_folder[folder] == layers.scope and not why_no_source(note):
            yield note


def saved_at(vault: Vault, note: Note) -> float:
    """By the file's own time: a header gives only the day, and a hand edit does not change it."""
    try:
        return os.path.getmtime(vault.path(note.path))
    except FileNotFoundError:
        return 0


def profiles(db: cache.Database, layers: Layers) -> list[Note]:
    """The profiles in use, the core first."""
    found = (notes_under(db, f"{home}profiles/", "NOT shelved") for home in layers.homes)
    notes = [note for group in found for note in group]
    return sorted(notes, key=lambda note: (not is_core(note.path), note.path))
