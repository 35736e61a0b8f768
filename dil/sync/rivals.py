"""The versions of one task, with the log as the witness of who changed what, and when."""

from typing import NamedTuple

from dil.markdown import tables
from dil.markdown.document import Document
from dil.sync.task_log import Step, TaskLog, changed_at
from dil.tasks import ledger
from dil.tasks.edit import logged_value

LATEST = "~"  # sorts after every time


class Rivals(NamedTuple):
    id: str
    documents: list[Document]  # newest first
    base: Document | None  # their common ancestor
    remote: Document | None  # the one that the git remote has
    log: TaskLog

    def steps(self, key: str) -> list[Step]:
        return self.log.steps(self.id, key)

    def when_set(self, document: Document, key: str) -> tuple[str, int] | None:
        """The time and number of the step that gave a version its value. None if it was typed."""
        steps, until = self.steps(key), changed_at(document) or LATEST
        value = spelled(document, key)
        for number, step in reversed(list(enumerate(steps))):
            if step.new == value and step.time <= until:
                return max(earlier.time for earlier in steps[: number + 1]), number
        return ("", -1) if any(step.old == value for step in steps) else None


def spelled(document: Document, key: str) -> str:
    """A field as a log row spells it."""
    row = tables.render_row([ledger.describe(key, "", logged_value(document, key))])
    return "".join(tables.split_row(row) or ()).partition("->")[2].strip()
