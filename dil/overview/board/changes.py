"""The logs' rows in a person's words."""

import re
from typing import NamedTuple

from dil.overview.history import Event

_BY_ACTION = {"create": "added", "relocate": "moved", "retire": "retired", "delete": "deleted"}
_BY_CHANGE = {
    r"status: *\w+ *-> *done": "finished",
    r"status: *\w+ *-> *cancelled": "cancelled",
    r"status: *\w+ *-> *blocked": "blocked",
    r"claimed_by: \S*->[^;\s]": "claimed",
    r"claimed_by: ": "let go of",
    r"^claimed_until: [^;]*$": "worked on",
}
# What a tool logs when its caller gives no reason.
_STOCK_REASON = r"dil [a-z]|\w+_t(ool|ask)\b|remember$|create memory via|lease renewed"


class Change(NamedTuple):
    at: str
    actor: str
    verb: str
    fields: str
    reason: str


def worded(event: Event) -> Change:
    reason = "" if re.match(_STOCK_REASON, event.reason) else event.reason
    if event.action in _BY_ACTION:
        return Change(event.at, event.actor, _BY_ACTION[event.action], "", reason)
    verbs = (verb for shape, verb in _BY_CHANGE.items() if re.search(shape, event.change))
    fields = "; ".join(part for part in event.change.split("; ") if not part.startswith("claimed_"))
    fields = re.sub("->(?=;|$)", "->none", fields.replace(": ->", ": none->")).replace("->", " → ")
    return Change(event.at, event.actor, next(verbs, "changed"), fields, reason)


def why_blocked(newest_first: list[Event]) -> str:
    return next((c.reason for c in map(worded, newest_first) if c.verb == "blocked"), "")
