"""The header of every note at once, from the cache."""

from collections.abc import Sequence
from typing import NamedTuple

from dil.markdown.values import as_day, as_tags, as_word
from dil.vault import cache, layout
from dil.vault.records import Record

# Registries and machine profiles are notes in form only.
IS_MEMORY = "NOT shelved AND path NOT GLOB '*/_meta/*'"


class Note(NamedTuple):
    record: int  # for `cache.record`, which gives its text
    path: str
    title: str
    type: str
    project: str
    tags: str  # one on each line, with a line break before the first and after the last
    status: str
    priority: str
    author: str
    date: str
    updated: str
    pinned: bool
    task_id: str  # of a handoff note
    shelved: bool  # in the trash or an archive, or retired


def note_of(record_id: int, record: Record) -> Note:
    document, path = record.document, record.path
    get = document.get
    status, date = as_word(get("status")), as_day(get("date")) or ""
    return Note(
        record=record_id,
        path=path,
        title=record.title,
        type=get("memoryType").lower(),
        project=get("project"),
        tags="".join(f"\n{tag}" for tag in as_tags(document.fields.get("tags"))) + "\n",
        status=status,
        priority=as_word(get("priority")),
        author=get("created_by") or get("assistant"),
        date=date,
        updated=as_day(get("updated")) or date,
        pinned=get("pinned").lower() in ("true", "yes"),
        task_id=get("task_id"),
        shelved=record.archived
        or layout.is_shelved(path)
        or (record.domain is None and status in ("retired", "trashed")),
    )


def _add(db: cache.Database, record_id: int, record: Record) -> None:
    if record.document.text and not layout.conflict_original(record.path):
        marks = ", ".join("?" * len(Note._fields))
        db.execute(f"INSERT INTO notes VALUES ({marks})", note_of(record_id, record))


NOTES = cache.View(
    "notes",
    [
        f"CREATE TABLE notes (record INTEGER PRIMARY KEY, {', '.join(Note._fields[1:])})",
        "CREATE INDEX notes_by_path ON notes (path)",
        "CREATE INDEX notes_by_type ON notes (type)",
        "CREATE INDEX pinned_notes ON notes (record) WHERE pinned",
        "CREATE INDEX notes_of_tasks ON notes (task_id) WHERE task_id != ''",
        f"""CREATE INDEX memories ON notes (updated, path, project, type, priority, shelved)
            WHERE {IS_MEMORY}""",
    ],
    _add,
    "DELETE FROM notes WHERE record = old.id",
    among="notes",
)


def select(
    db: cache.Database,
    where: str = "NOT shelved",
    parameters: Sequence[object] = (),
    order: str = "path",
    limit: int = 0,
) -> list[Note]:
    """The notes that meet an SQL condition on the fields of `Note`. Needs the view NOTES."""
    sql = f"SELECT * FROM notes WHERE {where} ORDER BY {order} LIMIT ?"
    return list(map(Note._make, db.execute(sql, (*parameters, limit or -1))))
