"""Handoff notes: what one says, and where they are kept."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dil import clock
from dil.markdown import sections
from dil.markdown.document import Document
from dil.markdown.durations import as_seconds
from dil.markdown.values import as_day, as_list, as_word
from dil.vault import Vault, layout, records

FOLDER = "handoffs"
NONE = "(none)"
_DAY = 86400


class HandoffNote(NamedTuple):
    task_id: str
    path: str
    from_scope: str
    to_scope: str
    created_at: str
    pending_steps: list[str]
    referenced_files: list[str]
    title: str
    context: str
    requesting_actor: str
    permitted_paths: list[str]
    allowed_actions: list[str]
    expiry: str  # free text

    @property
    def age_order(self) -> tuple[float, int, str]:
        """Sorts the newest last. Of two from one second, the later has the longer name."""
        return clock.seconds_of(self.created_at) or 0, len(self.path), self.path

    @property
    def expires_at(self) -> float | None:
        """A time, the end of a UTC day, or a length such as `2d`. None if it is none of those."""
        if (length := as_seconds(self.expiry)) is not None:
            return self.age_order[0] + length
        moment = clock.seconds_of(self.expiry.removesuffix("UTC").strip())
        if moment is not None and ":" in self.expiry:
            return moment
        start = clock.seconds_of(as_day(self.expiry) or "")
        return None if start is None else start + _DAY

    def has_expired(self, now: float) -> bool:
        return self.expires_at is not None and self.expires_at <= now


def read(path: str, document: Document) -> HandoffNote:
    text = document.body
    # The first of each heading counts, so that the free text at the end cannot speak for them.
    found = {as_word(section.title): section for section in reversed(sections.sections(text))}
    under = {name: text[section.body_start : section.end] for name, section in found.items()}
    granted = _entries(under.get("authorization", ""))
    return HandoffNote(
        task_id=document.get("task_id"),
        path=path,
        from_scope=document.get("from_scope"),
        to_scope=document.get("to_scope") or "/".join(path.split("/")[:2]),
        created_at=document.get("created_at"),
        pending_steps=_items(under.get("pending_steps", "")),
        referenced_files=_items(under.get("referenced_files", "")),
        title=document.get("title"),
        context=text[found["context"].body_start :].strip() if "context" in found else "",
        requesting_actor=" ".join(granted.get("requesting_actor", ())),
        permitted_paths=granted.get("permitted_paths", []),
        allowed_actions=as_list(",".join(granted.get("allowed_actions", ())).lower()),
        expiry=" ".join(granted.get("expiry", ())),
    )


def _items(text: str) -> list[str]:
    return re.findall(r"(?m)^[ \t]*(?:[-*+]|\d+[.)])[ \t]+(\S(?:.*\S)?)", text)


def _entries(text: str) -> dict[str, list[str]]:
    """Each `- key: value` with its value and the items that are indented below it."""
    entries = re.findall(r"(?m)^[-*+] +(\w+):(.*)((?:\n[ \t]+.*)*)", text)
    return {
        key: [item.strip("`\"'") for item in (value.strip(), *_items(below)) if item]
        for key, value, below in entries
    }


def in_scope(vault: Vault, scope: str, mentioning: str) -> Iterator[HandoffNote]:
    """The scope's handoff notes in which some text occurs. Retired ones do not count."""
    from dil.markdown import frontmatter

    for name in sorted(vault.names(f"{scope}/{FOLDER}")):
        path = f"{scope}/{FOLDER}/{name}"
        if (
            not name.endswith(".md")
            or layout.is_bookkeeping(path)
            or layout.conflict_original(path)
        ):
            continue
        text = records.read_text(vault, path)
        if isinstance(text, str) and mentioning.lower() in text.lower():
            document = frontmatter.parse(text)
            if as_word(document.get("status")) not in ("retired", "trashed"):
                yield read(path, document)
