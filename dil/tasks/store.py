"""Finding and opening task files without scanning the vault."""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dil.errors import BadInput, Conflict, Refused
from dil.markdown import frontmatter, tables
from dil.markdown.document import Document
from dil.tasks.fields import flag_of
from dil.tasks.model import Task, as_id, read_task
from dil.vault import Vault, domains, layout, refs
from dil.vault.transaction import Transaction


class TaskFile(NamedTuple):
    task: Task
    document: Document


def paths_of(transaction: Transaction, task_id: str) -> list[str]:
    """This id's files, archived ones too: those named after it, else the one that holds it."""
    vault = transaction.vault
    folders = domains.task_folders(vault.root)
    named = [f"{folder.path}/{task_id}.md" for folder in folders]
    if found := [path for path in named if transaction.exists(path)]:
        return found
    found_ids = oddly_named(transaction, listings(transaction))
    return [path for path, held in found_ids if held == task_id]


def listings(transaction: Transaction) -> dict[str, str]:
    """The names in each task folder, every one between two line breaks."""
    folders = domains.task_folders(transaction.vault.root)
    return {f.path: "\n".join(["", *transaction.names(f.path), ""]) for f in folders}


def oddly_named(transaction: Transaction, listed: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The path and id of each task file that a person named in their own way."""
    for folder, names in listed.items():
        for name in re.findall(rf"\n(?!{layout.TASK_ID}\.md\n|index\.md\n)(.*\.md)(?=\n)", names):
            path = f"{folder}/{name}"
            try:
                text = "" if layout.conflict_original(path) else transaction.vault.read(path)
            except (BadInput, OSError):
                continue
            if task_id := frontmatter.parse(text or "").get("task_id"):
                yield path, task_id


def index_rows(transaction: Transaction, task_id: str) -> list[list[str]]:
    found = tables.rows_with(transaction.read(layout.TASK_INDEX) or "", task_id)
    return [cells for _, cells in found if cells[0] == task_id]


def locate(vault: Vault, ref: str) -> str:
    """The task's id or path, for `open_task`. A title is looked up before the lock is taken."""
    task_id = as_id(ref).upper()
    if re.fullmatch(layout.TASK_ID, task_id) and len(task_id) < 100:
        if paths_of(Transaction(vault), task_id):
            return task_id
        try:
            return refs.resolve(vault, ref)
        except BadInput as error:
            if error.code == "ambiguous":
                raise
            raise _no_task(task_id, str(error.details.get("guess", ""))) from None
    return refs.resolve(vault, ref)


def _no_task(task_id: str, guess: str = "") -> BadInput:
    remedy = f"{guess}See the ids with `dil task list --all`."
    return BadInput("no-task", f"No task has the id {task_id}", remedy, found=0)


def open_task(transaction: Transaction, located: str, *, archived_too: bool = False) -> TaskFile:
    """Open what `locate` returned, or a task id."""
    folders = {folder.path: folder for folder in domains.task_folders(transaction.vault.root)}
    paths = [located] if located.endswith(".md") else paths_of(transaction, located)
    if not paths:
        raise _no_task(located)
    if os.path.dirname(paths[0]) not in folders:
        raise BadInput("no-task", f"{located} is not a task", "Give a task's id.", located, found=0)
    active = [path for path in paths if not folders[os.path.dirname(path)].archived]
    if len(active) > 1:
        message = f"{located} has {len(active)} files: {', '.join(active)}"
        raise Conflict("duplicate-id", message, "Run `dil reconcile`.", found=len(active))
    if not active and not archived_too:
        remedy = "Move its file back to active/ and run `dil reconcile`, or add a new task."
        raise BadInput("archived", f"{located} is archived", remedy, paths[0], found=0)
    path = (active or paths)[0]
    text = transaction.read(path)
    if text is None:
        raise _no_task(located)
    document, folder = frontmatter.parse(text), folders[os.path.dirname(path)]
    return TaskFile(read_task(path, folder.domain, folder.archived, document), document)


def _require_reference(
    transaction: Transaction,
    task_id: str,
    key: str,
    target: str,
    links: Callable[[Task], list[str]],
) -> None:
    """Refuse a parent or blocker that does not exist, or that leads back to the task."""
    flag = flag_of(key)
    if target == task_id:
        raise BadInput(
            "self-reference", f"{flag} cannot equal task_id ({task_id})", "Name another."
        )
    if not paths_of(transaction, target):
        message = f"{flag} not found in canonical tasks: {target}"
        raise BadInput("unknown-reference", message, "See the ids with `dil task list --all`.")
    came_from = {target: task_id}
    waiting = [target]
    while waiting:
        current = waiting.pop()
        try:
            following = links(open_task(transaction, current, archived_too=True).task)
        except (BadInput, Conflict):
            continue
        if task_id in following:
            chain = [task_id, current]
            while chain[-1] != task_id:
                chain.append(came_from[chain[-1]])
            message = f"{flag} {target} would make a cycle: {' -> '.join(reversed(chain))}"
            raise Refused("cycle", message, "Remove one of those links first.")
        waiting += [other for other in following if other not in came_from]
        came_from = dict.fromkeys(following, current) | came_from


def require_references(
    transaction: Transaction, task_id: str, parent: str, blockers: list[str]
) -> None:
    if parent:
        _require_reference(transaction, task_id, "parent_task_id", parent, _parents)
    for blocker in blockers:
        _require_reference(
            transaction, task_id, "blocked_by", blocker, lambda task: task.blocked_by
        )


def _parents(task: Task) -> list[str]:
    return [task.parent] if task.parent else []
