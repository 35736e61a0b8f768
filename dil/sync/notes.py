"""Plan the merge of notes. An edit follows a note that was moved meanwhile."""

import re
from collections import Counter
from typing import NamedTuple

from dil.markdown.values import as_list
from dil.sync import logs, record_merge, registries
from dil.sync.plan import Plan
from dil.sync.versions import Version
from dil.vault import layout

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
        versions = plan.versions[path]
        documents = record_merge.newest_first(versions)
        if len(versions) > 1 or versions[0].path != path or documents[0].text != plan.text(path):
            base = record_merge.ancestor(versions)
            if path in registries.TABLES:
                merged = registries.merge_tables(documents, base)
            else:
                merged = record_merge.merge_records(documents, base)
            is_merge = len(versions) > 1 or versions[0].path not in plan.found
            if is_merge or layout.conflict_original(versions[0].path):
                plan.put(path, merged.text, "merge", f"merged {len(versions)} version(s)", versions)
            else:
                plan.put(path, merged.text, "follow", "follows a renumbered task", versions)
    known = set(paths)
    moves = [
        (source, path)
        for path in sorted(paths)
        for version in plan.versions[path][:1]
        for source in as_list(version.document.fields.get("previous_paths"))
        if source in known and source != path and not layout.is_trashed(path)
    ]
    traffic = _traffic(plan) if moves else None
    for source, target in moves:
        if traffic and not layout.is_profile(source):
            _follow(plan, source, target, traffic)


def _traffic(plan: Plan) -> _Traffic:
    traffic = _Traffic(Counter(), Counter(), Counter())
    for log in (path for path in plan.versions if path.endswith(f"/{layout.SCOPE_LOG}")):
        for *_, path, action, reason in (
            r for r in logs.rows_of(plan.text(log) or "") if len(r) > 4
        ):
            if action == "update":
                traffic.changed[path] += 1
            elif action in ("retire", "delete"):
                traffic.left[path] += 1
            elif not reason.startswith("relocated to"):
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
