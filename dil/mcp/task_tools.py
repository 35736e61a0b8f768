"""The tools for tasks."""

from typing import Literal, NamedTuple

from dil.errors import BadInput
from dil.markdown.text import shorten
from dil.markdown.values import as_word
from dil.mcp import replies
from dil.mcp.memory_tools import Saved
from dil.mcp.replies import Json
from dil.mcp.tool import Count, tool
from dil.results import Finding, Receipt
from dil.tasks import change, claims, create, handoffs, listing, queue
from dil.tasks import validate as validating
from dil.tasks.model import Task
from dil.vault import Vault

_ROW_KEYS = ("id", "title", "status", "owner", "priority", "due", "blocked_by", "claimed_by")
_TITLE_WIDTH = 120


class Tasks(NamedTuple):
    tasks: list[Json]
    total: int
    next: int | None
    warnings: list[str]


class TaskWritten(NamedTuple):
    id: str
    receipt: Receipt


class Taken(NamedTuple):
    id: str
    about: Json
    receipt: Receipt


class Verdict(NamedTuple):
    ok: bool
    findings: list[Finding]
    total: int
    next: int | None


def _row(task: Task) -> Json:
    short = task._replace(title=shorten(task.title, _TITLE_WIDTH))
    return {key: value for key in _ROW_KEYS if (value := getattr(short, key))}


def _given(**values: str | None) -> dict[str, str]:
    return {key: value for key, value in values.items() if value is not None}


@tool("reads")
def task_list(
    vault: Vault,
    status: str = "",
    owner: str = "",
    project: str = "",
    offset: Count = 0,
) -> Tasks:
    """List open tasks, most pressing first. status "ready" gives those you are free to start."""
    filters = listing.TaskFilters(owner=owner, project=project)
    if status == "ready":
        listed = queue.ready(vault, filters, offset=offset)
    else:
        filters = filters._replace(statuses=[status] if status else [])
        listed = listing.list_tasks(vault, filters, offset=offset)
    warnings = replies.warnings(listed.problems)
    return replies.page(
        lambda rows, following: Tasks(rows, listed.total, following, warnings),
        *(list(map(_row, listed.tasks)), offset, listed.total),
    )


@tool("adds")
def task_add(
    vault: Vault,
    title: str,
    summary: str = "",
    priority: str = "normal",
    due: str = "",
    blocked_by: list[str] | None = None,
    domain: str = "",
    task_id: str = "",
    project: str | None = None,
) -> TaskWritten:
    """Add a task. priority: low, normal, high, critical. due: YYYY-MM-DD. Give task_id only in a
    domain with ticket ids, such as work."""
    new = create.NewTask(title, domain, task_id, project, summary)._replace(
        priority=priority, due=due, blocked_by=blocked_by or ()
    )
    added = create.add_task(vault, new, "MCP task_add")
    return TaskWritten(added.id, added.receipt)


@tool("changes", approval=True)
def task_update(
    vault: Vault,
    id: str,
    status: str | None = None,
    note: str = "",
    owner: str | None = None,
    priority: str | None = None,
    due: str | None = None,
    blocked_by: list[str] | None = None,
) -> TaskWritten:
    """Set a task's fields or add an execution note. status: done, blocked, in_progress,
    cancelled… Renews your claim."""
    values = _given(status=status, owner=owner, priority=priority, due=due)
    reason = "MCP task_update"
    result: change.Changed | change.Noted
    if note and not values and blocked_by is None:
        result = change.note_task(vault, id, note)
    elif len(values) == 1 and as_word(status or "") == "done" and blocked_by is None:
        result = change.finish_task(vault, id, note, reason)
    else:
        result = change.set_task(vault, id, values, blocked_by=blocked_by, note=note, reason=reason)
    return TaskWritten(result.id, result.receipt)


@tool("changes")
def task_claim(
    vault: Vault, id: str = "", action: Literal["claim", "pickup", "release"] = "claim"
) -> Taken:
    """Claim a task before you work on it; no id takes the first ready one. pickup takes a handoff;
    release gives a task back."""
    reason = f"MCP task {action}"
    if action == "claim":
        claimed = claims.claim(vault, id or None, reason=reason)
        about = {key: getattr(claimed, key) for key in ("title", "claimed_until", "taken_from")}
        return Taken(claimed.id, about, claimed.receipt)
    if not id:
        raise BadInput("usage", f"{action} needs a task's id", "Give id.")
    if action == "release":
        released = claims.release(vault, id, reason=reason)
        return Taken(released.id, {"owner": released.owner}, released.receipt)
    picked = handoffs.pickup(vault, id, claim=True, reason=reason)
    told = ("path", "from_scope", "pending_steps", "referenced_files", "context")
    about = {key: getattr(picked.handoff, key) for key in told}
    return Taken(picked.id, about | {"claimed_until": picked.claimed_until}, picked.receipt)


@tool("changes")
def task_handoff(
    vault: Vault, id: str, to: str, note: str = "", steps: list[str] | None = None, expiry: str = ""
) -> Saved:
    """Hand a task to machine/assistant, with the steps left. Ends your claim. expiry: e.g. 2d."""
    given = handoffs.Handoff(note=note, pending_steps=steps or (), expiry=expiry).addressed_to(to)
    handed = handoffs.handoff(vault, id, given, "MCP task_handoff")
    return Saved(handed.path, handed.receipt, handed.warnings)


@tool("reads")
def validate(vault: Vault, offset: Count = 0) -> Verdict:
    """Check the tasks. It must pass before you say done."""
    checked = validating.validate(vault)
    findings = sorted(checked.findings, key=lambda finding: finding.severity)
    return replies.page(
        lambda shown, following: Verdict(checked.ok, shown, len(findings), following),
        *(findings[offset:][: listing.DEFAULT_LIMIT], offset, len(findings)),
    )


TOOLS = [task_list, task_add, task_update, task_claim, task_handoff, validate]
