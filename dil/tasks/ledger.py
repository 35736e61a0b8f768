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


def created_numbers(log_text: str, prefix: str, lowest: int = 0) -> set[int]:
    """The numbers that the log shows were given out. Those below `lowest` may be left out."""
    name = re.escape(prefix)
    row = rf"{name}-(?<![A-Z]{name}-){_number_from(lowest)} *+\| *+create *+\|"
    return set(map(int, re.findall(row, log_text)))


def indexed_numbers(index_text: str, prefix: str, lowest: int) -> set[int]:
    """The numbers that the index has rows for. Those below `lowest` may be left out."""
    row = rf"\n\| *+{re.escape(prefix)}-{_number_from(lowest)} *+\|"
    return set(map(int, re.findall(row, index_text)))


def _number_from(lowest: int) -> str:
    """A pattern for a number with more digits, the same ones, or a higher one at some place."""
    digits = str(lowest)
    higher = (
        f"{digits[:at]}(?![0-{digit}])[0-9]{{{len(digits) - at}}}"
        for at, digit in enumerate(digits)
    )
    return f"(?=[0-9]{{{len(digits) + 1}}}|{digits}|{'|'.join(higher)})([0-9]{{1,18}}+)"
