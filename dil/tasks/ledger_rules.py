"""The checks that span files. Each is a pure generator of findings."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dil.markdown import tables
from dil.markdown.text import line_at
from dil.markdown.values import as_day, as_word
from dil.results import Finding
from dil.tasks import counter, ledger, lifecycle
from dil.tasks.file_rules import RECONCILE, FileFinding
from dil.vault import layout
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
    domains: dict[str, Domain]
    projects: set[str] | None
    task_index: str
    counter: str | None
    log: str | None
    shown: Callable[[str], str]  # how a message spells a vault path


def check(state: Ledger) -> Iterator[Finding]:
    """Every finding, in the order of the original's validator."""
    if state.projects is None:
        message = f"Project registry not found: {state.shown(layout.PROJECT_REGISTRY)}"
        remedy = "Run `dil init` on this vault to add one."
        yield Finding(
            "warning", "no-project-registry", layout.PROJECT_REGISTRY, None, message, remedy
        )
    if not state.rows:
        message = "No canonical task files found in any registered domain directory"
        yield Finding("warning", "no-tasks", "", None, message, "Add one with `dil task add`.")
    tasks = {row.id: row for row in reversed(state.rows) if row.index_row}
    index = _index_lines(state.task_index)
    yield from _each_file(state, tasks, index)
    ordered = [row for row in state.rows if tasks.get(row.id) is row]
    yield from _references(ordered, tasks, "parent_task_id", lambda row: row.parent)
    yield from _references(ordered, tasks, "blocked_by", lambda row: row.blocked_by)
    yield from _counter(state, tasks)
    yield from _log(state, ordered)
    yield from _strays(state, index)


def _index_lines(index: str) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    for line, task_id in re.findall(r"\n([ \t]*\| *([^|\s]+) *\|[^\r\n]*)", f"\n{index}"):
        lines.setdefault(task_id, []).append(line)
    return lines


def _each_file(
    state: Ledger, tasks: Mapping[str, Row], index: Mapping[str, list[str]]
) -> Iterator[Finding]:
    patterns = {
        name: re.compile(
            f"^{re.escape(d.prefix)}-[0-9]+$" if d.automatic and d.prefix else f"^{layout.TASK_ID}$"
        )
        for name, d in state.domains.items()
    }
    for row in state.rows:
        found = (
            [FileFinding(*stored) for stored in json.loads(row.findings)] if row.findings else []
        )
        if row.index_row:
            found += _in_registries(state, row, patterns.get(row.stated_domain))
        for finding in sorted(found, key=lambda finding: finding.check) if found else ():
            if finding.check < 13:
                yield _placed(state, row, finding)
        if row.index_row and (first := tasks[row.id]) is not row:
            both = f"{state.shown(row.path)} and {state.shown(first.path)}"
            message = f"Duplicate task_id '{row.id}' in {both}"
            yield Finding("error", "duplicate-id", row.path, None, message, RECONCILE)
        for finding in found:
            if finding.check > 13:
                yield _placed(state, row, finding)
        if row.index_row and index.get(row.id) != [row.index_row]:
            yield from _in_index(state, row, index.get(row.id, []))


def _placed(state: Ledger, row: Row, found: FileFinding) -> Finding:
    message = f"{state.shown(row.path)} {found.message}"
    return Finding(found.severity, found.code, row.path, found.line, message, found.remedy)


def _in_registries(state: Ledger, row: Row, pattern: re.Pattern[str] | None) -> list[FileFinding]:
    found = []
    if row.stated_domain != row.domain:
        message = f"domain '{row.stated_domain}' does not match directory domain '{row.domain}'"
        remedy = "Correct its domain, or move the file to that domain's folder."
        found.append(FileFinding(7, "wrong-domain", None, message, remedy))
    if pattern and not pattern.match(row.id):
        message = f"{row.stated_domain} task_id must match {pattern.pattern}: got '{row.id}'"
        found.append(FileFinding(8, "bad-id", None, message, "Correct its task_id and file name."))
    if state.projects and row.project not in state.projects and row.project not in ("", "general"):
        message = f"project '{row.project}' not in project registry"
        remedy = "Register it with `dil project add`, or correct the task's project."
        found.append(FileFinding(12, "unknown-project", None, message, remedy, "warning"))
    return found


def _in_index(state: Ledger, row: Row, lines: Sequence[str]) -> Iterator[Finding]:
    index = layout.TASK_INDEX
    if not lines or not _row_fits(row, tables.split_row(lines[0]) or [], state.domains[row.domain]):
        message = f"{state.shown(index)} missing exact row for {row.id}"
        yield Finding("error", "index-row", row.path, None, message, RECONCILE)
    if len(lines) != 1:
        message = (
            f"{state.shown(index)} should contain exactly one row for {row.id} (found {len(lines)})"
        )
        yield Finding("error", "index-count", row.path, None, message, RECONCILE)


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


def _references(
    rows: Sequence[Row], tasks: Mapping[str, Row], key: str, targets_of: Callable[[Row], str]
) -> Iterator[Finding]:
    links = {row.id: listed.split(",") for row in rows if (listed := targets_of(row))}
    code, flag = ("parent", "--parent") if key == "parent_task_id" else ("blocker", "--blocked-by")
    for task_id, targets in links.items():
        for target in targets:
            if target not in tasks:
                message = f"Task {task_id} references missing {key} {target}"
                remedy = f"Correct it with `dil task set {task_id} {flag} ID`; '' clears it."
                yield Finding(
                    "error", f"missing-{code}", tasks[task_id].path, None, message, remedy
                )
    for task_id in _leading_to_a_cycle(links):
        message = f"Cycle detected in {key} chain starting at {task_id}"
        remedy = f"Break the cycle with `dil task set ID {flag} ''` on one of its tasks."
        yield Finding("error", f"{code}-cycle", tasks[task_id].path, None, message, remedy)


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
        was_made = next_id > top + 1 and next_id - 1 in ledger.created_numbers(
            state.log or "", prefix
        )
        if not counter.is_sound(prefix, next_id, top, was_made):
            expected = top + 1 if top else counter.FIRST_ID
            yield finding(f"Counter mismatch in {shown}: next_id={next_id} expected={expected}")


def _log(state: Ledger, rows: Sequence[Row]) -> Iterator[Finding]:
    path = layout.TASK_LOG
    if state.log is None:
        yield Finding(
            "error", "no-log", path, None, f"Missing change log: {state.shown(path)}", RECONCILE
        )
        return
    headers = (cells[:3] for _, cells in tables.rows_with(state.log, "timestamp"))
    if ["timestamp", "actor", "model"] not in headers:
        message = f"Change log header must include model column: {state.shown(path)}"
        remedy = "Make its table start with the columns timestamp, actor and model."
        yield Finding("error", "log-header", path, None, message, remedy)
    last = {}
    for offset, task_id, old, new in ledger.transitions(state.log):
        if lifecycle.is_legal(old, new):
            last[task_id] = new
        else:
            message = f"Invalid status transition in log for '{task_id}': {old}->{new}"
            remedy = "Replace that row with rows for a legal path."
            yield Finding(
                "error", "log-transition", path, line_at(state.log, offset), message, remedy
            )
    for row in rows:
        if last.get(row.id, row.status) != row.status:
            message = f"Status mismatch for {row.id}: file={row.status} log_last={last[row.id]}"
            remedy = "Run `dil reconcile`, which logs a status that was changed by hand."
            yield Finding("error", "status-mismatch", row.path, None, message, remedy)


def _strays(state: Ledger, index: Mapping[str, list[str]]) -> Iterator[Finding]:
    known = {row.id for row in state.rows}
    for task_id in index:
        if task_id not in known and re.fullmatch(layout.TASK_ID, task_id):
            message = f"{state.shown(layout.TASK_INDEX)} has a row for {task_id}, which has no file"
            line = line_at(state.task_index, state.task_index.index(index[task_id][0]))
            yield Finding("warning", "orphan-row", layout.TASK_INDEX, line, message, RECONCILE)
    for row in state.rows:
        if row.index_row and not row.path.endswith(f"/{row.id}.md"):
            message = f"{state.shown(row.path)} is not named after its task_id '{row.id}'"
            remedy = f"Rename it to {row.id}.md if the original's scripts must find it."
            yield Finding("warning", "file-name", row.path, None, message, remedy)
