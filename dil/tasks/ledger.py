"""The task index and the task change log."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from dil.markdown import tables
from dil.markdown.document import Document
from dil.tasks.model import index_row
from dil.tasks.table import TASKS
from dil.vault import layout, locate

if TYPE_CHECKING:
    from dil.vault.transaction import Transaction


class Transition(NamedTuple):
    offset: int  # of its row in the log
    task_id: str
    old: str
    new: str


def put_in_index(transaction: "Transaction", path: str, document: Document) -> None:
    row = index_row(path, document)
    blank = locate.template(layout.TASK_INDEX)
    transaction.put_row(layout.TASK_INDEX, document.get("task_id"), row, blank)
    transaction.views = [TASKS]


def log(transaction: "Transaction", at: str, reason: str, *rows: tuple[str, str, str]) -> None:
    """Append rows of task id, action and field changes."""
    vault, blank = transaction.vault, locate.template(layout.TASK_LOG)
    for row in rows:
        transaction.log(layout.TASK_LOG, [at, vault.actor, vault.model, *row, reason], blank)


def describe(key: str, old: str, new: str) -> str:
    # An arrow inside a title must not read as a change of status.
    return f"{key}: {old.replace('->', '→')}->{new.replace('->', '→')}"


def transitions(log_text: str) -> Iterator[Transition]:
    for offset, cells in tables.rows_with(log_text, "status:"):
        if len(cells) > 5 and (found := re.search(r"\bstatus: *(\w+) *-> *(\w+)", cells[5])):
            yield Transition(offset, cells[3], found[1], found[2])


def created_digits(log_text: str, prefix: str) -> list[str]:
    """The numbers that the log shows were given out, as they are spelled there."""
    name = re.escape(prefix)
    return re.findall(rf"{name}-(?<![A-Z]{name}-)([0-9]{{1,18}}+) *+\| *+create *+\|", log_text)


def created_numbers(log_text: str, prefix: str) -> set[int]:
    return set(map(int, created_digits(log_text, prefix)))
