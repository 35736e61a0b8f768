"""Decide between the claims on a task. Owner, status and lease move together."""

from typing import NamedTuple

from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.values import as_list
from dil.sync.claims import LOST_KEY
from dil.sync.logs import second_after, time_of
from dil.sync.rivals import Rivals, spelled
from dil.sync.task_log import ACTOR, WHO, Step, changed_at, changes_of
from dil.tasks import lease, ledger
from dil.tasks.lease import machine_and_assistant

TOGETHER = ("status", "owner", "agents", *lease.NO_CLAIM)


class Claim(NamedTuple):
    since: str
    holder: str
    until: str
    document: Document


def decide(rivals: Rivals) -> tuple[Document | None, list[Claim]]:
    """The version that gives the keys in TOGETHER, if claims differ; and those that lost."""
    claims = list(filter(None, (_claim_of(rivals, d) for d in rivals.documents)))
    if len({claim.holder for claim in claims}) > 1:
        won = _winner(rivals, claims)
        standing = next(claim.document for claim in claims if claim[:2] == won[:2])
        lost = [claim for claim in claims if claim.holder != won.holder]
    elif len({document.get("claimed_by") for document in rivals.documents}) > 1:
        standing = max(rivals.documents, key=lambda document: _last_taken(rivals, document))
        has_ended_it = any(s.time == changed_at(standing) and not s.new for s in _steps(rivals))
        lost = [] if standing.get("claimed_by") or has_ended_it else claims
    else:
        return None, []
    return standing, [claim for claim in lost if not _was_given_up(rivals, claim)]


def _steps(rivals: Rivals) -> list[Step]:
    """What the agents themselves did with claims, latest first."""
    return [step for step in reversed(rivals.steps("claimed_by")) if step.row[WHO] != ACTOR]


def _claim_of(rivals: Rivals, document: Document) -> Claim | None:
    """The version's claim, or the one under which it was finished."""
    steps = [step for step in _steps(rivals) if step.time <= changed_at(document)]
    holder = document.get("claimed_by")
    if not holder and spelled(document, "status") == "done":
        ends = (step for step in steps if "done" in changes_of(step.row).get("status", ()))
        holder = next((step.old for step in ends), "")
    since = next((step.time for step in steps if step.new == holder), changed_at(document))
    until = time_of(document.get("claimed_until"))
    return Claim(since, holder, until, document) if holder else None


def _winner(rivals: Rivals, claims: list[Claim]) -> Claim:
    """A claim that reached the remote; else the earlier, unless it was over before the later."""
    base, remote = rivals.base, rivals.remote
    is_pushed = remote and not (base and all(base.get(k) == remote.get(k) for k in lease.NO_CLAIM))
    if remote and is_pushed and (pushed := _claim_of(rivals, remote)):
        return pushed
    winner, *others = sorted(claims, key=lambda claim: claim[:3])
    for later in others:
        has_expired = "" < winner.until <= later.since
        if later[:2] == winner[:2] or has_expired or _was_given_up(rivals, winner):
            winner = later
    return winner


def _last_taken(rivals: Rivals, document: Document) -> str:
    """When the version's status, owner or holder last changed."""
    changes = (rivals.when_set(document, key) for key in ("status", "owner", "claimed_by"))
    return max(change[0] if change else changed_at(document) for change in changes)


def _was_given_up(rivals: Rivals, claim: Claim) -> bool:
    """Whether a machine that had seen the claim as it stands released it or took it over."""
    return bool(claim.until) and any(
        time_of(changes_of(step.row).get("claimed_until", ("", ""))[0]) >= claim.until
        for step in _steps(rivals)
        if step.old == claim.holder and step.time > claim.since
    )


def with_losers(rivals: Rivals, merged: Document, lost: list[Claim]) -> Document:
    """Log each lost claim, and name its holder in the task so that it is told."""
    at = second_after(max(rivals.log.last_time(rivals.id), changed_at(merged)))
    losers = set()
    for claim in {claim.holder: claim for claim in lost}.values():
        values = ((key, spelled(claim.document, key), spelled(merged, key)) for key in TOGETHER)
        # A status needs a legal path, which is logged when the merged file is adopted.
        changes = [
            ledger.describe(k, old, new) for k, old, new in values if old != new and k != "status"
        ]
        if changes:
            reason = f"{claim.holder} lost its claim"
            rivals.log.add(at, rivals.id, "update", "; ".join(changes), reason)
            losers.add(machine_and_assistant(claim.holder))
    if not losers:
        return merged
    named = sorted({*as_list(merged.fields.get(LOST_KEY)), *losers})
    return frontmatter.edit(merged, {LOST_KEY: named, "changed_at": at}, rivals.id)
