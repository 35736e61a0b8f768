"""Whether it is time to converge, by fixed rules."""

import time
from itertools import groupby, islice
from typing import NamedTuple

from dil import clock
from dil.memory.converge.layers import (
    STAMP,
    Layers,
    layers_of,
    notes_under,
    profiles,
    saved_at,
    unconverged,
)
from dil.vault import Vault, cache
from dil.vault.note_table import NOTES, Note

INTERVAL_HOURS = 24
MANY_TOOL_CALLS = 8


class Due(NamedTuple):
    due: bool
    reason: str
    scope: str
    new_notes: int  # written or edited since the last convergence
    unconverged: int  # those, and the ones that it left
    last_converged: str | None


def due(vault: Vault, *, shared: bool = False, ending: bool = False, tool_calls: int = 0) -> Due:
    """Due with new notes and an occasion: a day has passed, the session ends, or a long task."""
    layers = layers_of(vault, shared=shared)

    def judge(db: cache.Database) -> Due:
        last = _last_convergence(db, layers)
        waiting = list(unconverged(vault, db, layers))
        new = sum(_is_newer(vault, note, last) for note in waiting)
        occasion = _occasion(last, ending, tool_calls)
        if not new:
            reason = "no note is newer than the last convergence" if last else "no note is waiting"
        else:
            reason = occasion or f"the last convergence was under {INTERVAL_HOURS} hours ago"
        when = clock.timestamp(last) if last else None
        return Due(bool(new and occasion), reason, layers.scope, new, len(waiting), when)

    return cache.read(vault, judge, NOTES)


def due_line(vault: Vault, db: cache.Database) -> str:
    """One line for the context if the caller's scope is due, else nothing. Needs the view NOTES."""
    if not vault.scope:
        return ""
    layers = layers_of(vault, shared=False)
    last = _last_convergence(db, layers)
    if _occasion(last) and any(_is_newer(vault, n, last) for n in unconverged(vault, db, layers)):
        return "Convergence is due: when the user's work allows, run `dil converge plan`."
    return ""


def _occasion(last: float, ending: bool = False, tool_calls: int = 0) -> str | None:
    if not last:
        return "this scope has never been converged"
    if time.time() - last > INTERVAL_HOURS * 3600:
        return f"over {INTERVAL_HOURS} hours have passed since the last convergence"
    if ending:
        return "the session is ending"
    return f"a task took {tool_calls} tool calls" if tool_calls >= MANY_TOOL_CALLS else None


def _last_convergence(db: cache.Database, layers: Layers) -> float:
    """Its time, or 0. It is read from the files it wrote, so it syncs and is undone with them."""
    written = profiles(db, layers)
    for home in layers.homes:
        archived = notes_under(db, f"{home}archive/", "1 ORDER BY updated DESC")
        for _, of_latest_day in islice(groupby(archived, lambda note: note.updated), 1):
            written += of_latest_day
    stamps = (cache.record(db, note.record).document.get(STAMP) for note in written)
    return max((clock.seconds_of(stamp) or 0 for stamp in stamps), default=0)


def _is_newer(vault: Vault, note: Note, last: float) -> bool:
    return not last or saved_at(vault, note) > last
