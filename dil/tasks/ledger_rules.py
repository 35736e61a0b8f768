"""The checks that span files. Each is a pure generator of findings."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from dil.markdown import tables
from dil.markdown.text import with_lf
from dil.markdown.values import as_day, as_word
from dil.results import Finding
from dil.tasks import counter
from dil.tasks.file_rules import RECONCILE, FileFinding
from dil.tasks.log_summary import LogSummary
from dil.vault import layout, projects
from dil.vault.domains import Domain


class Row(NamedTuple):
    """What the checks need of one task file, by the names of the cache's columns."""

    path: str
    id: str
    domain: str
    stated_domain: str
    project: str
    status: str
    parent: str
    blocked_by: str
    index_row: str | None  # None if the file gives no id
    findings: str | None


class Ledger(NamedTuple):
    """Everything that is checked. A file that is missing is None."""

    rows: list[Row]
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
    if not state.rows:
        message = "No canonical task files found in any registered domain directory"
        yield Finding("warning", "no-tasks", "", None, message, "Add one with `dil task add`.")
    rows = [row for row in state.rows if row.index_row]
    tasks, duplicates = _by_id(state, rows)
    exact = Counter(with_lf(state.task_index).split("\n"))
    inexact = _inexact_lines(exact, rows)
    per_file = [
        *_stored(state),
        *_in_registries(state, rows),
        *duplicates,
        *_in_index(state, rows, exact, inexact, tasks),
    ]
    per_file.sort(key=lambda found: (state.place(found[1].path), found[0]))
    yield from (finding for _, finding in per_file)
    parents = {row.id: [row.parent] for row in tasks.values() if row.parent}
    blockers = {row.id: row.blocked_by.split(",") for row in tasks.values() if row.blocked_by}
    for key, links in (("parent_task_id", parents), ("blocked_by", blockers)):
        yield from state.in_order(_missing(tasks, key, links))
        yield from state.in_order(_cycles(tasks, key, links))
    yield from _counter(state, tasks)
    yield from _log(state)
    yield from state.in_order(_status_mismatches(state, tasks))
    yield from _orphan_rows(state, inexact, tasks)
    yield from state.in_order(_file_names(state, rows))


def _by_id(state: Ledger, rows: list[Row]) -> tuple[dict[str, Row], list[Numbered]]:
    """The first file of each id, and a finding for each further one."""
    tasks = {row.id: row for row in rows}
    doubled = {row.id for row in rows if tasks[row.id] is not row} if len(tasks) < len(rows) else ()
    firsts: dict[str, Row] = {}
    found = []
    for row in sorted((r for r in rows if r.id in doubled), key=lambda r: state.place(r.path)):
        if (first := firsts.setdefault(row.id, row)) is not row:
            both = f"{state.shown(row.path)} and {state.shown(first.path)}"
            message = f"Duplicate task_id '{row.id}' in {both}"
            found.append((13, Finding("error", "duplicate-id", row.path, None, message, RECONCILE)))
    return tasks | firsts, found


def _placed(state: Ledger, row: Row, found: FileFinding) -> Numbered:
    message = f"{state.shown(row.path)} {found.message}"
    finding = Finding(found.severity, found.code, row.path, found.line, message, found.remedy)
    return found.check, finding


def _stored(state: Ledger) -> Iterator[Numbered]:
    for row in state.rows:
        if row.findings:
            for stored in json.loads(row.findings):
                yield _placed(state, row, FileFinding(*stored))


def _in_registries(state: Ledger, rows: list[Row]) -> Iterator[Numbered]:
    for row in [row for row in rows if row.stated_domain != row.domain]:
        message = f"domain '{row.stated_domain}' does not match directory domain '{row.domain}'"
        remedy = "Correct its domain, or move the file to that domain's folder."
        yield _placed(state, row, FileFinding(7, "wrong-domain", None, message, remedy))
    for name, domain in state.domains.items():
        has_own = domain.automatic and domain.prefix
        pattern = f"^{re.escape(domain.prefix)}-[0-9]+$" if has_own else f"^{layout.TASK_ID}$"
        fits = re.compile(pattern).match
        for row in [row for row in rows if row.stated_domain == name and not fits(row.id)]:
            message = f"{name} task_id must match {pattern}: got '{row.id}'"
            remedy = "Correct its task_id and file name."
            yield _placed(state, row, FileFinding(8, "bad-id", None, message, remedy))
    known = {*(state.projects or ()), "", projects.GENERAL}
    for row in [row for row in rows if row.project not in known] if state.projects else ():
        message = f"project '{row.project}' not in project registry"
        remedy = "Register it with `dil project add`, or correct the task's project."
        found = FileFinding(12, "unknown-project", None, message, remedy, "warning")
        yield _placed(state, row, found)


def _inexact_lines(exact: Counter[str], rows: list[Row]) -> dict[str, list[str]]:
    """The index's rows that no task would write so, by id. A sound index has next to none."""
    written = {row.index_row for row in rows}
    lines: dict[str, list[str]] = {}
    for line in [line for line in exact if line not in written]:
        if cells := tables.split_row(line):
            lines.setdefault(cells[0], []).extend([line] * exact[line])
    return lines


def _in_index(
    state: Ledger,
    rows: list[Row],
    exact: Counter[str],
    inexact: Mapping[str, list[str]],
    tasks: Mapping[str, Row],
) -> Iterator[Numbered]:
    doubtful = {row.id for row in rows if exact.get(row.index_row or "") != 1}
    doubtful |= inexact.keys() | {row.id for row in rows if tasks[row.id] is not row}
    rows = [row for row in rows if row.id in doubtful]
    lines = {task_id: list(inexact.get(task_id, ())) for task_id in doubtful}
    for task_id, line in {(row.id, row.index_row or "") for row in rows}:
        lines[task_id] += [line] * exact.get(line, 0)
    position = {line: number for number, line in enumerate(exact)} if rows else {}
    shown = state.shown(layout.TASK_INDEX)
    for row in rows:
        first = min(lines[row.id], key=position.__getitem__, default="")
        if not _row_fits(row, tables.split_row(first) or [], state.domains[row.domain]):
            message = f"{shown} missing exact row for {row.id}"
            yield 19, Finding("error", "index-row", row.path, None, message, RECONCILE)
        if (count := len(lines[row.id])) != 1:
            message = f"{shown} should contain exactly one row for {row.id} (found {count})"
            yield 20, Finding("error", "index-count", row.path, None, message, RECONCILE)


def _row_fits(row: Row, cells: list[str], domain: Domain) -> bool:
    wanted = tables.split_row(row.index_row or "") or []
    if len(cells) != len(wanted):
        return False
    if cells[7].startswith(f"{domain.task_dir}/archived/"):
        return True
    places = (f"_shared/tasks/{domain.name}", f"{domain.task_dir}/active")
    if cells[7] in (f"{place}/{row.id}.md" for place in places):
        cells[7] = wanted[7]
    cells[2:4] = map(as_word, cells[2:4])
    return [as_day(cell) or cell for cell in cells] == [as_day(cell) or cell for cell in wanted]


_LINKS = {"parent_task_id": ("parent", "--parent"), "blocked_by": ("blocker", "--blocked-by")}


def _missing(
    tasks: Mapping[str, Row], key: str, links: Mapping[str, list[str]]
) -> Iterator[Finding]:
    kind, flag = _LINKS[key]
    for task_id, targets in links.items():
        for target in targets:
            if target not in tasks:
                message = f"Task {task_id} references missing {key} {target}"
                remedy = f"Correct it with `dil task set {task_id} {flag} ID`; '' clears it."
                path = tasks[task_id].path
                yield Finding("error", f"missing-{kind}", path, None, message, remedy)


def _cycles(
    tasks: Mapping[str, Row], key: str, links: Mapping[str, list[str]]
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


def _counter(state: Ledger, tasks: Mapping[str, Row]) -> Iterator[Finding]:
    def finding(message: str) -> Finding:
        return Finding("error", "counter", layout.TASK_COUNTER, None, message, RECONCILE)

    shown = state.shown(layout.TASK_COUNTER)
    if state.counter is None:
        yield finding(f"Missing counter file: {shown}")
        return
    stored, ids = counter.read(state.counter), "\n".join(["", *tasks, ""])
    for prefix in dict.fromkeys(d.prefix for d in state.domains.values() if d.automatic):
        top = max(
            map(int, re.findall(rf"\n{re.escape(prefix)}-([0-9]{{1,18}})(?=\n)", ids)), default=0
        )
        next_id = stored.get(prefix)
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


def _status_mismatches(state: Ledger, tasks: Mapping[str, Row]) -> Iterator[Finding]:
    for task_id, logged in state.log.last_status.items() if state.log else ():
        if (row := tasks.get(task_id)) and row.status != logged:
            message = f"Status mismatch for {task_id}: file={row.status} log_last={logged}"
            remedy = "Run `dil reconcile`, which logs a status that was changed by hand."
            yield Finding("error", "status-mismatch", row.path, None, message, remedy)


def _orphan_rows(
    state: Ledger, inexact: Mapping[str, list[str]], tasks: Mapping[str, Row]
) -> Iterator[Finding]:
    unread = {row.id for row in state.rows if not row.index_row}
    orphans = [name for name in inexact if name not in tasks and name not in unread]
    if orphans := [name for name in orphans if re.fullmatch(layout.TASK_ID, name)]:
        numbers = {line: n for n, line in enumerate(with_lf(state.task_index).split("\n"), 1)}
        for task_id in orphans:
            path, line = layout.TASK_INDEX, numbers[inexact[task_id][0]]
            message = f"{state.shown(path)} has a row for {task_id}, which has no file"
            yield Finding("warning", "orphan-row", path, line, message, RECONCILE)


def _file_names(state: Ledger, rows: list[Row]) -> Iterator[Finding]:
    for row in [row for row in rows if not row.path.endswith(f"/{row.id}.md")]:
        message = f"{state.shown(row.path)} is not named after its task_id '{row.id}'"
        remedy = f"Rename it to {row.id}.md if the original's scripts must find it."
        yield Finding("warning", "file-name", row.path, None, message, remedy)
