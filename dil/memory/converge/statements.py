"""A profile's text as statements: one to a line, each with the links that it rests on."""

import re
from typing import NamedTuple

from dil.markdown import sections
from dil.markdown.links import wikilinks
from dil.markdown.text import lines_of
from dil.memory.words import words

_TRACE = r"(?i)\(Updated ([^,()]*), was:? ((?:`[^`]*`|[^()`]|\([^()]*\))+)\)"
_BULLET = r"(?:[-*+]|\d{1,3}[.)])\s+"
_LIST_MARK = rf"^[\s>]*(?:#+\s+)?(?:{_BULLET}(?:\[[ xX]\]\s+)?)?"
_TABLE_RULE = r"(?=.*-)(?=.*\|)[\s|:-]+"
# A line of links and no words but these gives the sources of its section.
_LABELS = set(
    """also and based evidence from note notes on ref reference references refs see source sources
    via 来源 出典""".split()
)
# A caption, such as **Staging** or Staging:, heads what follows it as a heading does.
_CAPTION = r"\*\*[^*]+\*\*:?|\w.*:"
# A heading or a caption with more words than this is a statement.
_HEADING_WORDS, _CAPTION_WORDS = 6, 2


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
    is_label: bool  # a short heading, a table's header or a line of sources, which needs no link


class _Section(NamedTuple):
    level: int
    title: str
    links: list[str]  # for the whole section
    beneath: list[str]  # on any of its lines


def without_links(text: str) -> str:
    kept, start = [], 0
    for link in wikilinks(text):
        kept.append(text[start : link.start].rstrip(" "))
        start = link.end
    return "".join([*kept, text[start:]])


def statements(text: str) -> list[Statement]:
    """Every line that says or cites something. A section's links hold for its subsections too."""
    text = _unwrapped(text)
    prose = dict(sections.prose_lines(text))
    headings = {section.start: section for section in sections.sections(text)}
    lines = lines_of(text)
    enclosing = [_Section(0, "", [], [])]
    found: list[tuple[Statement, list[_Section]]] = []
    offset = 0
    lead_in: list[str] = []
    for number, line in enumerate(lines, 1):
        heading, is_prose = headings.get(offset), offset in prose
        offset += len(line)
        if heading:
            enclosing = [section for section in enclosing if section.level < heading.level]
            enclosing.append(_Section(heading.level, without_links(heading.title), [], []))
        statement = _of_prose(number, line) if is_prose else _of_code(number, line, lead_in)
        if statement is None:
            continue
        lead_in = statement.cites
        if heading or statement.is_label:
            enclosing[-1].links.extend(statement.links)
        for section in enclosing:
            section.beneath.extend(statement.links)
        length = len(words(statement.text))
        if heading:
            # It sums up the lines beneath it, so their links are its own.
            is_label = length <= _HEADING_WORDS
            statement = statement._replace(is_label=is_label, cites=enclosing[-1].beneath)
        elif (number < len(lines) and re.fullmatch(_TABLE_RULE, lines[number])) or (
            is_prose and length <= _CAPTION_WORDS and re.fullmatch(_CAPTION, line.strip())
        ):
            statement = statement._replace(is_label=True)
        found.append((statement, enclosing))
    # Only now are a section's links known, since its line of sources may be its last.
    return [_within(statement, around) for statement, around in found]


def _unwrapped(text: str) -> str:
    """Each list item on its first line. Those that it wrapped onto stay, empty, to be counted."""
    prose = dict(sections.prose_lines(text))
    lines = lines_of(text)
    item, offset = None, 0
    for index, line in enumerate(lines):
        is_prose, offset = offset in prose, offset + len(line)
        if is_prose and re.match(rf"\s*{_BULLET}", line):
            item = index
        elif is_prose and item is not None and re.match(r"[ \t]+[^\s#|]", line):
            lines[item], lines[index] = f"{lines[item].rstrip()} {line.strip()}\n", "\n"
        else:
            item = None
    return "".join(lines)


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
