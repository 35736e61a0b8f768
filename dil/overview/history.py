"""Who changed what, from the task log and the log of every scope."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import chain, count, starmap
from typing import NamedTuple

from dil.errors import BadInput
from dil.markdown import tables
from dil.markdown.document import Fault
from dil.markdown.values import as_key, as_list
from dil.results import Finding
from dil.vault import Vault, cache, domains, journal, layout, records, refs, scopes

DEFAULT_LIMIT = 20
# Whole lines, about a hundred. Searching them is many times quicker than splitting them into cells.
_STRETCH = r"(?s:.{1,10000}).*\n?"


class Event(NamedTuple):
    at: str
    actor: str
    model: str
    target: str  # a task's id or a note's path
    action: str
    change: str  # for a task, its fields as `key: old->new`
    reason: str
    log: str


class History(NamedTuple):
    total: int
    entries: list[Event]  # newest first
    problems: list[Finding]


def history(vault: Vault, ref: str | None = None, limit: int = DEFAULT_LIMIT) -> History:
    """The logged changes to one record, under every name that it has had, or to all of them."""
    journal.recover_if_free(vault)
    problems: list[Finding] = []
    logs = _logs(vault, problems)
    if ref is None:
        events: Iterable[Event] = chain.from_iterable(starmap(_events, logs))
    else:
        events = _of_record(vault, ref, logs)
    if not limit:
        # Most cells recur. Sharing them is slower, but spares whoever keeps every event.
        events = (Event._make(map(sys.intern, event)) for event in events)
    # Rows of one second keep the order of their log.
    places = count()
    placed = ((event.at, next(places), event) for event in events)
    newest = [event for *_, event in nlargest(limit or sys.maxsize, placed)]
    return History(next(places), newest, problems)


def _logs(vault: Vault, problems: list[Finding]) -> Iterator[tuple[str, str]]:
    """The path and text of each log. One that cannot be read is added to `problems`."""
    # `_shared` last, because within one second a note is more likely to arrive there than to leave.
    of_scopes = (f"{scope}/{layout.SCOPE_LOG}" for scope in reversed(scopes.all_scopes(vault)))
    for log in [layout.TASK_LOG, *of_scopes]:
        text = records.read_text(vault, log)
        if isinstance(text, Fault):
            message = f"{log} {text.message}"
            problems.append(Finding("warning", text.code, log, text.line, message, text.remedy))
        elif text:
            yield log, text


def _events(log: str, text: str) -> Iterator[Event]:
    """The rows that are about a record, and not about the index or the counter."""
    for _, cells in tables.rows(text):
        if len(cells) > 4 and cells[0][:4].isdecimal() and cells[3] != "N/A":
            change, reason = [*cells[5:], "", ""][:2]
            if log != layout.TASK_LOG:
                change, reason = "", change
            if not change.startswith("counter "):
                yield Event._make((*cells[:5], change, reason, log))


def _of_record(vault: Vault, ref: str, logs: Iterable[tuple[str, str]]) -> list[Event]:
    try:
        path = refs.resolve_anywhere(vault, ref)
    except BadInput as error:
        # A record that is gone still has a history.
        names = {as_key(ref), as_key(f"{ref}.md")}
        if error.code == "not-found" and (found := _about(names, _mentioning(names, logs))):
            return found
        raise
    names = _names_of(vault, path)
    events = _mentioning(names, logs)
    of_notes = [event for event in events if event.log != layout.TASK_LOG]
    paths = [name for name in names if name.endswith(".md")]
    others = {id(e) for name in paths for e in _of_namesakes(of_notes, name, as_key(path), names)}
    return [event for event in _about(names, events) if id(event) not in others]


def _about(names: set[str], events: list[Event]) -> list[Event]:
    return [event for event in events if as_key(event.target) in names]


def _mentioning(names: set[str], logs: Iterable[tuple[str, str]]) -> list[Event]:
    """The events in the stretches of the logs that hold one of the names."""
    spellings = [name.replace("|", "\\|") for name in names]
    return [
        event
        for log, text in logs
        for stretch in re.finditer(_STRETCH, text)
        if any(map(as_key(stretch[0]).__contains__, spellings))
        for event in _events(log, stretch[0])
    ]


def _names_of(vault: Vault, path: str) -> set[str]:
    """Every name that the record has had."""
    folders = {folder.path: folder for folder in domains.task_folders(vault.root)}
    record = records.make(path, records.read_text(vault, path) or "", folders)
    fields = record.document.fields
    known = [path, path.removeprefix(f"{layout.TRASH}/"), *as_list(fields.get("previous_paths"))]
    if record.domain is not None:
        known.append(record.document.get("task_id") or os.path.basename(path).removesuffix(".md"))
        # After a repair, the id that a task had before belongs to the task that kept it.
        if earlier := as_list(fields.get("previous_ids")):
            known += cache.read(
                vault, lambda db: [i for i in earlier if refs.targets(db, i) == [path]], refs.NAMES
            )
    return set(map(as_key, known))


def _has_left(event: Event) -> bool:
    return event.action in ("retire", "delete") or event.reason.startswith(
        (scopes.MOVED_TO, scopes.CONVERGED_FROM)
    )


def _of_namesakes(events: list[Event], name: str, path: str, names: set[str]) -> list[Event]:
    """The rows of the other notes that had this name, before or after the one at `path`."""
    turns: list[list[Event]] = []
    for event in events:
        is_archived = event.action == "relocate" and as_key(event.reason).startswith(
            scopes.CONVERGED_FROM + name
        )
        if is_archived or as_key(event.target) == name:
            if not turns or (event.action == "create" and _has_left(turns[-1][-1])):
                turns.append([])
            turns[-1].append(event)

    def likeness(turn: list[Event]) -> tuple[bool, bool]:
        """Highest for a note that left for a place where ours has been, then for any that left."""
        target, reason = as_key(turn[-1].target), as_key(turn[-1].reason)
        places = names - {name}
        is_ours = target in places or any(
            reason.startswith(scopes.MOVED_TO + own) for own in places
        )
        return is_ours, _has_left(turn[-1])

    # Where the rows cannot tell the notes apart, they all stay.
    if any(event.action == "restore" for turn in turns[1:] for event in turn):
        return []
    if name == path:
        return [event for turn in turns[:-1] for event in turn]
    best = max(map(likeness, turns), default=None)
    return [event for turn in turns if likeness(turn) != best for event in turn]
