"""Headings and the text under them, blind to what stands in fenced code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dil.markdown.text import BOM, in_style_of, line_at, lines_of, terminated
from dil.markdown.values import as_key


class Section(NamedTuple):
    """Offsets into the text. A section runs to the next heading of its own or a higher level."""

    level: int
    title: str
    start: int
    body_start: int
    end: int


def prose_lines(text: str, offset: int = 0) -> Iterator[tuple[int, str]]:
    """The offset and text of each line outside fenced code."""
    fence, in_list = "", False
    for line in lines_of(text[offset:]):
        bare = line.strip()
        # A fence that a list item opened ends with the item, closed or not.
        if fence and in_list and bare and line[0] not in " \t":
            fence = ""
        if fence:
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
        elif bare.startswith(("```", "~~~")) and (opening := re.match(r"`{3,}(?!.*`)|~{3,}", bare)):
            fence, in_list = opening[0], line.startswith(("  ", "\t"))
        else:
            yield offset, line
        offset += len(line)


def _headings(text: str, start: int) -> Iterator[tuple[int, str, int, int]]:
    before, before_at = "", 0
    for offset, line in prose_lines(text, start):
        if line[0] == "#" and (found := re.match(r"(#{1,6})(?:[ \t]+(.*))?$", line.rstrip())):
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
    return terminated(text[:start]) + in_style_of(text, content.rstrip() + "\n") + text[end:]


def append_to(text: str, heading: str, block: str, start: int = 0) -> str:
    """Add `block` after the last line of the `##` section, which is made at the end if absent."""
    found = named(text, f"## {heading}", start)
    if not found:
        return append_block(text, f"## {heading}\n{block}")
    at = _content_end(text, found[0])
    gap = "\n" if at == found[0].end < len(text) else ""
    return terminated(text[:at]) + in_style_of(text, block + gap) + text[at:]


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
