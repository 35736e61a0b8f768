"""Where in a file's text a message goes. Nothing here touches the disk."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dil.errors import Refused
from dil.markdown import frontmatter, sections
from dil.markdown.sections import Section
from dil.markdown.text import line_at
from dil.memory.broadcast.message import Message, ends_in_fence
from dil.memory.words import is_unspaced, words

# A link's address, an HTML tag and an anchor are no part of what a heading says.
_MARKUP = r"(?<=\])\([^()]*\)|</?(?:a|b|i|u|em|strong|code|span)\b[^<>]*>|\{#[^{}]*\}"
# `dil install` marks its block in AGENTS.md with these, and must find them again.
_BLOCK_MARKER = r"<!-- DIL_\w+ -->"


class Placed(NamedTuple):
    text: str  # the whole file
    end: int  # where the message ends in it
    replaced: str | None  # the section that was there, or None if the message was appended


def place(text: str, message: Message) -> Placed:
    """Replace the section that a checked message names, or append the message."""
    document = frontmatter.parse(text)
    for fault in document.faults:
        if fault.code == "conflict-markers":
            cause = f"line {fault.line} starts an unmerged conflict"
            raise Refused(fault.code, cause, "Keep one side and delete the markers.")
    commented = set(_commented_lines(text))
    headings = [
        section
        for section in sections.sections(text, document.body_start)
        if section.level == 2
        and text[section.start : section.body_start].lstrip()[0] == "#"
        and section.start not in commented
    ]
    found = _candidates(headings, message)
    if len(found) > 1:
        listed = ", ".join(f"{s.title!r} (line {line_at(text, s.start)})" for s in found)
        remedy = "Give the exact heading as the key, or merge sections that share one."
        raise Refused("ambiguous", f"several sections match: {listed}", remedy)
    if (not found or found[0].end == len(text)) and ends_in_fence(text):
        raise Refused("open-fence", "a code fence in the file never closes", "Close it.")
    if not found:
        new = sections.append_block(text, f"{message.content}\n")
        return Placed(new, len(new), None)
    return _replace(text, found[0], message.content)


def _commented_lines(text: str) -> Iterator[int]:
    """The offsets of lines inside an HTML comment. To replace one would take the comment's end."""
    inside: list[int] = []
    for offset, line in sections.prose_lines(text):
        if inside or line.lstrip().startswith("<!--"):
            inside.append(offset)
        if "-->" in line:
            yield from inside
            inside = []


def _replace(text: str, section: Section, content: str) -> Placed:
    lines = sections.prose_lines(text[: section.end], section.body_start)
    markers = (
        offset
        for offset, line in lines
        if re.fullmatch(_BLOCK_MARKER, line.strip()) and line.strip() not in content
    )
    cut = next(markers, len(text))
    whole = section._replace(body_start=section.start, end=min(section.end, cut))
    new = sections.replace_content(text[:cut], whole, content) + text[cut:]
    end = len(new[: whole.end + len(new) - len(text)].rstrip())
    return Placed(new, end, text[whole.start : whole.end])


def _candidates(headings: list[Section], message: Message) -> list[Section]:
    """The sections that the first rule with any match picks."""
    own, key = _said(sections.sections(message.content)[0].title), _said(message.key)
    said = [(section, _said(section.title)) for section in headings]
    enough = any if message.match_any else all
    return (
        [section for section, heading in said if heading == own]
        or [section for section, heading in said if heading == key]
        or [section for section, heading in said if enough(_holds(heading, word) for word in key)]
    )


def _said(title: str) -> list[str]:
    """A heading's words. One that is all decoration, such as an emoji, is its own word."""
    return words(re.sub(_MARKUP, "", title)) or [title.lstrip("# ")]


def _holds(heading: list[str], word: str) -> bool:
    return any(word in part for part in heading) if is_unspaced(word) else word in heading
