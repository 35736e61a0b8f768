"""Wikilinks, in the forms that Obsidian writes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dil.markdown.sections import prose_lines
from dil.markdown.values import as_key


class Link(NamedTuple):
    target: str  # without heading, block or alias
    start: int
    end: int


def wikilinks(text: str, start: int = 0) -> Iterator[Link]:
    """The links outside code."""
    if "[[" not in text:
        return
    for offset, line in prose_lines(text, start):
        if "[[" in line:
            for found in re.finditer(r"`[^`]*`|\[\[([^\[\]|#]*+)[^\[\]]*+\]\]", line):
                if target := (found[1] or "").rstrip("\\").strip():
                    yield Link(target, offset + found.start(), offset + found.end())


def link_key(target: str) -> str:
    """The form in which a link's target and a record's names are compared."""
    return as_key(target).removesuffix(".md")


def link_to(path: str) -> str:
    return f"[[{path.removesuffix('.md')}]]"
