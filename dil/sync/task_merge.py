"""Merge the versions of one task, with the log as the witness of who changed what, and when."""

from collections.abc import Sequence
from typing import NamedTuple

from dil.markdown import frontmatter, tables
from dil.markdown.document import Document
from dil.markdown.values import as_list
from dil.sync import record_merge, task_log
from dil.sync.claims import LOST_KEY, machine_and_assistant
from dil.sync.logs import second_after, time_of
from dil.sync.record_merge import Decided
from dil.sync.task_log import Step, TaskLog, changed_at
from dil.sync.versions import THEIRS, Version
from dil.tasks import lease, ledger
from dil.tasks.edit import logged_value

_MOVE_TOGETHER = ("status", "owner", "agents", *lease.NO_CLAIM)
# The same task may have been entered on two machines, if its id is external.
_ORIGIN = ("date", "created_at", "created_on", "created_by", "model")


class _Claim(NamedTuple):
    since: str
    holder: str
    until: str
    document: Document


class _Merge(NamedTuple):
    id: str
    documents: list[Document]  # newest first
    base: Document | None
    log: TaskLog
    indexed_statuses: Sequence[str]

    def steps(self, key: str) -> list[Step]:
        return self.log.steps(self.id, key)


def merge_task(
    task_id: str, versions: Sequence[Version], log: TaskLog, indexed_statuses: Sequence[str]
) -> Document:
    """The merged task. A claim that lost is noted in it and in the log."""
    documents = record_merge.newest_first(versions)
    if len(documents) == 1:
        return documents[0]
    merge = _Merge(task_id, documents, record_merge.ancestor(versions), log, indexed_statuses)
    keys = dict.fromkeys(key for document in documents for key in document.fields)
    oldest = min(documents, key=lambda d: time_of(d.get("created_at")) or "~")
    winners = {key: oldest for key in _ORIGIN if key in oldest.fields}
    remote = next((version.document for version in versions if version.side == THEIRS), None)
    holder, losers = _claim_holder(merge, remote)
    if holder:
        winners |= dict.fromkeys(_MOVE_TOGETHER, holder)
    displaced = []
    for key in keys:
        is_open = key not in winners and key not in record_merge.LISTS
        if is_open and (ranked := _ranked(merge, key)):
            winners[key] = ranked[0]
            displaced += _unrecorded(merge, key, ranked)
    if "owner" in winners:
        winners["agents"] = winners["owner"]
    removed = {key: _removed(merge.steps(key)) for key in record_merge.LISTS}
    merged = record_merge.merge_records(documents, merge.base, Decided(winners, removed, displaced))
    return _with_losers(merge, merged, losers) if losers else merged


def _value(document: Document, key: str) -> str:
    """A field as a log row spells it."""
    cells = tables.split_row(tables.render_row([logged_value(document, key).replace("->", "→")]))
    return cells[0] if cells else ""


def _rank(steps: list[Step], document: Document, key: str) -> tuple[str, int] | None:
    """When the version's value was set, and by which step. None if the log does not have it."""
    value, until = _value(document, key), changed_at(document) or "~"
    for number, step in reversed(list(enumerate(steps))):
        if step.new == value and step.time <= until:
            return max(earlier.time for earlier in steps[: number + 1]), number
    unseen = [*steps[:1], *(step for step in steps if step.time > until)]
    return ("", -1) if any(step.old == value for step in unseen) else None


def _ranked(merge: _Merge, key: str) -> list[Document]:
    """The versions from the latest change of a field to the earliest, if that can be told."""
    documents, steps = merge.documents, merge.steps(key)
    if len({_value(document, key) for document in documents}) == 1:
        return []
    if merge.base:
        changed = [d for d in documents if _value(d, key) != _value(merge.base, key)]
        if len(changed) == 1 and _rank(steps, changed[0], key) is None:
            return changed
    if steps:
        # A value that the log lacks was typed by hand, after that version's last logged change.
        return sorted(
            documents,
            key=lambda d: _rank(steps, d, key) or (changed_at(d) or "~", len(steps)),
            reverse=True,
        )
    if key == "status" and len(set(merge.indexed_statuses)) == 1:
        return [d for d in documents if _value(d, key) not in merge.indexed_statuses]
    is_unlogged = not merge.log.has_seen(merge.id, documents[0])
    return documents[:1] if is_unlogged and key in documents[0].fields else []


def _unrecorded(merge: _Merge, key: str, ranked: list[Document]) -> list[str]:
    """The values that lost and were typed by hand, so that no log row would remember them."""
    steps = merge.steps(key)
    return [
        record_merge.source_of(document, key)
        for document in ranked[1:]
        if _value(document, key) not in ("", _value(ranked[0], key))
        and _rank(steps, document, key) is None
        and merge.log.has_seen(merge.id, document)
    ]


def _removed(steps: list[Step]) -> set[str]:
    removed: set[str] = set()
    for step in steps:
        old, new = set(as_list(step.old)), set(as_list(step.new))
        removed = (removed | (old - new)) - (new - old)
    return removed


def _claim_holder(merge: _Merge, remote: Document | None) -> tuple[Document | None, list[_Claim]]:
    """The version whose owner, status and lease stand, if claims differ; and those that lost."""
    documents = merge.documents
    claims = sorted(filter(None, (_claim_of(merge, d) for d in documents)), key=lambda c: c[:3])
    if len({claim.holder for claim in claims}) < 2:
        if len({document.get("claimed_by") for document in documents}) == 1:
            return None, []
        ranks = [(merge.steps(key), key) for key in ("status", "owner", "claimed_by")]

        def last_change(d: Document) -> str:
            return max((_rank(steps, d, key) or (changed_at(d),))[0] for steps, key in ranks)

        latest = max(documents, key=last_change)
        is_open = not latest.get("claimed_by") and not _has_let_go(merge, latest)
        return latest, [c for c in claims if is_open and not _was_given_up(merge, c)]
    winner = claims[0]
    for later in claims[1:]:
        has_expired = bool(winner.until) and winner.until <= later.since
        if has_expired or _was_given_up(merge, winner):
            winner = later
    if remote and (pushed := _claim_of(merge, remote)):
        before = merge.base and (merge.base.get("claimed_by"), merge.base.get("claimed_until"))
        winner = pushed if (pushed.holder, remote.get("claimed_until")) != before else winner
    same = (claim.document for claim in claims if claim[:2] == winner[:2])
    newest = max(same, key=lambda document: (changed_at(document), document.text))
    lost = [c for c in claims if c.holder != winner.holder and not _was_given_up(merge, c)]
    return newest, lost


def _claim_of(merge: _Merge, document: Document) -> _Claim | None:
    """The version's claim, or the one under which it was finished."""
    steps = [step for step in merge.steps("claimed_by") if step.row[task_log.WHO] != task_log.ACTOR]
    holder, until = document.get("claimed_by"), time_of(document.get("claimed_until"))
    if not holder and logged_value(document, "status") == "done":
        ends = (s for s in reversed(steps) if "->done" in s.row[task_log.CHANGES])
        holder = next((step.old for step in ends if step.time <= changed_at(document)), "")
    made = (s.time for s in reversed(steps) if s.new == holder and s.time <= changed_at(document))
    return _Claim(next(made, changed_at(document)), holder, until, document) if holder else None


def _has_let_go(merge: _Merge, document: Document) -> bool:
    """Whether the version's last change ended a claim that it knew of."""
    return any(s.time == changed_at(document) and not s.new for s in merge.steps("claimed_by"))


def _was_given_up(merge: _Merge, claim: _Claim) -> bool:
    """Whether a machine that had seen the claim as it stands released it or took it over."""
    return bool(claim.until) and any(
        step.old == claim.holder
        and step.time > claim.since
        and step.row[task_log.WHO] != task_log.ACTOR
        and time_of(task_log.changes_of(step.row).get("claimed_until", ("", ""))[0]) >= claim.until
        for step in merge.steps("claimed_by")
    )


def _with_losers(merge: _Merge, merged: Document, losers: list[_Claim]) -> Document:
    at = second_after(max(merge.log.last_time(merge.id), changed_at(merged)))
    noted = as_list(merged.fields.get(LOST_KEY))
    for claim in {claim.holder: claim for claim in losers}.values():
        values = ((key, _value(claim.document, key), _value(merged, key)) for key in _MOVE_TOGETHER)
        changes = [ledger.describe(*v) for v in values if v[1] != v[2] and v[0] != "status"]
        if changes:
            merge.log.add(
                at, merge.id, "update", "; ".join(changes), f"{claim.holder} lost its claim"
            )
            noted.append(machine_and_assistant(claim.holder))
    if merge.log.last_time(merge.id) != at:
        return merged
    return frontmatter.edit(merged, {LOST_KEY: sorted(set(noted)), "changed_at": at}, merge.id)
