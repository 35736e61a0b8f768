"""Two machines can each add a link that is sound alone, and together make a cycle."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from dil.markdown import frontmatter
from dil.markdown.scalars import quoted
from dil.markdown.values import as_list
from dil.sync import text_merge
from dil.sync.adopt import Entry
from dil.sync.logs import second_after
from dil.sync.task_log import changed_at
from dil.tasks import ledger
from dil.tasks.model import as_id


def broken(entries: dict[str, Entry], settled: bool) -> Iterator[tuple[Entry, str]]:
    """The later change wins: each task whose link gives way, and what was done to it."""
    for key in ("parent_task_id", "blocked_by"):
        links = {
            task_id: targets
            for task_id, entry in entries.items()
            if (targets := list(map(as_id, as_list(entry.document.fields.get(key)))))
        }
        while cycle := _cycle(links):
            logged = [
                (at, *link) for link in cycle if (at := _added(entries[link[0]], key, link[1]))
            ]
            is_whole = settled or all(_is_current(entries[task_id]) for task_id, _ in cycle)
            # The tools refuse a cycle, so it takes two machines' links or a repaired id to make
            # one. Any other was made by hand, and `validate` names it.
            is_merged = len(logged) > 1 or any(
                "previous_ids" in entries[task_id].document.fields for task_id, _ in cycle
            )
            _, task_id, target = min(logged, default=("", *cycle[0]))
            kept = [other for other in links[task_id] if other != target]
            if is_merged and is_whole:
                entries[task_id] = _without(entries[task_id], key, links[task_id], kept, target)
                yield entries[task_id], f"took {target} out of its {key}, to break a cycle"
            links[task_id] = kept


def _cycle(links: dict[str, list[str]]) -> list[tuple[str, str]]:
    try:
        TopologicalSorter(links).prepare()
    except CycleError as error:
        return list(zip(error.args[1][1:], error.args[1], strict=False))
    return []


def _added(entry: Entry, key: str, target: str) -> str:
    steps = reversed(entry.log.steps(entry.id, key))
    return next((s.time for s in steps if target in set(as_list(s.new)) - {*as_list(s.old)}), "")


def _is_current(entry: Entry) -> bool:
    return changed_at(entry.document) in ("", entry.log.last_time(entry.id))


def _without(entry: Entry, key: str, old: list[str], kept: list[str], target: str) -> Entry:
    at = second_after(max(entry.log.last_time(entry.id), changed_at(entry.document)))
    change = ledger.describe(key, ", ".join(old), ", ".join(kept))
    entry.log.add(at, entry.id, "update", change, "a later change made this a cycle")
    value = kept if key == "blocked_by" else quoted("")
    text = entry.edited({key: value, "changed_at": at}).document.text
    why = "after a merge this link closed a cycle, so it was taken out"
    section = text_merge.conflict_section(why, f"{key}: {target}")
    return entry._replace(document=frontmatter.parse(text_merge.with_conflicts(text, [section])))
