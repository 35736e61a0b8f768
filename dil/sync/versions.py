"""The versions of a file, in each of the shapes in which a sync leaves them."""

import re
from collections import Counter
from typing import NamedTuple

from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.text import BOM, in_style_of, lines_of
from dil.sync import text_merge

OURS, THEIRS = "ours", "theirs"
# The marker that may come next, by the part of a conflict that a line is in.
_FOLLOWING = {"": "<", "<": "|=", "|": "=", "=": ">"}
# A union merge takes the last keys and the title as one hunk, and so ends the header twice.
_SECOND_ENDING = r"(?m)^(---\r?\n\r?\n)(# .*\n)((?:\w+:.*\n|  .*\n)+)\1(?=# )"


class Versions(NamedTuple):
    """A file that both sides of a git merge changed. None means that a side has no such file."""

    base: str | None
    ours: str | None
    theirs: str | None  # the remote's


class Version(NamedTuple):
    path: str  # of the file that holds it, which may be a conflict copy
    document: Document
    side: str = ""  # the same for versions that came the same way; OURS or THEIRS from git
    base: Document | None = None

    def with_text(self, text: str) -> "Version":
        return self._replace(document=frontmatter.parse(text))


def split(version: Version) -> list[Version] | None:
    """The versions within one text. None if its conflict markers do not pair up."""
    document = version.document
    if any(fault.code == "conflict-markers" for fault in document.faults):
        parts = _between_markers(document.text)
        if parts is None:
            return None
        base = frontmatter.parse(parts["|"]) if "|" in parts else None
        return [
            Version(version.path, frontmatter.parse(parts[side]), side, base) for side in ("<", "=")
        ]
    if any(fault.code == "repeated-key" for fault in document.faults):
        document = frontmatter.parse(re.sub(_SECOND_ENDING, r"\3\1\2", document.text, count=1))
    repeated = [version.with_text(text) for text in _by_repeated_keys(document)]
    titles = {each.document.get("title") for each in repeated}
    return [_without_repeated_lines(each, titles) for each in repeated] or [version]


def _without_repeated_lines(version: Version, titles: set[str]) -> Version:
    """The merge that repeated the keys may have kept both titles, and doubled execution notes."""
    document = version.document
    body = document.body
    for title in sorted(titles - {document.get("title")}):
        if f"# {document.get('title')}\n" in body:
            body = re.sub(rf"(?m)^# {re.escape(title)}\n", "", body, count=1)
    body = text_merge.without_doubled_notes(body)
    if body == document.body:
        return version
    return version.with_text(
        document.text[: document.body_start] + in_style_of(document.text, body)
    )


def _between_markers(text: str) -> dict[str, str] | None:
    """The whole text of each side, by the marker that opens it. `|` is the common ancestor."""
    parts: dict[str, list[str]] = {"<": [], "|": [], "=": []}
    inside, seen = "", Counter[str]()
    for line in lines_of(text):
        marker = re.match(rf"{BOM}?([<|=>])\1{{6}}(\s|$)", line)
        if marker and marker[1] in _FOLLOWING[inside]:
            inside = marker[1].strip(">")
            seen[marker[1]] += 1
        elif marker and marker[1] in "<>":
            return None
        else:
            for side in inside or parts:
                parts[side].append(line)
    if seen["|"] != seen["<"]:
        del parts["|"]
    return None if inside else {side: "".join(lines) for side, lines in parts.items()}


def _by_repeated_keys(document: Document) -> list[str]:
    """A text for each repetition: the first has each key's first value, and so on."""
    text = document.text
    # Counting lines spares nearly every file a second pass over its header.
    if len(re.findall(r"\n[^\s#-]", text[: document.body_start])) <= len(document.fields):
        return []
    by_key: dict[str, list[frontmatter.Entry]] = {}
    entries = [entry for entry in frontmatter.entries(text) if entry.key]
    for entry in entries:
        by_key.setdefault(entry.key, []).append(entry)
    most = max(map(len, by_key.values()), default=0)
    texts = []
    for turn in range(most if most > 1 else 0):
        own = text
        for entry in reversed(entries):
            same = by_key[entry.key]
            kept = same[min(turn, len(same) - 1)].source if entry is same[0] else ""
            own = own[: entry.start] + kept + own[entry.start + len(entry.source) :]
        texts.append(own)
    return texts
