"""From what a person calls a record (a path, an id, a title, a link) to its file."""

import os
import re
from collections.abc import Iterator

from dil.errors import BadInput, did_you_mean
from dil.markdown.links import link_key, wikilinks
from dil.markdown.values import as_list
from dil.vault import Vault, cache, layout
from dil.vault.cache import Database
from dil.vault.records import Record

# How firmly a name points at its record. The firmest match wins.
_PATH, _FORMER_PATH, _NAME, _FORMER_NAME, _TITLE = range(5)


def _names(record: Record) -> Iterator[tuple[str, int]]:
    fields = record.document.fields
    yield record.title, _TITLE
    if record.domain is not None:
        yield record.document.get("task_id"), _NAME
        yield from ((name, _FORMER_NAME) for name in as_list(fields.get("previous_ids")))
    former = as_list(fields.get("previous_paths"))
    if layout.is_trashed(record.path):
        former.append(record.path.removeprefix(f"{layout.TRASH}/"))
    for path, rank in [(record.path, _PATH), *((path, _FORMER_PATH) for path in former)]:
        yield path, rank
        # Obsidian lets a link give any tail of the path.
        while "/" in path:
            path = path.partition("/")[2]
            # A profile is often named like a note that it replaced, and links mean that note.
            yield path, _FORMER_NAME if layout.is_profile(record.path) else rank + _NAME


def _add_names(db: Database, record_id: int, record: Record) -> None:
    if not layout.conflict_original(record.path):
        rows = [(link_key(name), rank, record_id) for name, rank in _names(record) if name]
        db.executemany("INSERT INTO names VALUES (?, ?, ?)", rows)


def _add_links(db: Database, record_id: int, record: Record) -> None:
    text = record.document.text
    rows, line, counted = [], 1, 0
    for link in wikilinks(text):
        line, counted = line + text.count("\n", counted, link.start), link.start
        rows.append((link_key(link.target), link.target, line, record_id))
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", rows)


def _lookup_tables(table: str, columns: str) -> list[str]:
    return [
        f"CREATE TABLE {table} (name TEXT, {columns}, id INTEGER)",
        f"CREATE INDEX {table}_by_name ON {table} (name)",
        f"CREATE INDEX {table}_by_id ON {table} (id)",
    ]


NAMES = cache.View(
    "names",
    _lookup_tables("names", "rank INTEGER"),
    _add_names,
    "DELETE FROM names WHERE id = old.id",
)
LINKS = cache.View(
    "links",
    _lookup_tables("links", "written TEXT, line INTEGER"),
    _add_links,
    "DELETE FROM links WHERE id = old.id",
)


def targets(db: Database, name: str, *, trashed: bool = False, typed: bool = False) -> list[str]:
    """The records that a name or link can mean, in or out of the trash. Needs the view NAMES.

    For a `typed` name a file's name is no firmer than a title, since either may be meant.
    """
    sql = "SELECT rank, path FROM names JOIN records USING (id) WHERE name = ?"
    found = [
        (min(rank, _NAME) if typed and rank == _TITLE else rank, path)
        for rank, path in db.execute(sql, (link_key(name),))
        if layout.is_trashed(path) == trashed
    ]
    firmest = min(found, default=(0, ""))[0]
    return sorted({path for rank, path in found if rank == firmest})


def backlinks(db: Database, path: str) -> list[str]:
    """The records that link to this one. Needs the views NAMES and LINKS."""
    sql = """SELECT DISTINCT names.name, source.path FROM records JOIN names USING (id)
        JOIN links ON links.name = names.name JOIN records AS source ON source.id = links.id
        WHERE records.path = ? AND source.copy_of IS NULL"""
    return sorted(
        {
            source
            for name, source in db.execute(sql, (path,)).fetchall()
            if source != path and not layout.is_trashed(source) and path in targets(db, name)
        }
    )


def resolve(vault: Vault, ref: str, *, trashed: bool = False) -> str:
    """The vault path of a record. A path that exists is taken without scanning the vault."""
    ref = os.fsencode(ref).decode(errors="replace").strip().removeprefix("[[").removesuffix("]]")
    if not ref:
        raise BadInput("empty", "No record is named", "Give a path, a task id or a title.")
    if ref.endswith(".md") or "/" in ref:
        try:
            path = vault.relative(ref).removesuffix(".md") + ".md"
        except BadInput:
            # A title such as "/etc/hosts is generated" only looks like a path.
            if ref.endswith(".md") or not (found := _named(vault, ref, trashed)):
                raise
            return _only(ref, found)
        if trashed and not layout.is_trashed(path):
            path = f"{layout.TRASH}/{path}"
        is_hidden = any(part.startswith(".") for part in path.split("/")[:-1])
        if os.path.lexists(vault.path(path)) and (os.path.isabs(path) or not is_hidden):
            vault.real(path)
            return path
        ref = ref.removeprefix(os.path.join(vault.root, ""))
    if found := _named(vault, ref, trashed):
        return _only(ref, found)
    raise _not_found(vault, ref, trashed)


def resolve_anywhere(vault: Vault, ref: str) -> str:
    """Like `resolve`, but looks in the trash for what is nowhere else."""
    try:
        return resolve(vault, ref)
    except BadInput as error:
        if not error.details.get("is_elsewhere"):
            raise
        return resolve(vault, ref, trashed=True)


def _named(vault: Vault, ref: str, trashed: bool) -> list[str]:
    return cache.read(vault, lambda db: targets(db, ref, trashed=trashed, typed=True), NAMES)


def _only(ref: str, found: list[str]) -> str:
    if len(found) > 1:
        more = f" and {len(found) - 10} more" if len(found) > 10 else ""
        remedy = f"Give one of these paths: {', '.join(found[:10])}{more}."
        raise BadInput("ambiguous", f"{len(found)} records are called {ref!r}", remedy)
    return found[0]


def _not_found(vault: Vault, ref: str, trashed: bool) -> BadInput:
    message = f"Nothing {'in the trash ' if trashed else ''}has the path, id or title {ref!r}"

    def explained(db: Database) -> BadInput:
        if elsewhere := targets(db, ref, trashed=not trashed, typed=True):
            where = "is not in the trash" if trashed else "is in the trash; `dil restore` it first"
            return BadInput("not-found", message, f"{elsewhere[0]} {where}.", is_elsewhere=True)
        if re.fullmatch(layout.TASK_ID, ref.upper()):
            sql = "SELECT path FROM records WHERE domain NOT NULL ORDER BY path DESC LIMIT 5000"
            names = [os.path.basename(path).removesuffix(".md") for (path,) in db.execute(sql)]
        else:
            sql = "SELECT title FROM records WHERE title LIKE ? ORDER BY title LIMIT 2000"
            names = [title for (title,) in db.execute(sql, (f"{ref[:1]}%",))]
        guess = did_you_mean(ref[:200], names)
        remedy = f"{guess}Search for it with `dil recall --all`."
        return BadInput("not-found", message, remedy, guess=guess)

    return cache.read(vault, explained, NAMES)
