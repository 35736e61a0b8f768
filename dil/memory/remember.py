"""Write a new note."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from dil import clock
from dil.errors import BadInput
from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.links import link_to
from dil.markdown.scalars import Writable
from dil.markdown.slugs import names_of_slug, slug
from dil.markdown.values import as_key, as_tags
from dil.memory import notes
from dil.results import Receipt
from dil.vault import Vault, access, inputs, layout, projects, scopes
from dil.vault.transaction import Transaction, transact


class Draft(NamedTuple):
    """A note that is yet to be written."""

    title: str
    text: str = ""
    type: str = notes.DEFAULT_TYPE
    tags: Sequence[str] = ()
    pin: bool = False
    shared: bool = False
    category: str | None = None
    project: str | None = None


class Remembered(NamedTuple):
    path: str
    outcome: Literal["created", "updated", "unchanged"]
    same_title: str | None  # an earlier note with this title and other text
    receipt: Receipt


def remember(vault: Vault, draft: Draft) -> Remembered:
    """Write a note, unless one with this title and text exists; that one gains the tags and pin."""
    draft = checked(vault, draft)
    scope = scope_for(vault, draft)

    def plan(transaction: Transaction) -> Remembered:
        namesakes = _namesakes(transaction, draft, scope)
        for path, document in namesakes:
            if notes.text_of(document) == draft.text:
                return _refresh(transaction, path, document, draft)
        first = namesakes[0][0] if namesakes else None
        path = add_note(
            transaction, draft, "remember", {"related": link_to(first)} if first else {}
        )
        return Remembered(path, "created", first, transaction.receipt)

    return transact(vault, "remember", plan)


def scope_for(vault: Vault, draft: Draft) -> str:
    return layout.SHARED if draft.shared else vault.require_scope()


def checked(vault: Vault, draft: Draft) -> Draft:
    """The draft with every value checked, and its project and category decided."""
    kind = inputs.line(vault, draft.type, "the type", required=True)
    project = inputs.line(vault, draft.project or "", "the project")
    return draft._replace(
        title=inputs.line(vault, draft.title, "the title", required=True),
        text=notes.checked_text(vault, draft.text),
        type=kind,
        tags=inputs.tags(vault, list(draft.tags)),
        category=inputs.line(vault, draft.category or "", "the category") or None,
        project=projects.current(vault, project).value,
    )


def _folder(vault: Vault, draft: Draft, scope: str) -> str:
    return notes.note_folder(vault, scope, draft.category or notes.folder_of_type(draft.type))


def add_note(
    transaction: Transaction, draft: Draft, reason: str, fields: Mapping[str, Writable]
) -> str:
    """Stage a checked draft with its index and log rows. `fields` add to or override its header."""
    scope = scope_for(transaction.vault, draft)
    folder = _folder(transaction.vault, draft, scope)
    path = notes.free_path(transaction, folder, slug(draft.title))
    header = scopes.note_header(
        scope,
        draft.title,
        category=folder.removeprefix(f"{scope}/"),
        memoryType=draft.type,
        tags=list(dict.fromkeys([draft.type, *draft.tags])),
        project=draft.project or projects.GENERAL,
    )
    if draft.pin:
        header["pinned"] = True
    body = f"# {draft.title}\n\n{draft.text}\n" if draft.text else f"# {draft.title}\n"
    text = frontmatter.render({**header, **fields}, body)
    frontmatter.require_editable(frontmatter.parse(text), path)
    transaction.write(path, text)
    scopes.index_note(transaction, path, draft.title)
    scopes.log_note(transaction, path, "create", reason)
    return path


def _namesakes(transaction: Transaction, draft: Draft, scope: str) -> list[tuple[str, Document]]:
    """Notes of this title. `_shared` is searched too, since an earlier one may be promoted."""
    found = []
    for place in dict.fromkeys([scope, layout.SHARED]):
        folder = _folder(transaction.vault, draft, place)
        for name in names_of_slug(slug(draft.title), transaction.names(folder)):
            try:
                document = frontmatter.parse(transaction.vault.read(f"{folder}/{name}") or "")
            except (BadInput, OSError):
                continue
            is_live = document.get("status") != "retired"
            if is_live and as_key(document.get("title")) == as_key(draft.title):
                found.append((f"{folder}/{name}", document))
    return found


def _refresh(transaction: Transaction, path: str, document: Document, draft: Draft) -> Remembered:
    tags = as_tags(document.fields.get("tags"))
    changes: dict[str, Writable | None] = {}
    if not set(draft.tags) <= set(tags):
        changes["tags"] = list(dict.fromkeys([*tags, *draft.tags]))
    if draft.pin and document.get("pinned").lower() != "true":
        changes["pinned"] = True
    if not changes:
        transaction.confirm(path)
        return Remembered(path, "unchanged", None, transaction.receipt)
    reason = f"set {' and '.join(changes)}{access.permit(transaction.vault, path, 'append')}"
    changes["updated"] = clock.local_today()
    transaction.write(
        path, frontmatter.edit(notes.open_note(transaction, path), changes, path).text
    )
    scopes.log_note(transaction, path, "update", reason)
    return Remembered(path, "updated", None, transaction.receipt)
