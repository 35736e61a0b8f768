"""Who holds a task, and until when."""

import re
import time
from typing import NamedTuple

from dil import clock
from dil.errors import BadInput
from dil.markdown.durations import as_seconds
from dil.tasks.model import Task
from dil.vault import Vault

DEFAULT = "4h"
LONGEST = 365 * 86400
# `claimed_for` is the lease's length, and is written only where that is not the default.
NO_CLAIM = dict.fromkeys(("claimed_by", "claimed_until", "claimed_for"))


class Invitation(NamedTuple):
    """Whether a handoff lets the caller take a task that another owns."""

    holds: bool
    remedy: str = ""  # if it does not


def claimant(vault: Vault) -> str:
    """`machine/assistant/session`. The session is escaped, since it goes into log rows."""
    session = re.sub(r"[^\w.:-]", lambda c: f"%{ord(c[0]):02x}", vault.session or "", flags=re.A)
    return f"{vault.require_scope()}/{session}".removesuffix("/")


def machine_and_assistant(claimant: str) -> str:
    return "/".join(claimant.split("/")[:2])


def holder(task: Task) -> str:
    """The `machine/assistant` whose claim is on the task, expired or not. Empty if none is."""
    return "" if task.has_ended else machine_and_assistant(task.claimed_by)


def has_expired(task: Task) -> bool:
    """A lease whose end cannot be read has not expired: that would be a guess."""
    end = clock.seconds_of(task.claimed_until)
    return bool(holder(task)) and end is not None and end <= time.time()


def is_held(task: Task) -> bool:
    return bool(holder(task)) and not has_expired(task)


def described(task: Task) -> str:
    return f"{task.id} is claimed by {task.claimed_by} until {task.claimed_until or 'released'}"


def new_claim(vault: Vault, length: str) -> dict[str, str | None]:
    """The header values of a claim that starts now."""
    seconds = as_seconds(length)
    if not seconds or seconds > LONGEST:
        remedy = "Give a number and a unit, such as 30m, 4h or 2d, of up to a year."
        raise BadInput("bad-lease", f"{length[:100]!r} is not the length of a lease", remedy)
    return {
        "claimed_by": claimant(vault),
        "claimed_until": clock.timestamp(time.time() + seconds),
        "claimed_for": None if seconds == as_seconds(DEFAULT) else length.strip(),
    }


def renewed(task: Task, length: str) -> dict[str, str | None]:
    """The lease's new end, which is never earlier than the old."""
    seconds = min(as_seconds(length) or as_seconds(DEFAULT) or 0, LONGEST)
    end = time.time() + seconds
    is_later = end > (clock.seconds_of(task.claimed_until) or 0)
    return {"claimed_until": clock.timestamp(end)} if is_later else {}
