"""Where an imported record came from, which is also how a second run knows it."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from dil.errors import BadInput, DilError, explain
from dil.markdown.document import UNSAFE_TO_EDIT
from dil.markdown.scalars import Writable
from dil.markdown.values import as_list
from dil.results import Receipt
from dil.vault import Vault, cache, files
from dil.vault.records import Record


class Origin(NamedTuple):
    """Two keys, so that a source is known again after it was either edited or moved."""

    source: str  # an absolute path, then #heading for a section
    place: str
    content: str


class Brought(NamedTuple):
    source: str
    path: str
    id: str | None = None  # of a task


class Skipped(NamedTuple):
    source: str
    reason: str
    is_repeat: bool = False  # an earlier import has it, and nothing is left to do


class Imported(NamedTuple):
    imported: list[Brought]
    skipped: list[Skipped]
    adjusted: list[Skipped]  # imported, but for the part that the reason names
    receipt: Receipt


def origin_of(vault: Vault, source: str, place: Iterable[str], content: Iterable[str]) -> Origin:
    keys = ("\0".join(parts) for parts in ([vault.machine, *place], content))
    return Origin(source, *(str(files.digest(os.fsencode(key)))[:16] for key in keys))


def header(vault: Vault, origin: Origin) -> dict[str, Writable]:
    return {
        "imported_from": os.fsencode(origin.source).decode(errors="replace"),
        "imported_on": vault.machine,
        "import_keys": [origin.place, origin.content],
    }


class Earlier(NamedTuple):
    """The record that an earlier import made."""

    path: str
    id: str
    is_same: bool  # whether its source says what it said then


def _add(db: cache.Database, record_id: int, record: Record) -> None:
    for key in as_list(record.document.fields.get("import_keys")):
        row = (record_id, key, record.document.get("task_id"))
        db.execute("INSERT INTO import_keys VALUES (?, ?, ?)", row)


_KEYS = cache.View(
    "import_keys",
    [
        "CREATE TABLE import_keys (id INTEGER, key TEXT, task_id TEXT)",
        "CREATE INDEX import_keys_by_id ON import_keys (id)",
    ],
    _add,
    "DELETE FROM import_keys WHERE id = old.id",
)


def earlier(vault: Vault, origins: list[Origin]) -> dict[Origin, Earlier]:
    """Trashed and archived records count, so that an import never brings one back."""
    sql = """SELECT key, path, task_id FROM import_keys JOIN records USING (id)
        WHERE copy_of IS NULL"""
    rows = cache.read(vault, lambda db: db.execute(sql).fetchall(), _KEYS)
    by_key = {key: (path, task_id) for key, path, task_id in rows}
    held = {(key, (path, task_id)) for key, path, task_id in rows}
    found = {}
    for origin in origins:
        # Of several records with one content, a source's own is the one from its place.
        own = by_key.get(origin.place)
        if same := own if (origin.content, own) in held else by_key.get(origin.content):
            found[origin] = Earlier(*same, True)
    # A second section under a heading that has its record already is new, not an edit.
    unchanged = {record.path for record in found.values()}
    for origin in origins:
        record = by_key.get(origin.place)
        if record and record[0] not in unchanged:
            found.setdefault(origin, Earlier(*record, False))
    return found


def source_folder(given: str | os.PathLike[str]) -> str:
    folder = os.path.realpath(os.path.expanduser(given))
    if not os.fspath(given) or not os.path.isdir(folder):
        message = f"There is no folder {os.fspath(given)!r}"
        raise BadInput("no-folder", message, "Name the folder that holds the files.", folder)
    return folder


def read_source(path: str) -> str:
    """A source file's text, without a BOM and with LF line ends."""
    try:
        text = files.read_text(path)
    except OSError as error:
        raise explain(error) from None
    if text is None:
        raise BadInput("no-file", f"{path} is a link to nothing", "Mend or remove it.", path)
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def refused(source: str, error: DilError) -> Skipped:
    cause = re.sub(
        rf"{re.escape(source)}:(?=\d)", "Line ", error.message.replace(f": {source}", "")
    )
    # The usual remedy for these is `dil reconcile`, which does not reach outside the vault.
    remedy = "Mend it, and import again." if error.code in UNSAFE_TO_EDIT else error.remedy
    return Skipped(source, f"{cause.replace(source, 'It')}. {remedy}")
