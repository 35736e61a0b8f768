"""Execution notes in a file that no active task folder holds, such as an archived task's."""

import os

from dil.errors import BadInput
from dil.markdown import frontmatter
from dil.tasks import edit
from dil.tasks.model import read_task
from dil.tasks.store import TaskFile
from dil.vault import Vault, access, domains, inputs, layout
from dil.vault.transaction import Transaction, transact


def is_stray(vault: Vault, path: str) -> bool:
    active = [folder.path for folder in domains.task_folders(vault.root) if not folder.archived]
    return os.path.dirname(path) not in active


def note_stray(vault: Vault, path: str, text: str, at: str | None) -> str:
    """Add an execution note, and give the file's new text."""
    if not path.endswith(".md") or layout.is_bookkeeping(path):
        raise BadInput("not-a-task", f"{path} is not a task", "Name a task's Markdown file.", path)
    text, at = inputs.text(vault, text, "the note"), at and inputs.line(vault, at, "the timestamp")

    def plan(transaction: Transaction) -> str:
        access.permit(vault, path, "append")
        document = frontmatter.parse(transaction.read(path) or "")
        file = TaskFile(read_task(path, "", False, document), document)
        return edit.add_note(transaction, file, text, at).document.text

    return transact(vault, "task note", plan)
