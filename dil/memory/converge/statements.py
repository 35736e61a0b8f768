"""A profile's text as statements: one to a line, each with the links that it rests on."""

import re
from typing import NamedTuple

from dil.markdown import sections
from dil.markdown.links import wikilinks
from dil.markdown.text import lines_of
from dil.memory.words import words

_TRACE = r"(?i)\(Updated ([^,()]*), was:? ((?:`[^`]*`|[^()`]|\([^()]*\))+)\)"
_LIST_MARK = r"^[\s>]*(?:(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?)?"
_TABLE_RULE = r"(?=.*-)(?=.*\|)[\s|:-]+"
# A line of links and no words but these gives the sources of its section.
_LABELS = {"source", "sources", "from", "see", "also", "and", "based", "on", "来源", "出典"}


class Trace(NamedTuple):
    day: str
    was: str


class Statement(NamedTuple):
    line: int
    heading: str
    text: str  # without its list mark and links
    claim: str  # that, without its traces
    traces: list[Trace]
    links: list[str]  # on its own line
    cites: list[str]  # those, and the ones for its section
    is_label: bool  # a heading, a table's header or a line of sources, which needs no link


class _Section(NamedTuple):
    level: int
    title: str
    links: list[str]


def without_links(text: str) -> str:
    kept, start = [], 0
    for link in wikilinks(text):
        kept.append(text[start : link.start].rstrip(" "))
        start = link.end
    return "".join([*kept, text[start:]])


def statements(text: str) -> list[Statement]:
    """Every line that says or cites something. A section's links hold for its subsections too."""
    prose = dict(sections.prose_lines(text))
    headings = {section.start: section for section in sections.sections(text)}
    lines = lines_of(text)
    enclosing = [_Section(0, "", [])]
    found: list[tuple[Statement, list[_Section]]] = []
    offset = 0
    lead_in: list[str] = []
    for number, line in enumerate(lines, 1):
        heading, is_prose = headings.get(offset), offset in prose
        offset += len(line)
        if heading:
            enclosing = [section for section in enclosing if section.level < heading.level]
            enclosing.append(_Section(heading.level, without_links(heading.title), []))
        statement = _of_prose(number, line) if is_prose else _of_code(number, line, lead_in)
        if statement is None:
            continue
        lead_in = statement.cites
        if heading or statement.is_label:
            enclosing[-1].links.extend(statement.links)
        is_table_header = number < len(lines) and re.fullmatch(_TABLE_RULE, lines[number])
        if heading or is_table_header:
            statement = statement._replace(is_label=True)
        found.append((statement, enclosing))
    # Only now are a section's links known, since its line of sources may be its last.
    return [_within(statement, around) for statement, around in found]


def _of_prose(number: int, line: str) -> Statement | None:
    links = [link.target for link in wikilinks(line)]
    text = " ".join(re.sub(_LIST_MARK, "", without_links(line)).split())
    said = set(words(text))
    if not said and not links:
        return None
    traces = [Trace(day.strip(), was.strip()) for day, was in re.findall(_TRACE, text)]
    claim = re.sub(_TRACE, "", text).strip()
    return Statement(number, "", text, claim, traces, links, links, bool(links) and said <= _LABELS)


def _of_code(number: int, line: str, lead_in: list[str]) -> Statement | None:
    """A line of fenced code is a code span, and rests on the links of the line that leads to it."""
    code = " ".join(line.split())
    if not code or code.startswith(("```", "~~~")):
        return None
    return Statement(number, "", code, f"`` {code} ``", [], [], lead_in, False)


def _within(statement: Statement, enclosing: list[_Section]) -> Statement:
    inherited = (link for section in enclosing for link in section.links)
    cites = list(dict.fromkeys([*statement.cites, *inherited]))
    return statement._replace(heading=enclosing[-1].title, cites=cites)
