"""Everything that the board shows, as plain data."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache as memoised
from typing import Any, NamedTuple, TypeVar

from dil import clock
from dil.markdown.values import as_day
from dil.overview import attention
from dil.overview.board import bodies
from dil.overview.board.changes import Change, why_blocked, worded
from dil.overview.history import Event, history
from dil.tasks import lease, lifecycle, table
from dil.tasks.model import Task
from dil.vault import Vault, cache, layout, note_table, scopes, tickets

WEEKS = 12
LATELY = 200
LATEST_NOTES = 5
_ON_A_CARD = ("id", "title", "status", "priority", "owner", "domain", "project", "due")
_IN_DETAIL = ("parent", "blocked_by", "path", "date", "updated", "archived")


class Week(NamedTuple):
    monday: str
    opened: int
    closed: int


class Memory(NamedTuple):
    machine: str
    agent: str
    notes: int
    latest: list[tuple[str, str]]  # day and title


class Contents(NamedTuple):
    """All but the tasks."""

    name: str
    made_at: str
    today: str
    needs: attention.Attention
    lately: list[tuple[Change, str, str]]  # with the target and its title
    weeks: list[Week]
    memory: list[Memory]


Entry = dict[str, Any]
T = TypeVar("T")


def with_contents(vault: Vault, render: Callable[[Contents, Iterator[Entry]], T]) -> T:
    """The tasks come one at a time: the open ones by urgency, then the others, newest first."""
    events = history(vault, limit=0).entries
    by_target: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        by_target[event.target].append(event)

    def read(db: cache.Database) -> T:
        needs = attention.attention(vault, db)
        blocked = [n._replace(why=why_blocked(by_target[n.id]) or n.why) for n in needs.blocked]
        memory = _memory(vault, db)
        tasks = table.select(db, table.IS_OPEN, order=table.PRESSING_FIRST)
        tasks += table.select(db, f"NOT ({table.IS_OPEN})", order="updated DESC, name_order DESC")
        titles, link = _titles(db, tasks, events[:LATELY]), tickets.linker(vault)
        contents = Contents(
            name=os.path.basename(vault.root),
            made_at=clock.timestamp(),
            today=clock.local_today(),
            needs=needs._replace(blocked=blocked),
            lately=[(worded(e), e.target, titles.get(e.target, "")) for e in events[:LATELY]],
            weeks=_weeks(tasks, by_target),
            memory=memory,
        )
        entries = (_entry(t, bodies.of(db, t.path), link(t.id), by_target[t.id]) for t in tasks)
        return render(contents, entries)

    return cache.read(vault, read, *attention.VIEWS, bodies.BODIES)


def _titles(db: cache.Database, tasks: list[Task], events: list[Event]) -> dict[str, str]:
    targets = {event.target for event in events}
    where = f"{note_table.IS_MEMORY} AND path {cache.LISTED}"
    notes = note_table.select(db, where, [json.dumps([*targets])])
    return {n.path: n.title for n in notes} | {t.id: t.title for t in tasks if t.id in targets}


def _entry(task: Task, html: str, url: str | None, events: list[Event]) -> Entry:
    entry = {key: getattr(task, key) for key in (*_ON_A_CARD, *_IN_DETAIL)}
    entry |= {"html": html, "url": url, "ended": task.has_ended or task.archived}
    entry["history"] = list(map(worded, events))
    if holder := lease.holder(task):
        entry["claim"] = {"by": holder, "until": task.claimed_until, "held": lease.is_held(task)}
    return entry


def _closed_on(task: Task, events: list[Event]) -> str:
    ended = "|".join(lifecycle.TERMINAL)
    closing = rf"\bstatus: *(?!{ended})\w+ *-> *({ended})"
    return next((event.at for event in events if re.search(closing, event.change)), task.updated)


@memoised
def _monday(text: str) -> date | None:
    day = as_day(text)
    return None if day is None else (d := date.fromisoformat(day)) - timedelta(d.weekday())


def _weeks(tasks: list[Task], events: dict[str, list[Event]]) -> list[Week]:
    opened = Counter(_monday((task.created_at or task.date)[:10]) for task in tasks)
    closed = Counter(_monday(_closed_on(t, events[t.id])[:10]) for t in tasks if t.has_ended)
    today = date.fromisoformat(clock.utc_today())
    mondays = (today - timedelta(today.weekday(), weeks=n) for n in reversed(range(WEEKS)))
    return [Week(monday.isoformat(), opened[monday], closed[monday]) for monday in mondays]


def _memory(vault: Vault, db: cache.Database) -> list[Memory]:
    by_scope: dict[str, list[tuple[str, str]]] = {scope: [] for scope in scopes.all_scopes(vault)}
    sql = f"SELECT path, updated, title FROM notes WHERE {note_table.IS_MEMORY}"
    for path, updated, title in db.execute(f"{sql} ORDER BY updated DESC, path"):
        folder = "/".join(path.split("/")[:2])
        by_scope.get(folder, by_scope[layout.SHARED]).append((updated, title))
    return [
        Memory(*scope.partition("/")[::2], len(found), found[:LATEST_NOTES])
        for scope, found in by_scope.items()
    ]
