"""A second copy of each execution note, since Obsidian Sync's merge can drop one from its task.

Only one machine writes each file of copies, so that file is never merged.
"""

import json
import os
import re

from dil.markdown.document import Document
from dil.markdown.text import terminated
from dil.vault import layout
from dil.vault.transaction import Transaction

ORIGIN_KEYS = ("created_at", "created_on", "created_by")
ADDED, UNDONE = "added", "undone"
_NOTE = re.compile(r"^- (.+) Execution detail:.*\n((?:(?![-#]).*\n)*)", re.MULTILINE)
_BLANK = """# Execution Notes

Copies, from which `dil reconcile --settled` restores a note that a sync dropped.

| timestamp | task_id | created_at | created_on | created_by | action | text |
|---|---|---|---|---|---|---|
"""


def words(text: str) -> str:
    return " ".join(text.split())


def notes_in(document: Document) -> list[tuple[str, str]]:
    """The time and the words of each execution note."""
    return [(at, words(text)) for at, text in _NOTE.findall(terminated(document.body))]


def keep(transaction: Transaction, task: Document, action: str, at: str, text: str) -> None:
    vault = transaction.vault
    if os.path.isdir(vault.path(".obsidian")) and (task_id := task.get("task_id")):
        cells = [at, task_id, *map(task.get, ORIGIN_KEYS), action, json.dumps(text)]
        transaction.log(f"{vault.machine}/{layout.KEPT_NOTES}", cells, _BLANK)


def take_back(transaction: Transaction, now: Document, old: Document) -> None:
    """Record the notes that an undo removes, so that they do not count as lost."""
    for at, text in sorted({*notes_in(now)} - {*notes_in(old)}):
        keep(transaction, now, UNDONE, at, text)
