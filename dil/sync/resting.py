"""The notes that need no repair by themselves, as nearly all do not.

A reconcile leaves them unread, until another file gives it a reason to look at one.
"""

import sys
from typing import Any

from dil.markdown.document import Document
from dil.sync import indexes, needed
from dil.sync.versions import Version, split
from dil.vault import cache, layout
from dil.vault.records import Record


def _is_at_rest(path: str, document: Document) -> bool:
    if document.faults or layout.conflict_original(path) or "previous_paths" in document.fields:
        return False
    version = Version(path, document)
    return needed.CONFLICT_HEADING not in document.text and split(version) == [version]


def _add(db: cache.Database, record_id: int, record: Record) -> None:
    if _is_at_rest(record.path, record.document):
        title = indexes.listed_title(record.path, record.document)
        db.execute("INSERT INTO resting VALUES (?, ?)", (record_id, title))


RESTING = cache.View(
    "resting",
    ["CREATE TABLE resting (id INTEGER PRIMARY KEY, listed_title TEXT)"],
    _add,
    "DELETE FROM resting WHERE id = old.id",
    among="notes",
)


def resting_and_others(db: cache.Database) -> tuple[dict[str, str | None], dict[str, Document]]:
    """By path: each resting note's title for its scope's index, and every other record."""
    resting = dict(db.execute("SELECT path, listed_title FROM resting JOIN records USING (id)"))
    others = db.execute("SELECT id, path FROM records WHERE id NOT IN (SELECT id FROM resting)")
    known: dict[object, Any] = {}
    return resting, {path: _shared(cache.record(db, i).document, known) for i, path in others}


class _Header:
    """`vars(_Header())` is a dictionary that shares its keys with the others (PEP 412)."""


def _shared(document: Document, known: dict[object, Any]) -> Document:
    """Shares the keys and values that recur in task after task, which are most of their memory."""
    fields = vars(_Header())
    for key, value in document.fields.items():
        same = known.setdefault(value if isinstance(value, str) else (repr(value),), value)
        fields[sys.intern(key)] = same
    key_lines = known.setdefault((*document.key_lines.items(),), document.key_lines)
    return document._replace(fields=fields, key_lines=key_lines)
