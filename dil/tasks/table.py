"""Every task at once, from the cache."""

import json
from collections.abc import Sequence

from dil.markdown.values import as_day, as_list
from dil.tasks.lifecycle import TERMINAL
from dil.tasks.model import PRIORITY_RANK, Task, index_row, read_task
from dil.vault import cache, layout
from dil.vault.records import Record

IS_OPEN = f"NOT archived AND status NOT IN {TERMINAL}"
HAS_LINKS = "parent || blocked_by != '' AND index_row IS NOT NULL"
PRESSING_FIRST = "rank, due_day, created_at, name_order, path"
_COLUMNS = ", ".join(Task._fields)


def _add(db: cache.Database, record_id: int, record: Record) -> None:
    from dil.tasks.census import kind_and_number
    from dil.tasks.file_rules import file_findings

    if layout.conflict_original(record.path):
        return
    document = record.document
    task = read_task(record.path, record.domain or "", record.archived, document)
    findings = file_findings(record)
    stored = [",".join(value) if isinstance(value, list) else value for value in task]
    row = [
        record_id,
        document.has_header,
        layout.natural_key(record.path.rpartition("/")[2]),
        document.get("domain"),
        index_row(record.path, document) if document.get("task_id") else None,
        json.dumps(findings) if findings else None,
        ",".join(as_list(document.fields.get("claim_lost_by"))),
        PRIORITY_RANK.get(task.priority, PRIORITY_RANK["normal"]),
        as_day(task.due) or "never",  # which sorts after every day
        *kind_and_number(task, document.get("task_id"), document.get("domain"), bool(findings)),
        *stored,
    ]
    db.execute(f"INSERT INTO tasks VALUES ({', '.join('?' * len(row))})", row)


TASKS = cache.View(
    "tasks",
    [
        f"""CREATE TABLE tasks (record INTEGER PRIMARY KEY, readable, name_order, stated_domain,
            index_row, findings, claim_lost_by, rank, due_day, kind, number, {_COLUMNS})""",
        "CREATE INDEX tasks_by_id ON tasks (id, status, index_row)",
        "CREATE INDEX tasks_by_kind ON tasks (kind, number)",
        f"""CREATE INDEX linked_tasks ON tasks (path, id, parent, blocked_by, index_row)
            WHERE {HAS_LINKS}""",
        "CREATE INDEX lost_claims ON tasks (record) WHERE claim_lost_by != ''",
        # The rows are wide, and most questions are about a few fields of the open ones.
        f"""CREATE INDEX open_tasks ON tasks ({PRESSING_FIRST}, readable, archived, status, owner,
            domain, claimed_by, claimed_until, blocked_by, priority, effort) WHERE {IS_OPEN}""",
        "CREATE INDEX unreadable_tasks ON tasks (record) WHERE NOT readable",
    ],
    _add,
    "DELETE FROM tasks WHERE record = old.id",
    among="tasks",
)


def select(
    db: cache.Database,
    where: str = "1",
    parameters: Sequence[object] = (),
    order: str = "name_order, path",
    limit: int = 0,
) -> list[Task]:
    """The readable tasks that meet an SQL condition on the fields of `Task`. Needs TASKS."""
    sql = f"SELECT {_COLUMNS} FROM tasks WHERE readable AND ({where}) ORDER BY {order} LIMIT ?"
    return [
        Task._make((*row[:5], row[5].split(",") if row[5] else [], *row[6:-1], bool(row[-1])))
        for row in db.execute(sql, (*parameters, limit or -1))
    ]


def count(db: cache.Database, where: str = "1", parameters: Sequence[object] = ()) -> int:
    sql = f"SELECT COUNT(*) FROM tasks WHERE readable AND ({where})"
    return int(db.execute(sql, parameters).fetchone()[0])
