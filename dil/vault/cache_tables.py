"""The cache's own tables: a row for each file, with its stamp, its text and its parsed header."""

import json
import marshal
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal

from dil.markdown.document import Document, Fault
from dil.results import Finding
from dil.vault import Vault, files, layout, records, scan
from dil.vault.domains import TaskFolder
from dil.vault.records import Record
from dil.vault.schemas import Violation

Database = sqlite3.Connection
Among = Literal["all", "tasks", "notes"]

CONDITIONS = {"all": "1", "tasks": "domain IS NOT NULL", "notes": "domain IS NULL"}
# Follows a column, and takes a JSON list of its values.
LISTED = "IN (SELECT value FROM json_each(?))"
# As many as leave room in SQLite's integers for the sum over a million files.
_SUMMED_BITS = (1 << 43) - 1
_TABLES = (
    """CREATE TABLE records (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE,
        stamp INTEGER, domain TEXT, archived INTEGER, copy_of TEXT, title TEXT, fault TEXT)""",
    "CREATE INDEX stamps ON records (stamp, domain)",
    "CREATE INDEX faulty ON records (path) WHERE fault IS NOT NULL",
    "CREATE INDEX copies ON records (copy_of) WHERE copy_of IS NOT NULL",
    "CREATE TABLE texts (id INTEGER PRIMARY KEY, parsed BLOB, text TEXT)",
    "CREATE TABLE memos (name TEXT PRIMARY KEY, value BLOB)",
    "CREATE TABLE views (name TEXT PRIMARY KEY, code INTEGER, last_id INTEGER)",
    "CREATE TRIGGER drop_text AFTER DELETE ON records"
    " BEGIN DELETE FROM texts WHERE id = old.id; END",
)


def start_over(db: Database, fingerprint: int) -> None:
    # Virtual tables go first, and take their shadow tables with them.
    tables = """SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'
        ORDER BY sql NOT LIKE 'CREATE VIRTUAL%'"""
    for (name,) in db.execute(tables).fetchall():
        db.execute(f'DROP TABLE IF EXISTS "{name}"')
    for statement in _TABLES:
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {fingerprint}")


def stale(db: Database, stamps: scan.Stamps, among: Among) -> list[str]:
    """The paths that are new, changed or gone, or too fresh for their stamp to tell."""

    def stored(what: str, condition: str = "1", *values: object) -> list[Any]:
        sql = f"SELECT {what} FROM records WHERE {condition} AND {CONDITIONS[among]}"
        return [value for (value,) in db.execute(sql, values)]

    found = {*stamps.untrusted(), *stored("path", "stamp = ?", scan.UNTRUSTED)}
    # As a rule no other file has changed, which the sums of the other stamps show at once.
    here = stamps.total() - sum(stamps.get(path) or 0 for path in found)
    [there] = stored(f"IFNULL(SUM(stamp & {_SUMMED_BITS}), 0)")
    there -= sum(stored("stamp", f"path {LISTED}", json.dumps([*found])))
    if (here - there) & _SUMMED_BITS:
        # One long value crosses from SQLite several times faster than a row for each file.
        known = set(json.loads(*stored("json_group_array(stamp)")))
        found.update(stamps.other_than(known))
        known.difference_update(*(each.values() for each in stamps.by_folder.values()))
        found.update(stored("path", f"stamp {LISTED}", json.dumps([*known])))
    # A name that is not UTF-8 is stored in a spelling that no file has, but it is not gone.
    return sorted(found - {_storable(path) for path in found if path != _storable(path)})


def is_same(db: Database, vault: Vault, path: str, stamps: scan.Stamps) -> bool:
    return stamps.get(path) == scan.UNTRUSTED and _holds(db, path, records.read_text(vault, path))


def _holds(db: Database, path: str, content: str | Fault | None) -> bool:
    if isinstance(content, Fault):
        same, value = "fault", json.dumps(content)
    else:
        same, value = "text != '' AND text", content or ""
    sql = f"SELECT 1 FROM records JOIN texts USING (id) WHERE path = ? AND {same} = ?"
    return db.execute(sql, (_storable(path), value)).fetchone() is not None


def _storable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")


def store(
    db: Database, vault: Vault, stamps: Mapping[str, int | None], folders: dict[str, TaskFolder]
) -> Iterator[tuple[int, Record]]:
    """Bring these files' rows up to date, and give the id and record of each whose text is new.

    A file without a stamp is gone.
    """
    sql = f"SELECT path FROM records WHERE path {LISTED}"
    known = {path for (path,) in db.execute(sql, (json.dumps([*map(_storable, stamps)]),))}
    changed = {}
    files.read_ahead(map(vault.path, stamps))
    for path, stamp in stamps.items():
        content = None if stamp is None else records.read_text(vault, path)
        if path != _storable(path):
            content = Fault("not-utf8", 1, "has a name that is not UTF-8", "Rename it.")
            path = _storable(path)
        if isinstance(content, Fault):
            stamp = scan.UNTRUSTED
        if path in known and _holds(db, path, content):
            db.execute("UPDATE records SET stamp = ? WHERE path = ?", (stamp, path))
        else:
            changed[path] = content, stamp
    # All at once, since each such statement makes the search index write out what it has gathered.
    if outdated := known & changed.keys():
        db.execute(f"DELETE FROM records WHERE path {LISTED}", (json.dumps([*outdated]),))
    for path, (content, stamp) in changed.items():
        if content is not None:
            record = records.make(path, content, folders)
            yield _insert(db, record, stamp), record


def _insert(db: Database, record: Record, stamp: int | None) -> int:
    path, document = record.path, record.document
    fault = next((f for f in document.faults if f.code != "invalid-yaml"), None)
    row = (path, stamp, record.domain, record.archived, layout.conflict_original(path))
    cursor = db.execute(
        "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (*row, record.title, fault and json.dumps(fault)),
    )
    faults, violations = list(map(tuple, document.faults)), list(map(tuple, record.violations))
    parsed = marshal.dumps((*document[1:-1], faults, violations))
    db.execute("INSERT INTO texts VALUES (?, ?, ?)", (cursor.lastrowid, parsed, document.text))
    return cursor.lastrowid or 0


def record(db: Database, record_id: int) -> Record:
    path, domain, archived, title, parsed, text = db.execute(
        """SELECT path, domain, archived, title, parsed, text
        FROM records JOIN texts USING (id) WHERE id = ?""",
        (record_id,),
    ).fetchone()
    has_header, body_start, fields, key_lines, faults, violations = _loaded(parsed)
    document = Document(
        text, has_header, body_start, fields, key_lines, [*map(Fault._make, faults)]
    )
    return Record(
        path, domain, bool(archived), title, document, [*map(Violation._make, violations)]
    )


def _loaded(data: bytes) -> Any:
    try:
        return marshal.loads(data)
    except (ValueError, EOFError, TypeError) as error:
        raise sqlite3.DatabaseError("a stored value is damaged") from error


def memo(db: Database, name: str) -> Any:
    """What `keep_memo` stored, or None. Its owner must check that it still holds."""
    row = db.execute("SELECT value FROM memos WHERE name = ?", (name,)).fetchone()
    return row and _loaded(row[0])


def keep_memo(db: Database, name: str, value: tuple[Any, ...]) -> None:
    # While another process writes to the cache this fails, and a later read keeps it instead.
    with suppress(sqlite3.OperationalError):
        db.execute("REPLACE INTO memos VALUES (?, ?)", (name, marshal.dumps(value)))


def problems(db: Database, among: Among = "all") -> list[Finding]:
    """The files that a list or a search cannot show truly: unreadable, unmerged or copied."""
    found = []
    sql = f"SELECT path, fault FROM records WHERE fault IS NOT NULL AND {CONDITIONS[among]}"
    for path, stored in db.execute(sql):
        found.append(records.finding(path, Fault(*json.loads(stored))))
    sql = f"SELECT path, copy_of FROM records WHERE copy_of IS NOT NULL AND {CONDITIONS[among]}"
    for path, original in db.execute(sql):
        message = f"{path} is an unmerged conflict copy of {original}"
        found.append(
            Finding("warning", "conflict-copy", path, None, message, "Run `dil reconcile`.")
        )
    return sorted(found, key=lambda finding: (finding.path, finding.code))
