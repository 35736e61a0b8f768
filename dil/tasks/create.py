"""Add a task."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dil import clock
from dil.errors import BadInput
from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.scalars import Verbatim, Writable, quoted
from dil.results import Receipt
from dil.tasks import fields, ids, ledger, store
from dil.vault import Vault, domains, identity, inputs, layout, projects, scopes
from dil.vault.transaction import Transaction, transact


class NewTask(NamedTuple):
    """What is left as None gets the default of its domain, or the caller's project."""

    title: str
    domain: str | None = None
    task_id: str | None = None  # only for a domain with external ids
    project: str | None = None
    summary: str = ""
    status: str = "todo"
    priority: str = "normal"
    owner: str | None = None
    due: str = ""
    work_type: str | None = None
    task_type: str = "kanban"
    effort_type: str = "medium"
    parent_task_id: str = ""
    subcategory: str = ""
    blocked_by: Sequence[str] = ()
    tags: Sequence[str] = ()


class Added(NamedTuple):
    id: str
    path: str
    domain: str
    receipt: Receipt


class Staged(NamedTuple):
    id: str
    path: str
    domain: str
    document: Document
    counter_change: str | None


def add_task(vault: Vault, new: NewTask, reason: str = "dil task add") -> Added:
    """Add a task, with its index and log rows."""
    new = checked(vault, new)

    def plan(transaction: Transaction) -> Added:
        return Added(*stage(transaction, new, reason)[:3], transaction.receipt)

    return transact(vault, "task add", plan)


def checked(vault: Vault, new: NewTask) -> NewTask:
    """Everything that can be checked without reading the ledger."""
    values = new._asdict()
    for key, value in values.items():
        if isinstance(value, str) and key not in ("domain", "task_id", "summary"):
            values[key] = fields.checked(vault, key, value)
    return NewTask(**values)._replace(
        project=projects.current(vault).value if new.project is None else values["project"],
        summary=inputs.text(vault, new.summary, "the summary"),
        blocked_by=list(dict.fromkeys(fields.task_id(i, "blocked_by") for i in new.blocked_by)),
        tags=inputs.tags(vault, list(new.tags)),
    )


def stage(
    transaction: Transaction, new: NewTask, reason: str, more: Mapping[str, Writable] | None = None
) -> Staged:
    """Stage a checked task with its rows. `more` adds to or overrides its header."""
    vault = transaction.vault
    domain = domains.registered(vault.root, new.domain)
    taken = _take_id(transaction, domain, new.task_id)
    store.require_references(transaction, taken[0], new.parent_task_id, list(new.blocked_by))
    folder = domains.folder_for_new_task(vault.root, domain)
    return put(transaction, new, domain, folder, taken, reason, more)


def put(
    transaction: Transaction,
    new: NewTask,
    domain: domains.Domain,
    folder: str,
    taken: tuple[str, str | None],
    reason: str,
    more: Mapping[str, Writable] | None = None,
    body: str | None = None,
) -> Staged:
    """Stage a task whose references are checked. `taken` is its id and the counter's change."""
    vault, (task_id, counter_change) = transaction.vault, taken
    path = f"{folder}/{task_id}.md"
    now = clock.timestamp()
    owner = new.owner or fields.checked(vault, "owner", domain.default_owner or vault.actor)
    header = default_header(
        new._replace(owner=owner), domain, task_id, now, vault.actor, vault.model
    )
    header |= {"created_on": vault.machine, "changed_at": now}
    header |= {"blocked_by": list(new.blocked_by)} if new.blocked_by else {}
    header |= more or {}
    document = frontmatter.parse(frontmatter.render(header, body or _body(new, reason)))
    frontmatter.require_editable(document, path)
    transaction.write(path, document.text)
    ledger.put_in_index(transaction, path, document)
    rows = [
        (task_id, "create", f"created canonical {domain.name} task"),
        ("N/A", "update", f"task_index appended {task_id}"),
        *([(task_id, "update", counter_change)] if counter_change else []),
    ]
    ledger.log(transaction, now, reason, *rows)
    return Staged(task_id, path, domain.name, document, counter_change)


def _take_id(
    transaction: Transaction, domain: domains.Domain, given: str | None
) -> tuple[str, str | None]:
    if domain.automatic:
        if given:
            message = (
                f"Do not pass --task-id for auto-ID domain '{domain.name}';"
                " it is allocated automatically"
            )
            raise BadInput("bad-id", message, "Drop the id, or name its domain with --domain.")
        return ids.allocate(transaction, domain)
    remedy = "Give the ticket's id, such as --task-id ACME-12."
    if not given:
        message = f"--task-id is required for external-ID domain '{domain.name}'"
        raise BadInput("bad-id", message, remedy)
    if not re.fullmatch(layout.TASK_ID, given) or len(given) > 100:
        raise BadInput("bad-id", f"Invalid task id format for external domain: {given}", remedy)
    ids.require_unused(transaction, given)
    return given, None


def default_header(
    new: NewTask,
    domain: domains.Domain,
    task_id: str,
    now: str,
    actor: str = identity.UNKNOWN,
    model: str = identity.UNKNOWN,
) -> dict[str, Writable]:
    """The keys of the original's format, in their order."""
    owner = new.owner or actor
    agents = [fields.agent(owner, "accountable", 1)]
    if actor not in (owner, identity.UNKNOWN):
        agents.append(fields.agent(actor, "responsible", 2))
    return scopes.note_header(
        layout.SHARED,
        new.title,
        date=now[:10],
        category="tasks",
        memoryType="task",
        priority=new.priority,
        tags=list(dict.fromkeys(["task", domain.name, *new.tags])),
        updated=now[:10],
        domain=domain.name,
        # The original leaves a space after these keys when they are empty.
        project=new.project or Verbatim(""),
        status=new.status,
        owner=owner,
        due=new.due or Verbatim(""),
        work_type=new.work_type or ("chore" if domain.automatic else "feature"),
        task_type=new.task_type,
        effort_type=new.effort_type,
        task_id=task_id,
        created_by=actor,
        model=model,
        created_at=now,
        task_schema="v1",
        parent_task_id=quoted(new.parent_task_id),
        agents=agents,
        subcategory=new.subcategory or Verbatim(""),
    )


def _body(new: NewTask, reason: str) -> str:
    # Indented, the summary's later lines stay in its list item and cannot open a section.
    summary = f"- {new.summary}".replace("\n", "\n  ").rstrip()
    return (
        f"# {new.title}\n\n## Summary\n{summary}\n\n"
        "## Links\n- Related tasks:\n- Related notes:\n\n"
        f"## Execution Notes\n- Created via {reason}.\n"
    )
