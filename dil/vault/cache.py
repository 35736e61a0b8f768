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
from functools import cache
from itertools import islice
from typing import NamedTuple, TypeVar

from dil.vault import Vault, cache_tables, domains, files, layout, locate, scan
from dil.vault.cache_tables import LISTED, Among, Database, keep_memo, memo, problems, record
from dil.vault.records import Record

__all__ = [
    "LISTED",
    "Database",
    "View",
    "discard",
    "forget_scan",
    "keep_memo",
    "memo",
    "note_written",
    "one_scan",
    "path_of",
    "problems",
    "read",
    "record",
]

T = TypeVar("T")
_BUSY_SECONDS = 10
_BATCH = 100  # files whose text is in memory together


class View(NamedTuple):
    """Tables derived from records. `add` must depend on nothing but the record that it is given."""

    name: str
    create: Sequence[str]
    add: Callable[[Database, int, Record], None]
    drop: str  # statements that remove what `add` stored for the record `old.id`
    among: Among = "all"


class _Scan:
    """What reads can share: a look at the files, and a connection."""

    def __init__(self, among: Among) -> None:
        self.among = among
        self.db: Database | None = None
        self.forget()

    def forget(self) -> None:
        self.stamps = scan.Stamps()
        self.is_stored = False

    def close(self) -> None:
        if self.db:
            self.db.close()
        self.db, self.is_stored = None, False


@contextmanager
def one_scan(vault: Vault) -> Iterator[Vault]:
    """The vault, with reads that share a single look at the files until something is written."""
    from copy import copy

    vault = copy(vault)
    with closing(_Scan("all")) as vault.scan:
        yield vault


def forget_scan(vault: Vault) -> None:
    """Within `one_scan`, have the next read look at the files again."""
    if vault.scan:
        vault.scan.forget()


def read(vault: Vault, query: Callable[[Database], T], *views: View, among: Among = "all") -> T:
    """Bring the records `among` and the views up to date, and run `query` on one snapshot."""
    if os.path.exists(vault.state_path(layout.JOURNAL)):
        from dil.vault.journal import recover_if_free

        recover_if_free(vault)
    if vault.scan:
        return _read(vault, vault.scan, query, views)
    with closing(_Scan(among)) as own:
        return _read(vault, own, query, views)


def _read(vault: Vault, shared: _Scan, query: Callable[[Database], T], views: Sequence[View]) -> T:
    folders = domains.task_folders(vault.root)
    if not shared.stamps.by_folder:
        tasks, notes = shared.among != "notes", shared.among != "tasks"
        shared.stamps = scan.scan(vault, folders, tasks=tasks, notes=notes)

    def answer(db: Database) -> T:
        try:
            _refresh(db, vault, folders, shared, views)
        except BaseException:
            shared.close()
            raise
        try:
            return query(db)
        finally:
            db.commit()

    for _ in range(2):
        try:
            shared.db = shared.db or _connect(_prepared_path(vault))
            return answer(shared.db)
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            shared.close()
            if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
                break
            discard(vault)
        except OSError:
            shared.close()
            break
    shared.db = _connect(":memory:")
    return answer(shared.db)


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
    db.execute("PRAGMA page_size = 16384")
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA cache_size = -4000")
    return db


@cache
def _code_in(folder: str) -> int:
    """Tells versions of our code apart. By sizes, so that two installs of one share a cache."""
    sizes = sorted(
        (entry.name, entry.stat().st_size) for entry in os.scandir(folder) if entry.is_file()
    )
    return zlib.crc32(ascii(sizes).encode())


def _fingerprint(folders: list[domains.TaskFolder]) -> int:
    """Changes with whatever decides the records besides the files: code and task folders."""
    code = map(
        _code_in,
        (locate.shipped("schema"), f"{locate.PACKAGE}/markdown", f"{locate.PACKAGE}/vault"),
    )
    active = [folder for folder in folders if not folder.archived]
    return zlib.crc32(ascii((*code, active, sys.version_info[:2])).encode()) >> 1 or 1


def _code_of(view: View) -> int:
    return _code_in(os.path.dirname(view.add.__code__.co_filename))


def _is_current(db: Database, fingerprint: int, views: Sequence[View] = ()) -> bool:
    if db.execute("PRAGMA user_version").fetchone()[0] != fingerprint:
        return False
    stored = dict(db.execute("SELECT name, code FROM views"))
    return all(stored.get(view.name) in (None, _code_of(view)) for view in views)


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
    if _is_current(db, fingerprint, views):
        stale = [] if is_stored else cache_tables.stale(db, stamps, among)
        if all(cache_tables.is_same(db, vault, path, stamps) for path in stale) and not any(
            _is_behind(db, view) for view in views
        ):
            return
        version = db.execute("PRAGMA data_version").fetchone()
    else:
        stale, version = [], None
    db.execute("COMMIT")
    db.execute("BEGIN IMMEDIATE")
    if not _is_current(db, fingerprint, views):
        cache_tables.start_over(db, fingerprint)
    if db.execute("PRAGMA data_version").fetchone() != version:
        stale = cache_tables.stale(db, stamps, among)
    _update(db, vault, folders, {path: stamps.get(path) for path in stale}, views)


def _update(
    db: Database,
    vault: Vault,
    folders: list[domains.TaskFolder],
    stamps: dict[str, int | None],
    views: Sequence[View] = (),
) -> None:
    """Store these files, of which those without a stamp are gone."""
    for view in views:
        _catch_up(db, vault, view)
    by_path = {folder.path: folder for folder in folders}
    vault = vault.with_steady_folders() if len(stamps) > _BATCH else vault
    paths = _with_progress(vault, [*stamps], "Reading")
    while batch := {path: stamps[path] for path in islice(paths, _BATCH)}:
        for record_id, new in cache_tables.store(db, vault, batch, by_path):
            for view in views:
                if view.among in ("all", "notes" if new.domain is None else "tasks"):
                    view.add(db, record_id, new)
    sql = "REPLACE INTO views SELECT ?, ?, IFNULL(MAX(id), 0) FROM records"
    db.executemany(sql, [(view.name, _code_of(view)) for view in views])


def _is_behind(db: Database, view: View) -> bool:
    sql = f"""SELECT 1 FROM views WHERE name = ? AND NOT EXISTS (
        SELECT 1 FROM records WHERE id > last_id AND {cache_tables.CONDITIONS[view.among]})"""
    return db.execute(sql, (view.name,)).fetchone() is None


def _catch_up(db: Database, vault: Vault, view: View) -> None:
    last = db.execute("SELECT last_id FROM views WHERE name = ?", (view.name,)).fetchone()
    if last is None:
        for statement in view.create:
            db.execute(statement)
        db.execute(
            f"CREATE TRIGGER drop_{view.name} AFTER DELETE ON records BEGIN {view.drop}; END"
        )
    sql = f"SELECT id FROM records WHERE id > ? AND {cache_tables.CONDITIONS[view.among]}"
    for (record_id,) in _with_progress(vault, db.execute(sql, last or (0,)).fetchall(), "Indexing"):
        view.add(db, record_id, record(db, record_id))


def _with_progress(vault: Vault, items: Sequence[T], verb: str) -> Iterator[T]:
    next_report = time.monotonic() + 1
    for done, item in enumerate(items):
        if time.monotonic() > next_report:
            vault.report(f"{verb} the vault: {done:,} of {len(items):,} files")
            next_report = time.monotonic() + 2
        yield item


def note_written(vault: Vault, paths: list[str], views: Sequence[View]) -> None:
    """Leave a write's records in the cache, so that the next read need not parse or store them."""
    forget_scan(vault)
    paths = [p for p in paths if p.endswith(".md") and not layout.is_bookkeeping(p)]
    if not 0 < len(paths) < 10 or not os.path.exists(path_of(vault)):
        return
    # The write has succeeded already, and the next read mends whatever is left undone here.
    with suppress(sqlite3.Error, OSError), closing(_connect(path_of(vault), wait=0.05)) as db:
        folders = domains.task_folders(vault.root)
        db.execute("BEGIN IMMEDIATE")
        if _is_current(db, _fingerprint(folders), views):
            # Catching up can take long, so that is left to a read.
            ready = [view for view in views if not _is_behind(db, view)]
            _update(db, vault, folders, dict.fromkeys(paths, scan.UNTRUSTED), ready)
        db.execute("COMMIT")
