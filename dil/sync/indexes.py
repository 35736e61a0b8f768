"""Unite the scopes' logs, and derive the indexes and the counter from the files as planned."""

import os
from collections.abc import Collection, Container, Iterator, Mapping, Sequence

from dil.markdown import frontmatter, tables
from dil.markdown.document import Document
from dil.markdown.values import as_key, as_word
from dil.sync import logs
from dil.sync.adopt import Entry
from dil.sync.logs import Row
from dil.sync.plan import Plan
from dil.tasks import counter, rebuild
from dil.tasks.model import index_row
from dil.vault import layout, records, scopes


def _texts(plan: Plan, path: str) -> list[str]:
    return sorted({version.document.text for version in plan.versions.get(path, [])})


def _undated(blank: str) -> str:
    """A new file with the template's date, so that every machine makes the same one."""
    day = frontmatter.parse(rebuild.blank(layout.TASK_INDEX)).get("date")
    return frontmatter.edit(frontmatter.parse(blank), {"date": day, "updated": day}, "").text


def unite_scope_log(plan: Plan, path: str) -> None:
    texts = _texts(plan, path)
    rows = logs.unite(logs.rows_of_each(texts))
    rows.sort(key=lambda row: (logs.time_of(row[0]), "create" not in row, row))
    text = logs.with_rows(texts, rows) if len(texts) > 1 else texts[0]
    plan.put(path, text, "log", f"united {len(texts)} versions", plan.versions[path])


def unite_index(plan: Plan, path: str) -> None:
    """One row for each first cell."""
    texts = _texts(plan, path)
    rows = {row[0]: row for row in sorted(logs.unite(logs.rows_of_each(texts)))}
    text = logs.with_rows(texts, rows.values()) if len(texts) > 1 else texts[0]
    plan.put(path, text, "index", f"united {len(texts)} versions", plan.versions[path])


def derive_task_index(plan: Plan, entries: Mapping[str, Entry], waiting: Collection[str]) -> None:
    """A task that waits, or that cannot be read, keeps the row that it has."""
    path, texts = layout.TASK_INDEX, _texts(plan, layout.TASK_INDEX)
    current = plan.text(path)
    if texts and texts != [current]:
        current = logs.with_rows(texts, sorted(logs.unite(logs.rows_of_each(texts))))
    files = [*_unplaced(plan, entries), *(entry[:3] for entry in entries.values())]
    kept = {*waiting, *(task_id for task_id, _, _ in files if task_id not in entries)}
    rows = {row[0]: tables.render_row(row) for row in logs.rows_of(current or "") if row[0] in kept}
    listed = {}
    for task_id, place, document in files:
        if task_id in rows or document.get("task_id"):
            row = rows.get(task_id) or index_row(place, document)
            listed[task_id] = rebuild.Listed(place, task_id, row)
    for place, task in plan.resting_tasks().items():
        listed[task.task_id] = rebuild.Listed(place, task.task_id, task.index_row)
    if path not in plan.unreadable:
        text = rebuild.mended_index(current, listed.values(), list(plan.folders.values()))
        plan.put(path, text, "index", "derived from the task files", plan.versions.get(path, []))
    if layout.TASK_COUNTER not in plan.unreadable:
        _derive_counter(plan, listed)


def _unplaced(plan: Plan, entries: Mapping[str, Entry]) -> Iterator[tuple[str, str, Document]]:
    """The id, path and text of each file in a task folder that the repair has left as it is."""
    placed = {entry.path for entry in entries.values()}
    for path in sorted(plan.found.keys() - placed - plan.texts.keys()):
        if plan.folder_of(path) and not layout.conflict_original(path):
            document = plan.found[path]
            yield document.get("task_id") or os.path.basename(path)[:-3], path, document


def _derive_counter(plan: Plan, task_ids: Collection[str]) -> None:
    path, texts = layout.TASK_COUNTER, _texts(plan, layout.TASK_COUNTER)
    current = max(texts, key=lambda text: len(counter.read(text)), default=None)
    log = plan.text(layout.TASK_LOG) or ""
    text = rebuild.counter_text(current, plan.domains.values(), task_ids, log)
    plan.put(path, text, "counter", "derived from the ids in use", plan.versions.get(path, []))


def needs_row(path: str, document: Document) -> bool:
    """Whether a note in a scope's folder belongs in the scope's index."""
    return not (
        "/_meta/" in path
        or "/handoffs/" in path
        or path in (layout.HOT, layout.RECURRING)
        or layout.is_bookkeeping(path)
        or layout.is_shelved(path)
        or layout.conflict_original(path)
        # A task whose domain has not reached the registry yet is no note.
        or "task_schema" in document.fields
        or as_word(document.get("status")) in ("retired", "trashed")
    )


def listed_title(path: str, document: Document) -> str | None:
    is_listed = path.endswith(".md") and document.text and needs_row(path, document)
    return records.title_of(path, document) if is_listed else None


def derive_scope_indexes(plan: Plan, known: Sequence[str]) -> None:
    """Drop the rows of notes that are gone, and add rows for those that have none."""
    notes: dict[str, dict[str, str]] = {scope: {} for scope in known}
    task_roots = ("_shared/tasks/", *(f"{d.task_dir}/" for d in plan.domains.values()))
    present = {path for path in (*plan.found, *plan.texts) if plan.text(path) is not None}
    present.update(plan.resting)
    for path in sorted(present):
        scope = layout.SHARED if path.startswith("_shared/") else "/".join(path.split("/")[:2])
        if scope in notes and not path.startswith(task_roots):
            document = plan.document(path)
            title = listed_title(path, document) if document else plan.resting[path].listed_title
            if title is not None:
                notes[scope][path] = title
    keys = {*map(as_key, present), *(as_key(f"{scope}/{layout.SCOPE_INDEX}") for scope in known)}
    for scope, titles in notes.items():
        path = f"{scope}/{layout.SCOPE_INDEX}"
        text = plan.text(path)
        if path in plan.unreadable or not (text or titles):
            continue
        text = text if text and "|" in text else (text or "") + _undated(scopes.blank_index(scope))
        plan.put(path, _with_notes(text, titles, keys), "index", "derived from the notes")


def _with_notes(index: str, titles: Mapping[str, str], present: Container[str]) -> str:
    """Names are compared as keys, since one file system spells them otherwise than another."""
    changes: dict[str, str | None] = {}
    listed: dict[str, Row] = {}
    for row in logs.rows_of(index):
        # A row that gives no note's path is someone's own text.
        if row[0].endswith(".md") and as_key(row[0]) not in present:
            changes[row[0]] = None
        elif (first := listed.setdefault(as_key(row[0]), row)) is not row and first[0] == row[0]:
            changes[row[0]] = tables.render_row(first)
    for path, title in titles.items():
        if as_key(path) not in listed:
            changes[path] = tables.render_row([path, title])
    return tables.put_rows(index, changes) if changes else index
