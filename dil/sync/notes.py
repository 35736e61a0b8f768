"""Plan the merge of notes. An edit follows a note that was moved meanwhile."""

import re
from collections import Counter
from typing import NamedTuple

from dil.markdown.document import Document
from dil.markdown.values import as_list
from dil.sync import logs, record_merge, registries
from dil.sync.plan import Plan
from dil.sync.versions import Version
from dil.vault import layout, scopes

# What a move sets, so that these stay as they are in the moved note.
_PLACE_KEYS = ("machine", "assistant", "owner", "category", "status", "previous_paths")


class _Traffic(NamedTuple):
    """How often, by the scopes' logs, a note came to a path, left it, and was changed there."""

    came: Counter[str]
    left: Counter[str]
    changed: Counter[str]


def plan_notes(plan: Plan, paths: list[str]) -> None:
    """Needs the scopes' logs united."""
    for path in paths:
        _merge(plan, path, plan.versions[path])
    known = set(paths)
    moves = [
        (source, path)
        for path in paths
        for source in _sources_of(plan, path)
        if source in known and source != path
        # An edit beats the trash, and a profile lives on beside its archived forms.
        if not layout.is_trashed(path) and not layout.is_profile(source)
    ]
    if moves:
        traffic = _traffic(plan)
        for source, target in moves:
            _follow(plan, source, target, traffic)


def wake_moves(plan: Plan) -> None:
    """Read both ends of each move whose source holds a file."""
    present = plan.resting.keys() | plan.versions.keys()
    plan.wake(path for path, each in plan.resting.items() if not present.isdisjoint(each.sources))
    plan.wake(source for path in plan.versions for source in _sources_of(plan, path))


def sources_in(document: Document) -> list[str]:
    """Where a record was before it was moved."""
    return as_list(document.fields.get("previous_paths"))


def _sources_of(plan: Plan, path: str) -> list[str]:
    return sources_in(plan.versions[path][0].document)


def _merge(plan: Plan, path: str, versions: list[Version]) -> None:
    documents, base = record_merge.newest_first(versions), record_merge.ancestor(versions)
    merge = registries.merge_tables if path in registries.TABLES else record_merge.merge_records
    text = (merge(documents, base) if documents[1:] else documents[0]).text
    plan.put(path, text, *plan.why(versions), versions)


def _traffic(plan: Plan) -> _Traffic:
    traffic = _Traffic(Counter(), Counter(), Counter())
    for log in (path for path in plan.versions if path.endswith(f"/{layout.SCOPE_LOG}")):
        rows = logs.rows_of(plan.text(log) or "")
        for *_, path, action, reason in (row for row in rows if len(row) > 4):
            if action == "update":
                traffic.changed[path] += 1
            elif action in ("retire", "delete"):
                traffic.left[path] += 1
            elif not reason.startswith(scopes.MOVED_TO):
                traffic.came[path] += 1
                if action == "relocate":
                    traffic.left.update(re.findall(r" from (.*?\.md)", reason)[:1])
    return traffic


def _follow(plan: Plan, source: str, target: str, traffic: _Traffic) -> None:
    stayed, moved = plan.document(source), plan.document(target)
    # A new note may have taken the name that the move set free.
    if not stayed or not moved or traffic.left[source] < max(traffic.came[source], 1):
        return
    base = next((version.base for version in plan.versions[source] if version.base), None)
    is_successor = target.removesuffix(".md") in stayed.get("related")
    if is_successor or (not base and stayed.get("date") != moved.get("date")):
        return
    is_edited = base is not None or traffic.changed[source] > 0
    if stayed.body != moved.body and not is_edited and not plan.settled:
        plan.wait(source, f"its deletion, or the log row of its edit: it has moved to {target}")
        return
    documents = [moved, stayed] if traffic.changed[target] else [stayed, moved]
    decided = record_merge.Decided({key: moved for key in _PLACE_KEYS if key in moved.fields})
    merged = record_merge.merge_records(documents, base, decided)
    message = f"took in the edits of {source}, from where it was moved"
    plan.put(target, merged.text, "merge", message, [Version(source, stayed)])
