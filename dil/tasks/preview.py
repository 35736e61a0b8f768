"""The text that a write to a task would leave, for a dry run to show."""

from typing import NamedTuple

from dil.markdown import frontmatter
from dil.tasks import create, edit, lookup
from dil.tasks.model import index_row
from dil.vault import Vault, inputs
from dil.vault.transaction import Transaction

_ADDED_KEYS = ("created_on", "changed_at")


class Preview(NamedTuple):
    path: str
    text: str  # with only the keys that the original's format has
    index_row: str
    counter_change: str | None


def preview_task(vault: Vault, new: create.NewTask, reason: str) -> Preview:
    """Fails as `add_task` would, and writes nothing."""
    staged = create.stage(Transaction(vault), create.checked(vault, new), reason)
    shown = frontmatter.edit(staged.document, dict.fromkeys(_ADDED_KEYS), staged.path)
    return Preview(staged.path, shown.text, index_row(staged.path, shown), staged.counter_change)


def preview_note(vault: Vault, ref: str, text: str, at: str | None) -> str:
    at = at and inputs.line(vault, at, "the timestamp")
    return edit.with_note(
        lookup.open_active(vault, ref), inputs.text(vault, text, "the note"), at
    ).text
