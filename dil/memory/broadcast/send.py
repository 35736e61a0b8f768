"""Write a message to each target under that target's own lock, keeping what it replaces."""

import os
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple, NotRequired, TypedDict

from dil.errors import BadInput, Conflict, DilError, explain
from dil.markdown.text import shorten
from dil.memory.broadcast.hosts import Target, unread_warning
from dil.memory.broadcast.message import Message, checked
from dil.memory.broadcast.placing import Placed, place
from dil.memory.broadcast.targets import distinct
from dil.results import Proof, Receipt
from dil.vault import excerpts, files, locate
from dil.vault.lock import locked
from dil.vault.transaction import ATTEMPTS


class Delivery(TypedDict):
    workspace: str
    file: str
    status: Literal["updated", "appended", "would_update", "would_append", "error"]
    path: NotRequired[str]
    reason: NotRequired[str]  # in place of the path, for an error
    backup: NotRequired[str]  # the file that holds the replaced section
    warning: NotRequired[str]


class Broadcast(NamedTuple):
    ok: bool
    dry_run: bool
    results: list[Delivery]
    receipt: Receipt


def broadcast(message: Message, targets: Sequence[Target], *, dry_run: bool = False) -> Broadcast:
    """Put the section into every target. One that fails does not stop the others."""
    message = checked(message)
    results, receipt = [], []
    for target in distinct(targets):
        delivery = Delivery(workspace=target.workspace, file=target.file, status="error")
        try:
            receipt.append(_deliver(message, target, delivery, dry_run))
        except (DilError, OSError) as failure:
            error = failure if isinstance(failure, DilError) else explain(failure)
            delivery["reason"] = ". ".join(filter(None, [error.message, error.remedy]))
        results.append(delivery)
    return Broadcast(len(receipt) == len(results), dry_run, results, receipt)


def _deliver(message: Message, target: Target, delivery: Delivery, dry_run: bool) -> Proof:
    real = _real_path(target)
    files.require_writable(real)
    if dry_run:
        old = files.read_text(real)
        placed = _placed(real, old, message)
        proof = _proof(target, old, placed.text, message)
        delivery["status"] = "would_append" if placed.replaced is None else "would_update"
    else:
        placed, backup, proof = _write(real, target, message)
        delivery["status"] = "appended" if placed.replaced is None else "updated"
        if backup:
            delivery["backup"] = backup
    delivery["path"] = target.path
    if warning := unread_warning(target, placed.text[: placed.end]):
        delivery["warning"] = warning
    return proof


def _proof(target: Target, old: str | None, new: str, message: Message) -> Proof:
    action = "create" if old is None else "unchanged" if new == old else "update"
    excerpt = shorten(place(new, message).replaced or "", excerpts.WIDTH)
    return Proof(target.path, action, files.digest(new.encode()), excerpt)


def _real_path(target: Target) -> str:
    if not os.path.isdir(os.path.expanduser(target.workspace)):
        raise BadInput("no-workspace", "workspace not found", "")
    if os.path.isabs(target.file) or os.path.normpath(target.file).split("/")[0] == "..":
        remedy = "Name it from the workspace, such as MEMORY.md."
        raise BadInput("outside-workspace", "the file is outside the workspace", remedy)
    return os.path.realpath(target.path)


def _placed(real: str, old: str | None, message: Message) -> Placed:
    placed = place(old or "", message)
    if len(placed.text.encode()) > files.MAX_FILE_BYTES:
        raise files.too_large(real)
    return placed


def _write(real: str, target: Target, message: Message) -> tuple[Placed, str | None, Proof]:
    """Returns what was placed, the file that holds the replaced text if any, and the proof."""
    state = os.path.join(locate.user_folder("state"), "broadcast")
    os.makedirs(state, 0o700, exist_ok=True)
    own = os.path.join(state, str(files.digest(os.fsencode(real)))[:16])
    with locked(f"{own}.lock"):
        for _ in range(ATTEMPTS):
            old = files.read_text(real)
            placed = _placed(real, old, message)
            if placed.text == old:
                return placed, None, _proof(target, old, placed.text, message)
            backup = None if placed.replaced is None else _save(own, placed.replaced)
            # The agent that owns the file takes no lock, and may have saved it meanwhile.
            if files.read_text(real) == old:
                files.replace(real, placed.text.encode())
                return placed, backup, _proof(target, old, files.read_text(real) or "", message)
    raise Conflict("changed-meanwhile", "the file kept changing", "Let its editor finish.")


def _save(folder: str, section: str) -> str:
    data = section.encode()
    path = f"{folder}/{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{files.digest(data):.8}.md"
    files.replace(path, data)
    return path
