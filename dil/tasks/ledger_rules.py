"""The checks that span files. Each is a generator of findings, and changes nothing."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from typing import NamedTuple

from dil.markdown import tables
from dil.markdown.text import with_lf
from dil.markdown.values import as_day, as_word
from dil.results import Finding
from dil.tasks import counter
from dil.tasks.census import Census, Kind, Linked, Row
from dil.tasks.file_rules import RECONCILE, FileFinding
from dil.tasks.log_summary import LogSummary
from dil.vault import layout, projects
from dil.vault.domains import Domain

_ANY_ID = f"^{layout.TASK_ID}$"


class Ledger(NamedTuple):
    """Everything that is checked. A file that is missing is None."""

    tasks: Census
    folders: list[str]  # in the order in which tasks are discovered
    domains: dict[str, Domain]
    projects: set[str] | None
    task_index: str
    counter: str | None
    log: LogSummary | None
    was_made: Callable[[str, int], bool]  # whether the log shows that a number was given out
    shown: Callable[[str], str]  # how a message spells a vault path

    def place(self, path: str) -> tuple[int, str]:
        """Sorts task files into the order of discovery."""
        folder, _, name = path.rpartition("/")
        return self.folders.index(folder) if folder in self.folders else 0, layout.natural_key(name)

    def firsts(self, ids: Collection[str]) -> dict[str, Row]:
        """The file of each id that is discovered first."""
        rows = sorted(self.tasks.with_ids(ids), key=lambda row: (self.place(row.path), row.path))
        return {row.id: row for row in reversed(rows)}

    def in_order(self, findings: Iterator[Finding]) -> list[Finding]:
        return sorted(findings, key=lambda finding: self.place(finding.path))


# A finding, and the number of its check, which orders the findings of one file.
Numbered = tuple[int, Finding]


def check(state: Ledger) -> Iterator[Finding]:
    """Every finding, in the order of the original's validator."""
    if state.projects is None:
        path, remedy = layout.PROJECT_REGISTRY, "Run `dil init` on this vault to add one."
        message = f"Project registry not found: {state.shown(path)}"
        yield Finding("warning", "no-project-registry", path, None, message, remedy)
    if not state.tasks.files:
        message = "No canonical task files found in any registered domain directory"
        yield Finding("warning", "no-tasks", "", None, message, "Add one with `dil task add`.")
    counts = Counter(state.tasks.ids)
    ids, doubled = counts.keys(), state.firsts([i for i, count in counts.items() if count > 1])
    index = _compared(state)
    per_file = [
        *_stored(state),
        *_in_registries(state),
        *_duplicates(state, doubled),
        *_in_index(state, index, doubled),
    ]
    per_file.sort(key=lambda found: (state.place(found[1].path), found[0]))
    yield from (finding for _, finding in per_file)
    linked = {t.id: t for t in state.tasks.linked() if doubled.get(t.id, t).path == t.path}
    parents = {row.id: [row.parent] for row in linked.values() if row.parent}
    blockers = {row.id: row.blocked_by.split(",") for row in linked.values() if row.blocked_by}
    for key, links in (("parent_task_id", parents), ("blocked_by", blockers)):
        yield from state.in_order(_missing(linked, ids, key, links))
        yield from state.in_order(_cycles(linked, key, links))
    yield from _counter(state)
    yield from _log(state)
    yield from state.in_order(_status_mismatches(state))
    yield from _orphan_rows(state, index, ids)
    yield from state.in_order(_file_names(state))


def _duplicates(state: Ledger, firsts: Mapping[str, Row]) -> Iterator[Numbered]:
    for row in state.tasks.with_ids(firsts):
        if row != firsts[row.id]:
            both = f"{state.shown(row.path)} and {state.shown(firsts[row.id].path)}"
            message = f"Duplicate task_id '{row.id}' in {both}"
            yield 13, Finding("error", "duplicate-id", row.path, None, message, RECONCILE)


def _placed(state: Ledger, row: Row, found: FileFinding) -> Numbered:
    message = f"{state.shown(row.path)} {found.message}"
    finding = Finding(found.severity, found.code, row.path, found.line, message, found.remedy)
    return found.check, finding


def _stored(state: Ledger) -> Iterator[Numbered]:
    for row in state.tasks.of_kinds(lambda kind: kind.has_findings):
        for stored in json.loads(row.findings or "[]"):
            yield _placed(state, row, FileFinding(*stored))


def _in_registries(state: Ledger) -> Iterator[Numbered]:
    def having(is_wrong: Callable[[Kind], object]) -> list[Row]:
        return state.tasks.of_kinds(lambda kind: kind.id_form and is_wrong(kind))

    for row in having(lambda kind: kind.stated_domain != kind.domain):
        message = f"domain '{row.stated_domain}' does not match directory domain '{row.domain}'"
        remedy = "Correct its domain, or move the file to that domain's folder."
        yield _placed(state, row, FileFinding(7, "wrong-domain", None, message, remedy))
    patterns = {
        name: f"^{re.escape(d.prefix)}-[0-9]+$" if d.automatic and d.prefix else _ANY_ID
        for name, d in state.domains.items()
    }
    for row in having(
        lambda kind: not re.match(patterns.get(kind.stated_domain, ""), kind.id_form)
    ):
        name = row.stated_domain
        message = f"{name} task_id must match {patterns[name]}: got '{row.id}'"
        remedy = "Correct its task_id and file name."
        yield _placed(state, row, FileFinding(8, "bad-id", None, message, remedy))
    known = {*(state.projects or ()), "", projects.GENERAL}
    for row in having(lambda kind: state.projects and kind.project not in known):
        message = f"project '{row.project}' not in project registry"
        remedy = "Register it with `dil project add`, or correct the task's project."
        found = FileFinding(12, "unknown-project", None, message, remedy, "warning")
        yield _placed(state, row, found)


class _Index(NamedTuple):
    """The task index, beside the rows that the tasks would write."""

    lines: list[str]
    # The ids of the rows that are missing, repeated or written otherwise. A sound index has none.
    doubtful: set[str]

    def rows_of(self, ids: Set[str]) -> dict[str, list[tuple[int, list[str]]]]:
        """The line number and cells of each row of these ids."""
        found: dict[str, list[tuple[int, list[str]]]] = {}
        for number, line in enumerate(self.lines if ids else (), 1):
            if (cells := tables.split_row(line)) and cells[0] in ids:
                found.setdefault(cells[0], []).append((number, cells))
        return found


def _compared(state: Ledger) -> _Index:
    lines = with_lf(state.task_index).split("\n")
    listed, wanted = Counter(lines), set(state.tasks.index_rows)
    odd = [line for line, count in listed.items() if count > 1 or line not in wanted]
    doubtful = {cells[0] for cells in map(tables.split_row, odd) if cells}
    if missing := wanted.difference(listed):
        pairs = zip(state.tasks.ids, state.tasks.index_rows, strict=True)
        doubtful.update(task_id for task_id, row in pairs if row in missing)
    return _Index(lines, doubtful)


def _in_index(state: Ledger, index: _Index, doubled: Collection[str]) -> Iterator[Numbered]:
    rows = state.tasks.with_ids({*index.doubtful, *doubled})
    listed, shown = index.rows_of({row.id for row in rows}), state.shown(layout.TASK_INDEX)
    for row in rows:
        own = listed.get(row.id, [])
        if not _row_fits(row, own[0][1] if own else [], state.domains[row.domain]):
            message = f"{shown} missing exact row for {row.id}"
            yield 19, Finding("error", "index-row", row.path, None, message, RECONCILE)
        if len(own) != 1:
            message = f"{shown} should contain exactly one row for {row.id} (found {len(own)})"
            yield 20, Finding("error", "index-count", row.path, None, message, RECONCILE)


def _row_fits(row: Row, cells: list[str], domain: Domain) -> bool:
    wanted = tables.split_row(row.index_row or "") or []
    if len(cells) != len(wanted):
        return False
    if cells[7].startswith(f"{domain.task_dir}/archived/"):
        return True
    places = (f"_shared/tasks/{domain.name}", f"{domain.task_dir}/active")
    path = wanted[7] if cells[7] in (f"{place}/{row.id}.md" for place in places) else cells[7]
    clean = [*cells[:2], *map(as_word, cells[2:4]), *cells[4:7], path, *cells[8:]]
    return [as_day(cell) or cell for cell in clean] == [as_day(cell) or cell for cell in wanted]


_LINKS = {"parent_task_id": ("parent", "--parent"), "blocked_by": ("blocker", "--blocked-by")}


def _missing(
    tasks: Mapping[str, Linked], ids: Set[str], key: str, links: Mapping[str, list[str]]
) -> Iterator[Finding]:
    kind, flag = _LINKS[key]
    for task_id, targets in links.items():
        for target in targets:
            if target not in ids:
                message = f"Task {task_id} references missing {key} {target}"
                remedy = f"Correct it with `dil task set {task_id} {flag} ID`; '' clears it."
                path = tasks[task_id].path
                yield Finding("error", f"missing-{kind}", path, None, message, remedy)


def _cycles(
    tasks: Mapping[str, Linked], key: str, links: Mapping[str, list[str]]
) -> Iterator[Finding]:
    kind, flag = _LINKS[key]
    for task_id in _leading_to_a_cycle(links):
        message = f"Cycle detected in {key} chain starting at {task_id}"
        remedy = f"Break the cycle with `dil task set ID {flag} ''` on one of its tasks."
        yield Finding("error", f"{kind}-cycle", tasks[task_id].path, None, message, remedy)


def _leading_to_a_cycle(links: Mapping[str, list[str]]) -> list[str]:
    """Peel off the tasks whose links all come to an end. What remains never does."""
    unended = {task_id: {t for t in targets if t in links} for task_id, targets in links.items()}
    sources: dict[str, list[str]] = {}
    for task_id, targets in unended.items():
        for target in targets:
            sources.setdefault(target, []).append(task_id)
    ended = [task_id for task_id, targets in unended.items() if not targets]
    for task_id in ended:
        for source in sources.get(task_id, ()):
            unended[source].remove(task_id)
            if not unended[source]:
                ended.append(source)
    return [task_id for task_id, targets in unended.items() if targets]


def _counter(state: Ledger) -> Iterator[Finding]:
    def finding(message: str) -> Finding:
        return Finding("error", "counter", layout.TASK_COUNTER, None, message, RECONCILE)

    shown = state.shown(layout.TASK_COUNTER)
    if state.counter is None:
        yield finding(f"Missing counter file: {shown}")
        return
    stored = counter.read(state.counter)
    for prefix in dict.fromkeys(d.prefix for d in state.domains.values() if d.automatic):
        top, next_id = state.tasks.highest(prefix), stored.get(prefix)
        if next_id is None:
            if prefix in stored or prefix == counter.MAIN_PREFIX:
                yield finding(f"Invalid or missing next_id in {shown}")
            continue
        was_made = next_id > top + 1 and state.was_made(prefix, next_id - 1)
        if not counter.is_sound(prefix, next_id, top, was_made):
            expected = top + 1 if top else counter.FIRST_ID
            yield finding(f"Counter mismatch in {shown}: next_id={next_id} expected={expected}")


def _log(state: Ledger) -> Iterator[Finding]:
    path = layout.TASK_LOG
    if state.log is None:
        message = f"Missing change log: {state.shown(path)}"
        yield Finding("error", "no-log", path, None, message, RECONCILE)
        return
    if not state.log.has_header:
        message = f"Change log header must include model column: {state.shown(path)}"
        remedy = "Make its table start with the columns timestamp, actor and model."
        yield Finding("error", "log-header", path, None, message, remedy)
    for line, task_id, old, new in state.log.illegal:
        message = f"Invalid status transition in log for '{task_id}': {old}->{new}"
        remedy = "Replace that row with rows for a legal path."
        yield Finding("error", "log-transition", path, line, message, remedy)


def _status_mismatches(state: Ledger) -> Iterator[Finding]:
    logged = state.log.last_status if state.log else {}
    pairs = zip(state.tasks.ids, state.tasks.statuses, strict=True)
    differing = {task_id for task_id, status in pairs if logged.get(task_id, status) != status}
    for task_id, row in state.firsts(differing).items():
        if row.status != logged[task_id]:
            message = f"Status mismatch for {task_id}: file={row.status} log_last={logged[task_id]}"
            remedy = "Run `dil reconcile`, which logs a status that was changed by hand."
            yield Finding("error", "status-mismatch", row.path, None, message, remedy)


def _orphan_rows(state: Ledger, index: _Index, ids: Set[str]) -> Iterator[Finding]:
    unread = {row.id for row in state.tasks.of_kinds(lambda kind: not kind.id_form)}
    orphans = {
        name for name in index.doubtful - unread if name not in ids and re.match(_ANY_ID, name)
    }
    for task_id, [(line, _), *_] in index.rows_of(orphans).items():
        path = layout.TASK_INDEX
        message = f"{state.shown(path)} has a row for {task_id}, which has no file"
        yield Finding("warning", "orphan-row", path, line, message, RECONCILE)


def _file_names(state: Ledger) -> Iterator[Finding]:
    for row in state.tasks.of_kinds(lambda kind: kind.id_form and not kind.is_named_after_id):
        message = f"{state.shown(row.path)} is not named after its task_id '{row.id}'"
        remedy = f"Rename it to {row.id}.md if the original's scripts must find it."
        yield Finding("warning", "file-name", row.path, None, message, remedy)
