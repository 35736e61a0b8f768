"""Import the tasks of a Backlog.md project."""

import os
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from dil import clock
from dil.errors import BadInput, DilError
from dil.importers import backlog_files, origins
from dil.importers.backlog_files import Backlog, Item, id_key
from dil.importers.origins import Brought, Imported, Origin, Skipped
from dil.markdown import sections
from dil.markdown.scalars import Writable
from dil.markdown.values import as_day, as_list, as_word
from dil.tasks import create, ids, lifecycle
from dil.tasks.create import NewTask
from dil.tasks.fields import agent
from dil.vault import Vault, domains, identity, inputs, projects, schemas
from dil.vault.transaction import Transaction, transact

_REASON = "dil import backlog"
_STATUSES = {"to_do": "todo", "canceled": "cancelled", "won't_do": "cancelled"}
_WORK_TYPES = {"enhancement": "feature", "spike": "research"}
_MAPPED = (
    *("id", "title", "assignee", "labels", "dependencies", "parent_task_id", "milestone"),
    *("created_date", "updated_date", "due_date", "ordinal"),
)
_MARKER = r"(?m)^<!-- (SECTION:\w+|AC|DOD|COMMENTS?):(BEGIN|END) -->\n?"


class _Converted(NamedTuple):
    """A task that lacks only its id and its references."""

    new: NewTask
    more: dict[str, Writable]
    body: str


def import_backlog(
    vault: Vault,
    folder: str | os.PathLike[str],
    *,
    project: str | None = None,
    domain: str | None = None,
) -> Imported:
    """Each task gets a new id, and keeps its old one in `previous_ids`."""
    backlog = backlog_files.read(origins.source_folder(folder))
    slug = projects.current(vault, project, backlog.folder).value
    marks = [_origin(vault, backlog, item) for item in backlog.items]

    def plan(transaction: Transaction) -> Imported:
        home = _domain(vault, domain)
        result = Imported([], list(backlog.skipped), [], transaction.receipt)
        earlier = origins.earlier(vault, marks)
        new_ids: dict[str, list[str]] = defaultdict(list)
        fresh = []
        for item, origin in zip(backlog.items, marks, strict=True):
            if record := earlier.get(origin):
                new_ids[id_key(item.id)].append(record.id)
                result.skipped.append(
                    Skipped(item.path, f"Already imported as {record.id}.", is_repeat=True)
                )
                continue
            try:
                fresh.append((item, _convert(vault, backlog, item, origin, slug)))
            except DilError as error:
                result.skipped.append(origins.refused(item.path, error))
        taken = ids.allocate_many(transaction, home, len(fresh)) if fresh else []
        items = {task_id: item for (item, _), (task_id, _) in zip(fresh, taken, strict=True)}
        for task_id, item in items.items():
            new_ids[id_key(item.id)].append(task_id)
        parents = _references(items, "parent_task_id", new_ids, result.adjusted)
        blockers = _references(items, "dependencies", new_ids, result.adjusted)
        place = domains.folder_for_new_task(vault.root, home)
        for (item, task), numbered in zip(fresh, taken, strict=True):
            parent = "".join(parents[numbered[0]][:1])
            new = task.new._replace(parent_task_id=parent, blocked_by=blockers[numbered[0]])
            staged = create.put(
                transaction, new, home, place, numbered, _REASON, task.more, task.body
            )
            result.imported.append(Brought(item.path, staged.path, staged.id))
        return result

    return transact(vault, "import backlog", plan)


def _domain(vault: Vault, name: str | None) -> domains.Domain:
    domain = domains.registered(vault.root, name)
    if not domain.automatic:
        message = f"The domain '{domain.name}' takes its ids from a ticket system"
        raise BadInput("bad-domain", message, "Name a domain with automatic ids.")
    return domain


def _origin(vault: Vault, backlog: Backlog, item: Item) -> Origin:
    """Not by its path, which changes with its title and when it is completed."""
    birth = [item.id.upper(), item.document.get("created_date")]
    content = [backlog.name, *birth, item.document.get("title")]
    return origins.origin_of(vault, item.path, [backlog.folder, *birth], content)


def _status(backlog: Backlog, item: Item) -> str:
    """A column of the project's own naming is judged by its place on the board."""
    word = as_word(item.document.get("status"))
    word, columns = _STATUSES.get(word, word), list(map(as_word, backlog.statuses))
    if word in lifecycle.TERMINAL or (word in lifecycle.NEXT and not item.is_completed):
        return word
    if item.is_completed or word == columns[-1]:
        return "done"
    start = columns.index("to_do") if "to_do" in columns else 0
    return "in_progress" if word in columns[start + 1 :] else "todo"


def _choice(key: str, value: str) -> str | None:
    return value if value in schemas.choices("task", key) else None


def _convert(
    vault: Vault, backlog: Backlog, item: Item, origin: Origin, project: str | None
) -> _Converted:
    fields, get = item.document.fields, item.document.get
    inputs.text(vault, item.document.text, "the file")
    people = list(dict.fromkeys(name.lstrip("@") for name in as_list(fields.get("assignee"))))
    kind = as_word(get("type"))
    new = NewTask(
        " ".join(get("title").split()),
        project=project,
        status=_status(backlog, item),
        priority=_choice("priority", as_word(get("priority"))) or "normal",
        owner=people[0] if people else None,
        due=get("due_date"),
        work_type=_choice("work_type", _WORK_TYPES.get(kind, kind)),
        subcategory=backlog.milestones.get(get("milestone"), get("milestone")),
        tags=as_list(fields.get("labels")),
    )
    new = create.checked(vault, new)
    more: dict[str, Writable] = {"previous_ids": [item.id], **origins.header(vault, origin)}
    if people:
        roles = ["accountable", *["responsible"] * len(people)]
        more["agents"] = [agent(name, roles[n], n + 1) for n, name in enumerate(people)]
    if (created := clock.seconds_of(get("created_date"))) is not None:
        day = clock.timestamp(created)[:10]
        more |= {"date": day, "updated": as_day(get("updated_date")) or day}
        more["created_at"] = clock.timestamp(created)
    carried_over = (new.status, new.priority, new.work_type, "to_do")
    for key, value in fields.items():
        is_new = key not in _MAPPED and as_word(get(key)) not in carried_over
        if value and is_new and re.fullmatch(r"\w+", key):
            more[f"backlog_{key}"] = value
    return _Converted(new, more, _body(item, new.title))


def _body(item: Item, title: str) -> str:
    text = re.sub(_MARKER, "", item.document.body).strip()
    text = re.sub(r"(?m)^(- \[[ x]\]) #[0-9]+ ", r"\1 ", text)
    # A comment stands between two rules, the first of which would turn its date into a heading.
    comment = r"(?ms)^(?:author: ([^\n]*)\n)?created: ([^\n]*)\n---\n(.*?)\n---$"
    text = re.sub(comment, lambda c: f"**{c[1] or identity.UNKNOWN}, {c[2]}**\n\n{c[3]}", text)
    text = re.sub(r"\A## Description\n", "## Summary\n", text)
    note = f"- Imported from Backlog.md, where it was {item.id}.\n"
    return sections.append_to(f"# {title}\n\n{text}".rstrip() + "\n", "Execution Notes", note)


def _references(
    items: dict[str, Item], key: str, new_ids: dict[str, list[str]], adjusted: list[Skipped]
) -> dict[str, list[str]]:
    """Each task's references by their new ids, without those that would fail validation."""
    links: dict[str, dict[str, str]] = {task_id: {} for task_id in items}

    def drop(task_id: str, old: str, why: str) -> None:
        adjusted.append(Skipped(items[task_id].path, f"Left {old} out of its {key}: {why}."))

    for task_id, item in items.items():
        for old in as_list(item.document.fields.get(key)):
            targets = [] if old.upper().startswith("DRAFT-") else new_ids.get(id_key(old), [])
            if len(targets) == 1:
                links[task_id][targets[0]] = old
            else:
                drop(task_id, old, f"{len(targets) or 'no'} imported tasks have that id")
    while True:
        try:
            TopologicalSorter(links).prepare()
        except CycleError as error:
            target, task_id = error.args[1][:2]
            drop(task_id, links[task_id].pop(target), "it closes a cycle")
        else:
            return {task_id: list(targets) for task_id, targets in links.items()}
