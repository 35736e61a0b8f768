"""Write what an importer found as notes, in one transaction."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from dil.errors import DilError
from dil.importers import origins
from dil.importers.origins import Brought, Earlier, Imported, Origin, Skipped
from dil.markdown import frontmatter
from dil.markdown.scalars import Writable
from dil.markdown.slugs import MAX_SLUG_BYTES, RESERVED_ON_WINDOWS, slug
from dil.markdown.text import shorten
from dil.markdown.values import as_key
from dil.memory.notes import checked_text
from dil.vault import Vault, inputs, layout, scopes
from dil.vault.transaction import Transaction, transact

FOLDER = "imported"


class Found(NamedTuple):
    """A note in its source."""

    source: str
    name: str  # its path below imported/, without .md
    title: str
    body: str
    fields: Mapping[str, Writable]  # these add to or override a note's usual header
    other_lines: str = ""  # of its own header, kept as they are


class _Paths:
    """Hands out free paths, listing each folder once. A legal name stays, so its links do too."""

    def __init__(self, vault: Vault, top: str) -> None:
        self._vault, self._top = vault, top
        self._names: dict[str, dict[str, str]] = {}
        self._tries: Counter[str] = Counter()

    def _in(self, folder: str) -> dict[str, str]:
        if folder not in self._names:
            self._names[folder] = {as_key(name): name for name in self._vault.names(folder)}
        return self._names[folder]

    def take(self, name: str) -> str:
        *parents, stem = map(_legal, f"{FOLDER}/{name}".split("/"))
        folder = self._top
        for parent in parents:
            # Such a folder would take a note's name, or pass for the vault's own archive.
            is_unfit = parent.lower().endswith(".md") or layout.is_shelved(f"{folder}/{parent}/")
            fit = f"{parent}-folder" if is_unfit else parent
            folder += "/" + self._in(folder).setdefault(as_key(fit), fit)
        taken, file, counter = self._in(folder), f"{stem}.md", as_key(f"{folder}/{stem}")
        while as_key(file) in taken or layout.is_bookkeeping(f"{folder}/{file}"):
            self._tries[counter] += 1
            file = f"{stem}-{self._tries[counter] + 1}.md"
        taken[as_key(file)] = file
        return f"{folder}/{file}"


def _legal(name: str) -> str:
    is_plain = re.fullmatch(r"\w[\w ,.()&+'-]*(?<![ .])", name)
    if not is_plain or re.match(RESERVED_ON_WINDOWS, name) or len(name.encode()) > MAX_SLUG_BYTES:
        return slug(name)
    return name


def add_notes(
    vault: Vault,
    operation: str,
    found: list[Found],
    skipped: list[Skipped],
    *,
    own: bool,
    skip_twins: bool = False,
) -> Imported:
    """With `skip_twins`, only the first of several notes with one name and text is written."""
    scope = vault.require_scope() if own else layout.SHARED
    marked = [(note, _origin(vault, note)) for note in found]

    def plan(transaction: Transaction) -> Imported:
        result = Imported([], list(skipped), [], transaction.receipt)
        earlier = origins.earlier(vault, [origin for _, origin in marked])
        paths, first_sources = _Paths(vault, scope), dict[str, str]()
        for note, origin in marked:
            if record := earlier.get(origin):
                result.skipped.append(_known(note.source, record))
            elif skip_twins and (first := first_sources.get(origin.content)):
                result.skipped.append(Skipped(note.source, f"It says the same as {first}."))
            else:
                try:
                    path = _stage(transaction, scope, note, origin, paths)
                except DilError as error:
                    result.skipped.append(origins.refused(note.source, error))
                else:
                    first_sources[origin.content] = note.source
                    result.imported.append(Brought(note.source, path))
        return result

    return transact(vault, operation, plan)


def _known(source: str, record: Earlier) -> Skipped:
    reason = f"Already imported as {record.path}"
    if layout.is_trashed(record.path):
        return Skipped(source, f"{reason}; `dil restore` brings it back.", is_repeat=True)
    if record.is_same:
        return Skipped(source, f"{reason}.", is_repeat=True)
    return Skipped(source, f"{reason}, and changed since; `dil amend` updates the note.")


def _origin(vault: Vault, note: Found) -> Origin:
    content = [os.path.basename(note.name), note.title, note.body.strip(), note.other_lines]
    return origins.origin_of(vault, note.source, [note.source], content)


def _stage(transaction: Transaction, scope: str, note: Found, origin: Origin, paths: _Paths) -> str:
    vault = transaction.vault
    body = checked_text(vault, note.body)
    title = inputs.line(vault, shorten(note.title, inputs.MAX_LINE), "the title", required=True)
    inputs.text(vault, note.other_lines, "its header")
    path = paths.take(note.name)
    header = scopes.note_header(scope, title, category=FOLDER, memoryType="reference")
    header |= {**note.fields, **origins.header(vault, origin)}
    if path != (unchanged := f"{scope}/{FOLDER}/{note.name}.md") and note.source.endswith(".md"):
        header["previous_paths"] = [os.fsencode(unchanged).decode(errors="replace")]
    heading = "" if body.startswith("# ") else f"# {title}\n\n"
    text = frontmatter.render(header, f"{heading}{body}".rstrip() + "\n")
    text = text.replace("\n---\n", f"\n{note.other_lines}---\n", 1)
    frontmatter.require_editable(frontmatter.parse(text), note.source)
    transaction.write(path, text)
    scopes.index_note(transaction, path, title, scope=scope)
    scopes.log_note(transaction, path, "create", f"imported from {header['imported_from']}", scope)
    return path
