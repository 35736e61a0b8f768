"""The engineering notebook: dated, shared findings with their evidence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dil import clock
from dil.errors import BadInput, Conflict
from dil.markdown import frontmatter
from dil.markdown.scalars import quoted
from dil.markdown.slugs import slug
from dil.markdown.text import shorten
from dil.markdown.values import as_key
from dil.memory import notes
from dil.memory.create import Created
from dil.vault import Vault, inputs, layout, projects, scopes
from dil.vault.transaction import Transaction, transact

NAME = "engineering-notebook"
SECTIONS = (
    "Summary", "Context", "Findings", "Evidence", "Interpretation", "Open Questions", "Follow-up"
)  # fmt: skip
CHOICES = {
    "entry_type": ("reference", "chronology", "incident", "pattern", "investigation"),
    "source": ("internal", "user-directive", "external"),
    "status": ("active", "archived", "superseded"),
    "priority": ("notable", "low", "normal", "high"),
}


class Entry(NamedTuple):
    title: str
    project: str
    sections: Mapping[str, str]  # text by heading, of SECTIONS
    appendix: str = ""
    tags: Sequence[str] = ()
    domain: str = "operations"
    owner: str = "shared"
    entry_type: str = "reference"
    source: str = "internal"
    status: str = "active"
    priority: str = "notable"


def add_entry(vault: Vault, entry: Entry) -> Created:
    """A title can have one entry a day."""
    title = inputs.line(vault, entry.title, "the title", required=True)
    text = _text(vault, entry, title)
    folder, name = f"{layout.SHARED}/{NAME}", f"{slug(title)}-{clock.local_today()}.md"
    path = f"{folder}/{name}"

    def plan(transaction: Transaction) -> Created:
        if as_key(name) in map(as_key, transaction.names(folder)):
            message = f"target file already exists: {vault.path(path)}"
            raise Conflict("exists", message, "Amend that entry, or choose another title.", path)
        transaction.write(path, text)
        scopes.index_note(transaction, path, title, "shared")
        scopes.log_note(transaction, path, "create", "create notebook entry")
        return Created(path, title, text, transaction.receipt)

    return transact(vault, "notebook entry", plan)


def _text(vault: Vault, entry: Entry, title: str) -> str:
    for key, allowed in CHOICES.items():
        if getattr(entry, key) not in allowed:
            message = f"--{key.replace('_', '-')} must be one of {', '.join(allowed)}"
            raise BadInput("bad-value", message, f"Leave it out for {allowed[0]}.")
    project, domain, owner = (
        inputs.line(vault, getattr(entry, key), f"the {key}", required=True)
        for key in ("project", "domain", "owner")
    )
    project = projects.canonical(vault, project)
    parts = {name: notes.checked_text(vault, entry.sections.get(name, "")) for name in SECTIONS}
    if appendix := notes.checked_text(vault, entry.appendix):
        parts["Appendix"] = appendix
    header = scopes.note_header(
        layout.SHARED,
        title,
        category="reference",
        priority=entry.priority,
        tags=inputs.tags(vault, [NAME, entry.entry_type, project, *entry.tags]),
        source=entry.source,
        domain=domain,
        project=project,
        status=entry.status,
        owner=owner,
        entry_type=entry.entry_type,
        summary=quoted(shorten(parts["Summary"], inputs.MAX_LINE)),
    )
    body = "".join(f"\n## {heading}\n{text or '-'}\n" for heading, text in parts.items())
    return frontmatter.render(header, f"# {title}\n{body}")
