"""Take a hand edit into the ledger, unless it may be a sync that is still under way."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dil.markdown import frontmatter, tables
from dil.markdown.document import Document
from dil.markdown.scalars import Writable
from dil.markdown.values import as_day, as_word
from dil.sync.logs import Row, second_after, time_of
from dil.sync.task_log import TaskLog, changed_at
from dil.tasks import ledger, lifecycle
from dil.tasks.create import NewTask, default_header
from dil.tasks.edit import agents_led_by
from dil.tasks.model import agents_of, index_row
from dil.vault import records, schemas
from dil.vault.domains import Domain

STATUS, PATH = 2, 7  # cells of an index row
_BY_HAND = "changed in an editor"


class Entry(NamedTuple):
    """A task's one file, and what the ledger says of it."""

    id: str
    path: str
    document: Document
    log: TaskLog
    indexed: Sequence[Row]  # its row in each version of the index

    @property
    def status(self) -> str:
        return as_word(self.document.get("status"))

    def edited(self, changes: Mapping[str, Writable]) -> "Entry":
        return self._replace(document=frontmatter.edit(self.document, changes, self.path))


def is_complete(record: records.Record) -> bool:
    """Whether the file is named after its id, and `completed` would have nothing to do."""
    get = record.document.get
    is_in_place = record.path.endswith(f"/{get('task_id')}.md") and get("domain") == record.domain
    return is_in_place and not (record.violations or agents_led_by(record.document, get("owner")))


def completed(entry: Entry, domain: Domain) -> tuple[Entry, list[str]]:
    """The task with defaults for the keys that it lacks, and the names of the keys that changed."""
    document = entry.document
    required = schemas.schema("task")["required"]
    changes: dict[str, Writable] = {}
    missing = [key for key in required if key not in document.fields]
    if missing or not document.get("task_id"):
        defaults = _defaults(entry, domain)
        changes = {key: defaults[key] for key in dict.fromkeys([*missing, "task_id"])}
    elif document.get("domain") != domain.name and (
        not domain.automatic or entry.id.startswith(f"{domain.prefix}-")
    ):
        changes["domain"] = domain.name
    entry = entry.edited(changes) if changes else entry
    owner = entry.document.get("owner")
    if owner and (agents := agents_led_by(entry.document, owner)):
        return entry.edited({"agents": agents}), [*dict.fromkeys([*changes, "agents"])]
    return entry, list(changes)


def _defaults(entry: Entry, domain: Domain) -> dict[str, Writable]:
    get = entry.document.get
    day = as_day(get("date")) or as_day(get("updated"))
    logged = min((time_of(row[0]) for row in entry.log.rows_about(entry.id)), default="")
    made = (
        time_of(get("created_at"))
        or logged
        or (f"{day}T00:00:00Z" if day else entry.log.newest_time)
    )
    leader = next((str(agent.get("id", "")) for agent in agents_of(entry.document)), "")
    new = NewTask(
        records.title_of(entry.path, entry.document),
        owner=get("owner") or leader or domain.default_owner or "unknown",
        status=entry.log.status(entry.id) or "todo",
    )
    return default_header(new, domain, entry.id, made)


def log_creation(entry: Entry, domain: Domain) -> None:
    at = changed_at(entry.document) or time_of(entry.document.get("created_at"))
    entry.log.add(at, entry.id, "create", f"created canonical {domain.name} task", "added by hand")


def log_move(entry: Entry, source: str) -> bool:
    at = entry.log.last_time(entry.id) or time_of(entry.document.get("created_at"))
    change = ledger.describe("path", source, entry.path)
    return entry.log.add_once(at, entry.id, "move", change, "moved by hand")


def unlogged_status(entry: Entry) -> str | None:
    """The status that the ledger has for the task, if its file has another."""
    known = entry.log.status(entry.id)
    if known is None and entry.status != "todo":
        # Until its first change only the index knows a task's status. Nothing returns to `todo`
        # in one step, so there the index has merely arrived before the file.
        listed = {as_word(row[STATUS]) for row in entry.indexed}
        known = listed.pop() if len(listed) == 1 else None
    is_change = known != entry.status and known in lifecycle.NEXT and entry.status in lifecycle.NEXT
    return known if is_change else None


def awaited(entry: Entry, known: str) -> str | None:
    """What must arrive before the file's status can be taken for a hand edit."""
    at, last = changed_at(entry.document), entry.log.last_time(entry.id)
    if at and at > last:
        return f"the log rows of its change at {at}"
    if at and at < last:
        return f"its version of {last}, which the log has"
    steps = entry.log.steps(entry.id, "status")
    was_overtaken = (
        bool(at and steps) and steps[-1].time < at and any(s.old == entry.status for s in steps)
    )
    if was_overtaken and entry.status != steps[-1].new and not _was_indexed_as(entry, known):
        return f"the version that became {known} on another machine at {steps[-1].time}"
    return None


def _was_indexed_as(entry: Entry, status: str) -> bool:
    """Whether the index shows that this very file had that status."""
    cells = tables.split_row(index_row(entry.path, entry.document)) or []
    cells[STATUS] = status
    return tuple(cells) in entry.indexed


def with_status_logged(entry: Entry, known: str) -> Entry:
    """Log a legal path to the file's status."""
    at, last = changed_at(entry.document), entry.log.last_time(entry.id)
    if at and at <= last:
        # A machine that gets these rows before the file must see that its file is behind.
        entry = entry.edited({"changed_at": second_after(last)})
    at = changed_at(entry.document) or last or time_of(entry.document.get("created_at"))
    for status in lifecycle.path_between(known, entry.status):
        entry.log.add(at, entry.id, "update", ledger.describe("status", known, status), _BY_HAND)
        known = status
    return entry
