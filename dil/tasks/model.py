"""A task, as read from its file's header."""

import os
from typing import NamedTuple

from dil.markdown import tables
from dil.markdown.document import Document
from dil.markdown.values import as_day, as_list, as_word
from dil.tasks.lifecycle import TERMINAL
from dil.vault import records

PRIORITY_RANK = {"critical": 0, "high": 1, "medium": 2, "normal": 3, "low": 4}


class Task(NamedTuple):
    """A task's header, with each value in its clean form."""

    id: str
    title: str
    status: str
    owner: str
    priority: str
    blocked_by: list[str]
    path: str
    domain: str  # of the folder that it is in
    project: str
    due: str  # an ISO day where the header's value means one, else free text
    parent: str
    effort: str
    date: str
    updated: str
    created_at: str
    claimed_by: str
    claimed_until: str
    archived: bool

    @property
    def has_ended(self) -> bool:
        return self.status in TERMINAL


def read_task(path: str, domain: str, archived: bool, document: Document) -> Task:
    get = document.get
    return Task(
        id=get("task_id") or os.path.basename(path).removesuffix(".md"),
        title=records.title_of(path, document),
        status=as_word(get("status")),
        owner=get("owner"),
        priority=as_word(get("priority")),
        blocked_by=[as_id(name) for name in as_list(document.fields.get("blocked_by"))],
        path=path,
        domain=domain,
        project=get("project"),
        due=as_day(get("due")) or get("due"),
        parent=as_id(get("parent_task_id")),
        effort=as_word(get("effort_type")),
        date=as_day(get("date")) or get("date"),
        updated=as_day(get("updated")) or get("updated"),
        created_at=get("created_at"),
        claimed_by=get("claimed_by"),
        claimed_until=get("claimed_until"),
        archived=archived,
    )


def as_id(reference: str) -> str:
    """`DIL-7`, from that or from the link `[[DIL-7]]`."""
    return reference.strip("[] ")


def index_row(path: str, document: Document) -> str:
    """The task's line in the task index."""
    get = document.get
    words = [as_word(get("status")), as_word(get("priority"))]
    rest = [get("owner"), get("due"), get("project"), path, get("updated")]
    return tables.render_row([get("task_id"), get("domain"), *words, *rest])


def agents_of(document: Document) -> list[dict[str, object]]:
    listed = document.fields.get("agents")
    return [dict(a) for a in listed if isinstance(a, dict)] if isinstance(listed, list) else []
