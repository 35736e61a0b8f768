"""A disposable SQLite copy of the vault's parsed records, checked against the files on each read.

`records` has a row per file, and a changed file gets a new, higher id. A `View` adds tables that
are derived from the records; it catches up by taking the ids above the last one that it saw.
"""

import json
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, Literal, NamedTuple, TypeVar

from dil.markdown.document import Document, Fault
from dil.results import Finding
from dil.vault import Vault, domains, files, layout, locate, records, scan
from dil.vault.records import Record
from dil.vault.schemas import Violation

T = TypeVar("T")
Database = sqlite3.Connection
Among = Literal["all", "tasks", "notes"]

_BUSY_SECONDS = 10
_FILTERS = {"all": "1", "tasks": "domain IS NOT NULL", "notes": "domain IS NULL"}
_TABLES = (
    """CREATE TABLE records (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE,
        stamp INTEGER, domain TEXT, archived INTEGER, copy_of TEXT, title TEXT, fault TEXT)""",
    "CREATE INDEX faulty ON records (path) WHERE fault IS NOT NULL",
    "CREATE INDEX copies ON records (copy_of) WHERE copy_of IS NOT NULL",
    "CREATE TABLE texts (id INTEGER PRIMARY KEY, parsed TEXT, text TEXT)",
    "CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT)",
    "CREATE TABLE views (name TEXT PRIMARY KEY, last_id INTEGER)",
    "CREATE TRIGGER drop_text AFTER DELETE ON records"
    " BEGIN DELETE FROM texts WHERE id = old.id; END",
)


class View(NamedTuple):
    """Tables derived from records. `add` must depend on nothing but the record that it is given."""

    name: str
    create: Sequence[str]
    add: Callable[[Database, int, Record], None]
    drop: str  # statements that remove what `add` stored for the record `old.id`
    among: Among = "all"


class _Scan:
    def __init__(self, among: Among) -> None:
        self.among = among
        self.stamps: dict[str, int] = {}
        self.is_stored = False


@contextmanager
def one_scan(vault: Vault) -> Iterator[None]:
    """Let the reads of one command share a single look at the files, until something is written."""
    vault.scan = _Scan("all")
    try:
        yield
    finally:
        vault.scan = None


def read(vault: Vault, query: Callable[[Database], T], *views: View, among: Among = "all") -> T:
    """Bring the records `among` and the views up to date, and run `query` on one snapshot."""
    if os.path.exists(vault.state_path("journal.json")):
        from dil.vault.journal import recover_if_free

        recover_if_free(vault)
    folders = domains.task_folders(vault.root)
    shared: _Scan = vault.scan or _Scan(among)
    if not shared.stamps:
        tasks, notes = shared.among != "notes", shared.among != "tasks"
        shared.stamps = scan.scan(vault, folders, tasks=tasks, notes=notes)

    def answer(path: str) -> T:
        with closing(_connect(path)) as db:
            _refresh(db, vault, folders, shared, views)
            try:
                return query(db)
            finally:
                db.commit()

    for _ in range(2):
        try:
            return answer(_prepared_path(vault))
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
                break
            discard(vault)
        except OSError:
            break
    return answer(":memory:")


def path_of(vault: Vault) -> str:
    root = os.fsencode(os.path.realpath(vault.root))
    name = f"{zlib.crc32(root):08x}{zlib.crc32(root[::-1]):08x}.sqlite"
    return os.path.join(locate.user_folder("cache"), "vaults", name)


def _prepared_path(vault: Vault) -> str:
    path = path_of(vault)
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    return path


def discard(vault: Vault) -> None:
    for suffix in ("-wal", "-shm", ""):
        with suppress(OSError):
            files.remove(path_of(vault) + suffix)


def _connect(path: str, wait: float = _BUSY_SECONDS) -> Database:
    db = sqlite3.connect(path, timeout=wait, isolation_level=None)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    return db


def _fingerprint(folders: list[domains.TaskFolder]) -> int:
    """Changes with whatever decides the cache's content besides the files: code and folders."""
    sources = [locate.shipped("schema")]
    sources += [f"{locate.PACKAGE}/{name}" for name in ("markdown", "vault", "memory", "tasks")]
    sources += [
        f"{locate.PACKAGE}/{name}"
        for name in ("memory/search", "sync", "overview", "overview/board", "importers")
    ]
    sizes = [
        sum(os.path.getsize(f"{folder}/{name}") for name in files.list_names(folder) if "." in name)
        for folder in sources
    ]
    active = [folder for folder in folders if not folder.archived]
    return zlib.crc32(ascii((sizes, active, sys.version_info[:2])).encode()) >> 1 or 1


def _is_current(db: Database, fingerprint: int) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0] == fingerprint)


def _start_over(db: Database, fingerprint: int) -> None:
    # Virtual tables go first, and take their shadow tables with them.
    tables = """SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'
        ORDER BY sql NOT LIKE 'CREATE VIRTUAL%'"""
    for (name,) in db.execute(tables).fetchall():
        db.execute(f'DROP TABLE IF EXISTS "{name}"')
    for statement in _TABLES:
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {fingerprint}")


def _refresh(
    db: Database,
    vault: Vault,
    folders: list[domains.TaskFolder],
    scanned: _Scan,
    views: Sequence[View],
) -> None:
    """Leaves a transaction open in which the cache agrees with the files."""
    fingerprint, stamps, among = _fingerprint(folders), scanned.stamps, scanned.among
    is_stored, scanned.is_stored = scanned.is_stored, True
    db.execute("BEGIN")
    if _is_current(db, fingerprint):
        stale = [] if is_stored else _stale(db, stamps, among)
        if all(_is_same(db, vault, path, stamps) for path in stale) and not any(
            _is_behind(db, view) for view in views
        ):
            return
        version = db.execute("PRAGMA data_version").fetchone()
    else:
        stale, version = [], None
    db.execute("COMMIT")
    db.execute("BEGIN IMMEDIATE")
    if not _is_current(db, fingerprint):
        _start_over(db, fingerprint)
    if db.execute("PRAGMA data_version").fetchone() != version:
        stale = _stale(db, stamps, among)
    by_path = {folder.path: folder for folder in folders}
    for path in _with_progress(vault, stale, "Reading"):
        _store(db, vault, path, stamps.get(path), by_path)
    for view in views:
        _catch_up(db, vault, view)


def _stale(db: Database, stamps: dict[str, int], among: Among) -> list[str]:
    """The paths that are new, changed or gone, or too fresh for their stamp to tell."""
    # Two long values cross from SQLite several times faster than a row for each file.
    sql = "SELECT json_group_array(path), json_group_array(stamp) FROM records"
    paths, stored = db.execute(f"{sql} WHERE {_FILTERS[among]}").fetchone()
    known = dict(zip(json.loads(paths), json.loads(stored), strict=True))
    stale = [path for path, stamp in stamps.items() if known.pop(path, None) != stamp or not stamp]
    return sorted([*stale, *known])


def _is_same(db: Database, vault: Vault, path: str, stamps: dict[str, int]) -> bool:
    return stamps.get(path) == scan.UNTRUSTED and _holds(db, path, records.read_text(vault, path))


def _holds(db: Database, path: str, content: str | Fault | None) -> bool:
    if isinstance(content, Fault):
        same, value = "fault", json.dumps(content)
    else:
        same, value = "text != '' AND text", content or ""
    sql = f"SELECT 1 FROM records JOIN texts USING (id) WHERE path = ? AND {same} = ?"
    return db.execute(sql, (_storable(path), value)).fetchone() is not None


def _storable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _store(
    db: Database, vault: Vault, path: str, stamp: int | None, folders: dict[str, domains.TaskFolder]
) -> None:
    content = None if stamp is None else records.read_text(vault, path)
    if path != _storable(path):
        content = Fault("not-utf8", 1, "has a name that is not UTF-8", "Rename it.")
        path = _storable(path)
    if isinstance(content, Fault):
        stamp = scan.UNTRUSTED
    if _holds(db, path, content):
        db.execute("UPDATE records SET stamp = ? WHERE path = ?", (stamp, path))
        return
    db.execute("DELETE FROM records WHERE path = ?", (path,))
    if content is None:
        return
    record = records.make(path, content, folders)
    document = record.document
    fault = next((f for f in document.faults if f.code != "invalid-yaml"), None)
    row = (path, stamp, record.domain, record.archived, layout.conflict_original(path))
    cursor = db.execute(
        "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (*row, record.title, fault and json.dumps(fault)),
    )
    parsed = json.dumps([*document[1:], record.violations], separators=(",", ":"))
    db.execute("INSERT INTO texts VALUES (?, ?, ?)", (cursor.lastrowid, parsed, document.text))


def _is_behind(db: Database, view: View) -> bool:
    sql = (
        "SELECT 1 FROM views WHERE name = ? AND last_id >= (SELECT IFNULL(MAX(id), 0) FROM records)"
    )
    return db.execute(sql, (view.name,)).fetchone() is None


def _catch_up(db: Database, vault: Vault, view: View) -> None:
    last = db.execute("SELECT last_id FROM views WHERE name = ?", (view.name,)).fetchone()
    if last is None:
        for statement in view.create:
            db.execute(statement)
        db.execute(
            f"CREATE TRIGGER drop_{view.name} AFTER DELETE ON records BEGIN {view.drop}; END"
        )
    sql = f"SELECT id FROM records WHERE id > ? AND {_FILTERS[view.among]}"
    for (record_id,) in _with_progress(vault, db.execute(sql, last or (0,)).fetchall(), "Indexing"):
        view.add(db, record_id, record(db, record_id))
    db.execute("REPLACE INTO views SELECT ?, IFNULL(MAX(id), 0) FROM records", (view.name,))


def _with_progress(vault: Vault, items: Sequence[T], verb: str) -> Iterator[T]:
    next_report = time.monotonic() + 1
    for done, item in enumerate(items):
        if time.monotonic() > next_report:
            vault.report(f"{verb} the vault: {done:,} of {len(items):,} files")
            next_report = time.monotonic() + 2
        yield item


def record(db: Database, record_id: int) -> Record:
    path, domain, archived, title, parsed, text = db.execute(
        """SELECT path, domain, archived, title, parsed, text
        FROM records JOIN texts USING (id) WHERE id = ?""",
        (record_id,),
    ).fetchone()
    has_header, body_start, fields, key_lines, faults, violations = json.loads(parsed)
    document = Document(
        text, has_header, body_start, fields, key_lines, [*map(Fault._make, faults)]
    )
    return Record(
        path, domain, bool(archived), title, document, [*map(Violation._make, violations)]
    )


def memo(db: Database, name: str) -> Any:
    """What `keep_memo` stored, or None. Its owner must check that it still holds."""
    row = db.execute("SELECT value FROM memos WHERE name = ?", (name,)).fetchone()
    return row and json.loads(row[0])


def keep_memo(db: Database, name: str, value: object) -> None:
    # While another process writes to the cache this fails, and a later read keeps it instead.
    with suppress(sqlite3.OperationalError):
        db.execute("REPLACE INTO memos VALUES (?, ?)", (name, json.dumps(value)))


def problems(db: Database, among: Among = "all") -> list[Finding]:
    """The files that a list or a search cannot show truly: unreadable, unmerged or copied."""
    found = []
    sql = f"SELECT path, fault FROM records WHERE fault IS NOT NULL AND {_FILTERS[among]}"
    for path, stored in db.execute(sql):
        found.append(records.finding(path, Fault(*json.loads(stored))))
    sql = f"SELECT path, copy_of FROM records WHERE copy_of IS NOT NULL AND {_FILTERS[among]}"
    for path, original in db.execute(sql):
        message = f"{path} is an unmerged conflict copy of {original}"
        found.append(
            Finding("warning", "conflict-copy", path, None, message, "Run `dil reconcile`.")
        )
    return sorted(found, key=lambda finding: (finding.path, finding.code))


def note_written(vault: Vault, paths: list[str]) -> None:
    """Leave a write's records in the cache, so that the next read need not import a parser."""
    vault.scan = vault.scan and _Scan("all")
    paths = [p for p in paths if p.endswith(".md") and not layout.is_bookkeeping(p)]
    if not 0 < len(paths) < 10 or not os.path.exists(path_of(vault)):
        return
    # The write has succeeded already, and the next read mends whatever is left undone here.
    with suppress(sqlite3.Error, OSError), closing(_connect(path_of(vault), wait=0.05)) as db:
        folders = domains.task_folders(vault.root)
        db.execute("BEGIN IMMEDIATE")
        if _is_current(db, _fingerprint(folders)):
            for path in paths:
                _store(db, vault, path, scan.UNTRUSTED, {f.path: f for f in folders})
        db.execute("COMMIT")
