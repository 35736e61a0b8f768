"""Merge the versions of one task. For each field, the later change wins."""

from collections.abc import Collection, Sequence

from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.values import as_list
from dil.sync import claim_merge, record_merge
from dil.sync.logs import time_of
from dil.sync.record_merge import LISTS, Decided
from dil.sync.rivals import LATEST, Rivals, spelled
from dil.sync.task_log import Step, TaskLog, changed_at
from dil.sync.versions import THEIRS, Version
from dil.tasks.edit import agents_led_by

# A task with an external id may have been entered on two machines. The first entry gives these.
_ORIGIN = ("date", "created_at", "created_on", "created_by", "model")


def merge_task(
    task_id: str, versions: Sequence[Version], log: TaskLog, indexed_statuses: Collection[str]
) -> Document:
    documents = record_merge.newest_first(versions)
    if len(documents) == 1:
        return documents[0]
    remote = next((version.document for version in versions if version.side == THEIRS), None)
    rivals = Rivals(task_id, documents, record_merge.ancestor(versions), remote, log)
    oldest = min(documents, key=lambda d: time_of(d.get("created_at")) or LATEST)
    winners = {key: oldest for key in _ORIGIN if key in oldest.fields}
    holder, lost = claim_merge.decide(rivals)
    if holder:
        winners |= dict.fromkeys(claim_merge.TOGETHER, holder)
    displaced = []
    for key in dict.fromkeys(key for document in documents for key in document.fields):
        is_open = key not in winners and key not in LISTS
        if is_open and (ranked := _latest_first(rivals, key, indexed_statuses)):
            winners[key] = ranked[0]
            displaced += _unrecorded(rivals, key, ranked)
    if "owner" in winners:
        winners["agents"] = winners["owner"]
    elif all(_led_agents(d, task_id) == _led_agents(documents[0], task_id) for d in documents):
        # One machine has put the owner first already, as adoption is about to do here.
        winners["agents"] = documents[0]
    decided = Decided(winners, {key: _removed(rivals.steps(key)) for key in LISTS}, displaced)
    merged = record_merge.merge_records(documents, rivals.base, decided)
    return claim_merge.with_losers(rivals, merged, lost)


def _led_agents(document: Document, task_id: str) -> object:
    if (owner := document.get("owner")) and (agents := agents_led_by(document, owner)):
        document = frontmatter.edit(document, {"agents": agents}, task_id)
    return document.fields.get("agents")


def _latest_first(rivals: Rivals, key: str, indexed_statuses: Collection[str]) -> list[Document]:
    """The versions by their change of a field. Empty if the ledger cannot tell."""
    documents, base, steps = rivals.documents, rivals.base, rivals.steps(key)
    if len({spelled(document, key) for document in documents}) == 1:
        return []
    changed = [d for d in documents if not base or spelled(d, key) != spelled(base, key)]
    # The log outranks the ancestor where it can, since a side may have changed a value back.
    if len(changed) == 1 and any(rivals.when_set(d, key) is None for d in documents):
        return changed
    if steps:

        def when(document: Document) -> tuple[str, int]:
            typed = changed_at(document) or LATEST, len(steps)
            return rivals.when_set(document, key) or typed

        return sorted(documents, key=when, reverse=True)
    if key == "status" and len(indexed_statuses) == 1:
        typed = [d for d in documents if spelled(d, key) not in indexed_statuses]
        return typed if len(typed) == 1 else []
    # The rows of the newest version never came, so its `changed_at` is all there is to go by.
    is_unlogged = not rivals.log.has_seen(rivals.id, documents[0])
    return documents[:1] if is_unlogged and key in documents[0].fields else []


def _unrecorded(rivals: Rivals, key: str, ranked: list[Document]) -> list[str]:
    """The values that lost and were typed by hand, so that no log row remembers them."""
    return [
        record_merge.source_of(document, key)
        for document in ranked[1:]
        if spelled(document, key) not in ("", spelled(ranked[0], key))
        and rivals.when_set(document, key) is None
        and rivals.log.has_seen(rivals.id, document)
    ]


def _removed(steps: list[Step]) -> set[str]:
    """The items that were last taken off a list, not put on it."""
    removed: set[str] = set()
    for step in steps:
        old, new = set(as_list(step.old)), set(as_list(step.new))
        removed = (removed | (old - new)) - (new - old)
    return removed
