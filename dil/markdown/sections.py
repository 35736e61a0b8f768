"""Headings and the text under them, blind to what stands in fenced code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dil.errors import BadInput
from dil.markdown.text import BOM, in_style_of, indent_of, line_at, lines_of, terminated
from dil.markdown.values import as_key

_LIST_ITEM = re.compile(r"([-*+]|\d{1,9}[.)])(\s|$)")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]++(.*))?$")


class Section(NamedTuple):
    """Offsets into the text. A section runs to the next heading of its own or a higher level."""

    level: int
    title: str
    start: int
    body_start: int
    end: int


def _prose(text: str, offset: int) -> Iterator[tuple[int, str, bool]]:
    """The offset and text of each line outside fenced code, and whether a list item holds it."""
    fence, margin, in_list = "", 0, False
    for line in lines_of(text[offset:]):
        bare = line.strip()
        if bare and (in_list or not fence) and not line.startswith(("  ", "\t")):
            # A fence that a list item opened ends with the item, closed or not.
            fence, in_list = "", _LIST_ITEM.match(bare) is not None
        if fence:
            if bare.startswith(fence) and not bare.strip(fence[0]) and indent_of(line) < margin + 4:
                fence = ""
        elif (opening := _FENCE.match(bare)) and (in_list or indent_of(line) < 4):
            fence, margin = opening[0], indent_of(line)
        else:
            yield offset, line, in_list
        offset += len(line)


def prose_lines(text: str, offset: int = 0) -> Iterator[tuple[int, str]]:
    """The offset and text of each line outside fenced code."""
    return ((at, line) for at, line, _ in _prose(text, offset))


def _headings(text: str, start: int) -> Iterator[tuple[int, str, int, int]]:
    before, before_at = "", 0
    for offset, line, in_list in _prose(text, start):
        if not in_list and (found := _HEADING.match(line.rstrip())):
            title = (found[2] or "").strip()
            unclosed = title.rstrip("#")
            title = unclosed.rstrip() if unclosed[-1:] in ("", " ", "\t") else title
            yield len(found[1]), title, offset, offset + len(line)
        elif (
            line[0] in "=-"
            and before_at + len(before) == offset
            and re.fullmatch(r"={3,}|-{3,}", line.rstrip())
            and re.match(r"(?!\d+[.)] )\w", before)
        ):
            yield 1 if line[0] == "=" else 2, before.strip(), before_at, offset + len(line)
        before, before_at = line, offset


def sections(text: str, start: int = 0) -> list[Section]:
    """Every section from `start`, which is the start of the body if the text has a header."""
    found: list[Section] = []
    unended: list[int] = []
    for level, title, at, body_at in _headings(text, max(start, int(text.startswith(BOM)))):
        while unended and found[unended[-1]].level >= level:
            index = unended.pop()
            found[index] = found[index]._replace(end=at)
        unended.append(len(found))
        found.append(Section(level, title, at, body_at, len(text)))
    return found


def named(text: str, heading: str, start: int = 0) -> list[Section]:
    """The sections with this heading, whatever its case. `## Notes` also fixes the level."""
    marks, title = re.findall(r"^(?:(#+)\s+)?(.*)", heading.strip(), re.DOTALL)[0]
    return [
        section
        for section in sections(text, start)
        if as_key(section.title) == as_key(title) and len(marks) in (0, section.level)
    ]


def _content_end(text: str, section: Section) -> int:
    """Where the section's last line with anything on it ends."""
    last = section.start + len(text[section.start : section.end].rstrip())
    return text.find("\n", last) + 1 or len(text)


def replace_content(text: str, section: Section, content: str) -> str:
    """Put `content` under the heading, keeping the blank lines around the old content."""
    end = max(_content_end(text, section), section.body_start)
    old = text[section.body_start : end]
    start = section.body_start + old.rfind("\n", 0, len(old) - len(old.lstrip())) + 1
    new = terminated(text[:start]) + in_style_of(text, content.rstrip() + "\n") + text[end:]
    next_heading = section.end + len(new) - len(text)
    headings = (at for _, _, at, _ in _headings(new, section.start))
    if section.end < len(text) and next_heading not in headings:
        message = f"The text would swallow the heading that follows {section.title!r}"
        remedy = "Close its ``` code fence, or start that heading at the left margin."
        raise BadInput("open-block", message, remedy)
    return new


def append_to(text: str, heading: str, block: str, start: int = 0) -> str:
    """Add `block` after the last line of the `##` section, which is made at the end if absent."""
    found = named(text, f"## {heading}", start)
    if not found:
        return append_block(text, f"## {heading}\n{block}")
    at, end = _content_end(text, found[0]), found[0].end
    gap = "\n" if at == end < len(text) else ""
    # An indented heading would become part of a list that the block ends with.
    rest = text[at:end] + text[end:].lstrip(" ")
    return terminated(text[:at]) + in_style_of(text, block + gap) + rest


def append_block(text: str, block: str) -> str:
    """Add `block` at the end, after a blank line."""
    text = terminated(text)
    gap = "" if not text.lstrip(BOM) or text.endswith(("\n\n", "\n\r\n")) else "\n"
    return text + in_style_of(text, gap + block)


def conflict_marker(text: str) -> int | None:
    """The line of the first git conflict that stands outside fenced code."""
    if "<<<<<<<" not in text or "\n>>>>>>>" not in text:
        return None
    starts = (at for at, line in prose_lines(text) if re.match(r"\ufeff?<{7}(\s|$)", line))
    at = next(starts, None)
    return None if at is None else line_at(text, at)
