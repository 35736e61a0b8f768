"""What an agent hands back: the profiles that it rewrote, and the notes that they replace."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from dil.errors import BadInput, Conflict
from dil.markdown.text import BOM
from dil.results import plain
from dil.vault import files, schemas

SHAPE = '{"profiles": [{"path", "based_on", "text"}], "archive": [{"path", "based_on"}]}'
# A digest may be cut to this length, as the plan's text form does.
SHORT_DIGEST = 12


class Rewrite(NamedTuple):
    """The new text of a profile."""

    path: str
    based_on: str | None  # the digest of the profile that was read, or None for a new one
    text: str


class Source(NamedTuple):
    """A note to archive, and the digest that the plan gave for it."""

    path: str
    based_on: str


class Proposal(NamedTuple):
    """What a convergence writes and archives, all or nothing."""

    profiles: Sequence[Rewrite] = ()
    archive: Sequence[Source] = ()


def from_json(text: str) -> Proposal:
    try:
        return from_data(json.loads(text.removeprefix(BOM)))
    except (ValueError, RecursionError) as error:
        raise BadInput("bad-json", f"The proposal is not JSON: {error}", f"Give {SHAPE}.") from None


def from_data(data: Any) -> Proposal:
    if violations := schemas.violations("convergence", data):
        causes = "; ".join(violation.message for violation in violations[:5])
        raise BadInput("bad-proposal", f"The proposal is malformed: {causes}", f"Give {SHAPE}.")
    return Proposal(
        [Rewrite(p["path"], p.get("based_on"), p["text"]) for p in data.get("profiles", ())],
        [Source(source["path"], source["based_on"]) for source in data.get("archive", ())],
    )


def save_draft(path: str, draft: Proposal) -> None:
    """Over an empty file or an earlier proposal, but over nothing else."""
    if (old := files.read_text(path)) and old.strip():
        try:
            from_json(old)
        except BadInput:
            cause = f"{path} exists and is not a proposal"
            raise Conflict("exists", cause, "Give --draft another file.", path) from None
    files.replace(path, f"{json.dumps(plain(draft), ensure_ascii=False, indent=1)}\n".encode())


def digest_of(text: str) -> str:
    return str(files.digest(text.encode()))


def is_current(based_on: str | None, text: str | None) -> bool:
    """Whether the digest is that of a file with this text. None stands for no file."""
    if based_on is None or text is None:
        return based_on is text
    return len(based_on) >= SHORT_DIGEST and digest_of(text).startswith(based_on)
