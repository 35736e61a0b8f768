"""Import a folder of Markdown files, one note for each."""

import os
import time
from collections.abc import Iterator

from dil.errors import BadInput, DilError, explain
from dil.importers import origins
from dil.importers.notes import Found, add_notes
from dil.importers.origins import Imported, Skipped
from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.scalars import Writable, quoted, render_entry
from dil.markdown.values import as_day, as_tags
from dil.vault import Vault, layout, projects, records

_SUFFIXES = (".md", ".markdown")
# Keys of every note. The source's value stands, unless it would say whose or where the note is.
_TAKEN = ("memoryType", "priority", "source", "domain", "project", "status", "due")
_RENAMED = (
    *("machine", "assistant", "category", "owner"),
    *("previous_paths", "imported_from", "imported_on", "import_keys"),
)


def import_markdown(
    vault: Vault, folder: str | os.PathLike[str], *, project: str | None = None, own: bool = False
) -> Imported:
    """The notes go to `_shared/imported/`, or with `own` to the caller's scope."""
    top = origins.source_folder(folder)
    if vault.holds(top):
        remedy = "Its notes need no import: `dil recall` finds them."
        raise BadInput("inside-vault", f"{top} is in the vault already", remedy, top)
    slug = str(projects.current(vault, project, top).value)
    found: list[Found] = []
    skipped: list[Skipped] = []
    for path in _files(vault, top, skipped):
        name = os.path.splitext(os.path.relpath(path, os.path.dirname(top)))[0]
        try:
            note = _note(path, name, slug)
        except DilError as error:
            skipped.append(origins.refused(path, error))
        else:
            found.append(
                note._replace(fields={**note.fields, "project": slug}) if project else note
            )
    return add_notes(vault, "import markdown", found, skipped, own=own)


def _files(vault: Vault, top: str, skipped: list[Skipped]) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        skipped.append(origins.refused(error.filename, explain(error)))

    for folder, subfolders, names in os.walk(top, onerror=unreadable):
        subfolders.sort()
        for name in sorted([*subfolders, *names]):
            path = os.path.join(folder, name)
            if reason := _reason_to_skip(vault, top, path):
                skipped.append(Skipped(path, reason))
                if name in subfolders:
                    subfolders.remove(name)
            elif not os.path.isdir(path):
                yield path


def _reason_to_skip(vault: Vault, top: str, path: str) -> str | None:
    name = os.path.basename(path)
    if name.startswith(".") or name == "node_modules":
        return "It is hidden, or a tool's own."
    if os.path.islink(path) and os.path.commonpath([top, os.path.realpath(path)]) != top:
        return "It is a link that leads out of the folder."
    if os.path.isdir(path) and os.path.islink(path):
        return "It is a link to a folder that is read anyway."
    if os.path.isdir(path):
        return "It is the vault itself." if vault.holds(path) else None
    if not name.lower().endswith(_SUFFIXES):
        return "It is not Markdown."
    if layout.conflict_original(path):
        return "It is a sync engine's conflict copy. Merge it into its original first."
    return None


def parse(path: str) -> Document:
    """A source file. Prose between two rules at its top is no header."""
    text = origins.read_source(path)
    if not text.strip():
        raise BadInput("empty", f"{path} is empty", "Nothing is lost.", path)
    document = frontmatter.parse(text)
    frontmatter.require_editable(document, path)
    if all(entry.key for entry in frontmatter.entries(text)):
        return document
    return Document(text, False, 0, {}, {}, [])


def day_of(path: str) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(os.path.getmtime(path)))


def _note(path: str, name: str, project: str) -> Found:
    document = parse(path)
    get = document.get
    updated = as_day(get("updated")) or day_of(path)
    date = as_day(get("date")) or as_day(get("created")) or updated
    fields: dict[str, Writable] = {"project": project, "date": date, "updated": updated}
    fields["tags"] = as_tags(document.fields.get("tags"))
    lines = []
    for entry in frontmatter.entries(document.text) if document.has_header else ():
        key, (value, is_yaml, _) = entry.key, frontmatter.read_entry(entry)
        if key in _TAKEN and get(key):
            fields[key] = get(key)
        elif key in ("title", "tags") or (key in ("date", "updated") and as_day(get(key))):
            continue
        elif key in (*_TAKEN, *_RENAMED, "date", "updated"):
            lines.append(render_entry(f"original_{key}", value) if value else "")
        else:
            lines.append(entry.source if is_yaml else render_entry(quoted(key), value))
    title = records.title_of(f"{os.path.splitext(path)[0]}.md", document)
    return Found(path, name, title, document.body, fields, "".join(lines))
