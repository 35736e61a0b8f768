"""What every operation on a note shares: its folder, its name, its text, and opening it."""

import os

from dil import clock
from dil.errors import BadInput, Conflict
from dil.markdown import frontmatter, sections
from dil.markdown.document import Document
from dil.markdown.slugs import free_name, slug
from dil.markdown.text import with_lf
from dil.markdown.values import as_key
from dil.vault import Vault, domains, inputs, layout
from dil.vault.transaction import Transaction

DEFAULT_TYPE = "observation"
_PLURAL_FOLDERS = (
    "decision",
    "preference",
    "project",
    "commitment",
    "lesson",
    "handoff",
    DEFAULT_TYPE,
)


def folder_of_type(kind: str) -> str:
    kind = kind.lower()
    if kind.removesuffix("s") in _PLURAL_FOLDERS:
        return kind.removesuffix("s") + "s"
    return kind if kind in ("people", "reference", "system") else "general"


def note_folder(vault: Vault, scope: str, category: str) -> str:
    """The folder for a category, spelled as it is on disk if it exists in another case."""
    parts = category.split("/")
    if not all(slug(part, "") and part[0] not in "._" for part in parts):
        remedy = "Use a plain folder name, such as decisions."
        raise BadInput("bad-category", f"{category!r} cannot be a note's category", remedy)
    folder = scope
    for part in map(slug, parts):
        existing = (name for name in vault.names(folder) if as_key(name) == as_key(part))
        folder = f"{folder}/{min(existing, default=part)}"
    if holds_tasks(vault, folder):
        raise BadInput("bad-category", f"{folder} is for tasks", "Choose another category.")
    return folder


def holds_tasks(vault: Vault, folder: str) -> bool:
    roots = [domain.task_dir for domain in domains.load(vault.root).values()]
    roots += ["_shared/tasks/work", "_shared/tasks/personal"]
    return any(f"{folder}/".startswith(f"{root}/") for root in roots)


def free_path(transaction: Transaction, folder: str, stem: str) -> str:
    taken = [*transaction.names(folder), os.path.basename(layout.SCOPE_LOG)]
    return os.path.join(folder, free_name(stem, clock.local_today(), taken))


def checked_text(caller: inputs.Caller, text: str) -> str:
    text = inputs.text(caller, text)
    if line := sections.conflict_marker(text):
        message = f"Line {line} of the text starts a git conflict, which a sync would try to merge"
        raise BadInput("conflict-markers", message, "Put it inside a ``` code fence.")
    return text


def text_start(document: Document) -> int:
    """Where the note's own text starts: after the header and the heading that gives the title."""
    for first in sections.sections(document.text, document.body_start)[:1]:
        is_first = not document.text[document.body_start : first.start].strip()
        title = document.get("title").split()
        # A heading drops a last # that the title keeps.
        as_typed = document.text[first.start : first.body_start].split()[1:]
        is_title = not title or title in (first.title.split(), as_typed)
        if first.level == 1 and is_first and is_title:
            return first.body_start
    return document.body_start


def text_of(document: Document) -> str:
    return with_lf(document.text[text_start(document) :]).strip("\n").rstrip()


def open_note(transaction: Transaction, path: str) -> Document:
    if holds_tasks(transaction.vault, os.path.dirname(path)):
        remedy = "Use `dil task set` or `dil task note`."
        raise BadInput("not-a-note", f"{path} is a task, not a note", remedy, path)
    if layout.is_bookkeeping(path) or path.startswith("_shared/_meta/"):
        message = f"{path} is one of the vault's own files, not a note"
        raise BadInput("not-a-note", message, "Name a note instead.", path)
    text = transaction.read(path)
    if text is None:
        raise Conflict(
            "gone", f"{path} was moved or removed", "Find it with `dil recall --all`.", path
        )
    return frontmatter.parse(text)
