"""The notes and tasks that need no repair by themselves, as nearly all do not.

A reconcile leaves them unread, until another file gives it a reason to look at one.
"""

import json
import re
from sys import intern

from dil.markdown.document import Document
from dil.sync import adopt, blends, identities, indexes, needed, notes, renumber
from dil.sync.plan import Resting
from dil.sync.versions import Version, split
from dil.tasks import table
from dil.vault import cache, layout
from dil.vault.records import Record

# What ties a record to other files.
_TIES = ("previous_ids", "parent_task_id", "blocked_by")


def _is_at_rest(path: str, document: Document) -> bool:
    if document.faults or layout.conflict_original(path) or any(map(document.fields.get, _TIES)):
        return False
    version = Version(path, document)
    return needed.CONFLICT_HEADING not in document.text and split(version) == [version]


def _add(db: cache.Database, record_id: int, record: Record) -> None:
    path, document = record.path, record.document
    sources = notes.sources_in(document)
    is_sound = record.domain is None or (
        adopt.is_complete(record) and blends.is_clean(document) and not sources
    )
    if is_sound and _is_at_rest(path, document):
        ids = " ".join({*re.findall(renumber.WHOLE_ID, document.text)})
        origin = identities.origin_of(Version(path, document))
        row = (record_id, indexes.listed_title(path, document), ids, json.dumps(sources), *origin)
        db.execute("INSERT INTO resting VALUES (?, ?, ?, ?, ?, ?, ?)", row)


_RESTING = cache.View(
    "resting",
    [
        """CREATE TABLE resting (id INTEGER PRIMARY KEY, listed_title, ids, sources,
        made_at, made_on, made_by)"""
    ],
    _add,
    "DELETE FROM resting WHERE id = old.id",
)
VIEWS = (_RESTING, table.TASKS)


def resting_and_others(db: cache.Database) -> tuple[dict[str, Resting], dict[str, Document]]:
    """Both by path. Needs VIEWS."""
    rows = db.execute(
        """SELECT records.path, listed_title, ids, sources, IFNULL(tasks.id, ''),
            IFNULL(status, ''), IFNULL(index_row, ''), made_at, made_on, made_by
        FROM resting JOIN records USING (id) LEFT JOIN tasks ON record = resting.id"""
    )
    resting = {
        path: Resting(
            title,
            ids,
            (*json.loads(sources),),
            task_id,
            intern(status),
            row,
            (*map(intern, origin),),
        )
        for path, title, ids, sources, task_id, status, row, *origin in rows
    }
    others = db.execute("SELECT id, path FROM records WHERE id NOT IN (SELECT id FROM resting)")
    return resting, {path: cache.record(db, record_id).document for record_id, path in others}
