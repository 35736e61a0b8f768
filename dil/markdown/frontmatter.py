"""Read and edit frontmatter without loss.

A header is cut into top-level entries, and YAML reads each by itself. So a broken line spoils
only its own key, and an edit can replace the lines of one entry and keep every other byte.
"""

import re
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from dil.errors import BadInput
from dil.markdown.document import MAX_DEPTH, UNSAFE_TO_EDIT, Document, Fault, Parsed, TooDeep, Value
from dil.markdown.scalars import Writable, as_value, render_entry
from dil.markdown.sections import conflict_marker
from dil.markdown.text import (
    BOM,
    in_style_of,
    indent_of,
    line_at,
    lines_of,
    with_lf,
    without_controls,
)

MAX_HEADER_BYTES = 64 * 1024
_OPENING = re.compile(r"\ufeff?\s*?^\ufeff?---[ \t]*\r?\n", re.MULTILINE)
_CLOSING = re.compile(r"^---[ \t]*\r?(?:\n|\Z)", re.MULTILINE)
# A line that starts with a letter starts an entry, whatever comes before it.
_BLOCK = re.compile(r"[^\n]*+\n(?:(?![A-Za-z])[^\n]*+\n)*+")
_KEY = re.compile(r"""("[^"\n]*+"|'[^'\n]*+'|[^\s#:\-\[\]{}][^:\n]*+)[ \t]*:""")
# The # of a tag, or else a quoted text or a comment, in which no # is one.
_TAG_MARK = (
    r"""(?<![]"'\s])([ \t]++|(?<=[\[,]))#(?=[^\s#])|("(?:[^"\\]|\\.)*+"?|'[^'\n]*+'|\s#.*)"""
)
_WHOLE_ENTRY = r"""[^:]*+:[ \t]++(?:[^\s"'|>\[{#&!].*|".*"|\[.*\])"""

# The entries of the latest new files, with the values that they were rendered from.
_rendered: dict[str, Value] = {}


class Entry(NamedTuple):
    """A top-level key and the lines that hold it. A line that belongs to no key has none."""

    key: str
    start: int
    line: int
    source: str


def parse(text: str) -> Document:
    """Read any text. What is wrong with it comes back as faults, never as an exception."""
    faults = []
    if (marker := conflict_marker(text)) is not None:
        remedy = "Run `dil reconcile`, or keep one side and delete the markers."
        faults.append(Fault("conflict-markers", marker, "has unmerged conflict markers", remedy))
    span = _header_span(text)
    if span is None:
        if (opening := _OPENING.match(text)) and _KEY.match(text, opening.end()):
            remedy = "End the header with a line that holds only ---."
            faults.append(Fault("unclosed-header", 1, "has a header that never ends", remedy))
        return Document(text, False, int(text.startswith(BOM)), {}, {}, faults)
    start, end, body_start = span
    try:
        if len(text[start:end].encode(errors="replace")) > MAX_HEADER_BYTES:
            raise TooDeep
        fields, key_lines = _read_fields(text[start:end], line_at(text, start), faults)
    except TooDeep:
        message = f"has a header over {MAX_HEADER_BYTES // 1024} KB or {MAX_DEPTH} levels"
        faults.append(Fault("header-too-large", 1, message, "Move that data into the body."))
        return Document(text, False, body_start, {}, {}, faults)
    return Document(text, True, body_start, fields, key_lines, faults)


def entries(text: str) -> list[Entry]:
    """The header's entries in order, repeated keys included."""
    span = _header_span(text)
    return list(_entries(text, span[0], span[1])) if span else []


def _header_span(text: str) -> tuple[int, int, int] | None:
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    return (opening.end(), closing.start(), closing.end()) if opening and closing else None


def _entries(text: str, offset: int, end: int) -> Iterator[Entry]:
    key, opening, start, stop, first = "", "", offset, offset, 0
    for number, line in enumerate(lines_of(text[offset:end]), line_at(text, offset)):
        if line.strip()[:1] not in ("", "#"):
            if not key or not _continues(opening, line):
                if first:
                    yield Entry(key, start, first, text[start:stop])
                key, opening, start, first = _key_of(line), line, offset, number
            stop = offset + len(line)
        offset += len(line)
    if first:
        yield Entry(key, start, first, text[start:stop])


def _key_of(line: str) -> str:
    named = _KEY.match(line.lstrip())
    return named[1].strip("\"' \t") if named else ""


def _continues(opening: str, line: str) -> bool:
    """Whether a line belongs to the entry that `opening` starts."""
    if line[0].isalpha():
        return False
    if line.lstrip()[0] in "-]}":
        return True
    if indent_of(line) <= indent_of(opening):
        return False
    # A key indented by mistake is invalid YAML, but the original's line reader takes it.
    return not (re.match(r"\s+\w+:\s", line) and re.fullmatch(_WHOLE_ENTRY, opening.rstrip()))


def _margin(found: list[Entry]) -> str:
    """The spaces that every entry starts with: YAML lets a whole header be indented."""
    if not found or found[0].source[0] != " ":
        return ""
    return " " * min(len(entry.source) - len(entry.source.lstrip(" ")) for entry in found)


def _read_fields(
    header: str, line: int, faults: list[Fault]
) -> tuple[dict[str, Value], dict[str, int]]:
    fields: dict[str, Value] = {}
    key_lines: dict[str, int] = {}
    for block in _BLOCK.findall(header):
        found, length = _read_block(block, len(block) == len(header))
        for key, below, value, is_yaml in found:
            if not is_yaml:
                remedy = 'Start the line with key: "value"; write \\" for " and \\\\ for \\.'
                message = "has a header line that is not valid YAML"
                if header.startswith("{"):
                    message = "has its header in braces, which DIL does not read"
                    remedy = "Write one key: value on each line."
                faults.append(Fault("invalid-yaml", line + below, message, remedy))
            if key and key not in fields:
                fields[key], key_lines[key] = value, line + below
            elif key and fields[key] != value:
                remedy = "Run `dil reconcile`, or delete the line that is wrong."
                message = f"gives '{key}' two values"
                faults.append(Fault("repeated-key", line + below, message, remedy))
        line += length
    return fields, key_lines


# Most header lines recur in file after file, so callers share these values and never change them.
@lru_cache(maxsize=8192)
def _read_block(block: str, is_whole: bool) -> tuple[list[tuple[str, int, Value, bool]], int]:
    """Each entry's key, line from 0, value and soundness; and the block's number of lines."""
    found = list(_entries(block, 0, len(block)))
    margin = len(_margin(found)) if is_whole else 0
    read = []
    for entry in found:
        value, is_yaml, _ = read_entry(entry)
        read.append(
            (entry.key, entry.line - 1, value, is_yaml and entry.source[margin] not in " \t")
        )
    return read, block.count("\n")


def read_entry(entry: Entry) -> tuple[Value, bool, str]:
    """The entry's value, whether it is valid YAML, and the comment that ends its only line."""
    key, source = entry.key, with_lf(entry.source).strip()
    if key == "tags" and "#" in source:
        # YAML would take a #tag for the start of a comment.
        if words := re.fullmatch(r"""tags:([^\["'#\n]*+#[^\s#].*)""", source):
            return words[1].strip(), True, ""
        source = re.sub(_TAG_MARK, r"\1\2", source)
    parsed = _parse_entry(source) if key else None
    if "\n" in source and (block := parsed or _parse_entry(source.replace("\t", "  "))):
        return block.value, parsed is not None, ""
    typed = source.partition("\n")[0].partition(":")[2].strip()
    if parsed and not parsed.decorated and not _misreads_title(key, typed, parsed.value):
        comment = (rest := source[parsed.end :]) and re.fullmatch(r"([ \t]*)(#.*)", rest)
        return parsed.value, True, f"{comment[1] or ' '}{comment[2]}" if comment else ""
    # The original's line reader: drop the surrounding quotes and unescape nothing.
    is_quoted = len(typed) > 1 and typed[0] == typed[-1] == '"'
    return typed[1:-1] if is_quoted else typed, parsed is not None, ""


def _parse_entry(source: str) -> Parsed | None:
    # A write reads its new file for the index, the receipt and the cache, and knows it already.
    if (value := _rendered.get(source)) is not None:
        return Parsed(value, len(source), decorated=False)
    from dil.markdown.yaml_values import parse_entry

    return parse_entry(source)


def _misreads_title(key: str, typed: str, value: Value) -> bool:
    if key != "title":
        return False
    if typed.startswith(('"', "'")) and isinstance(value, str):
        return "\\" in typed and without_controls(value) != value
    return True


def render(fields: Mapping[str, Writable], body: str) -> str:
    """A new file."""
    sources = {key: render_entry(key, value) for key, value in fields.items()}
    if len(_rendered) > 1000:
        _rendered.clear()
    for key, source in sources.items():
        # An imported key may be one that YAML reads otherwise, or longer than it allows.
        if key.isidentifier() and len(source) < 1024:
            _rendered[source.strip()] = as_value(fields[key])
    return f"---\n{''.join(sources.values())}---\n\n{body}"


def edit(document: Document, changes: Mapping[str, Writable | None], path: str) -> Document:
    """Set keys, or remove those given as None. `path` names the file in a refusal."""
    require_editable(document, path)
    text = document.text
    if not document.has_header:
        at = document.body_start
        text = text[:at] + in_style_of(text, "---\n---\n") + text[at:]
    for key, value in changes.items():
        text = _set(text, key, value)
    edited = parse(text)
    require_editable(edited, path)
    faulty = {fault.line for fault in edited.faults if fault.code == "invalid-yaml"}
    is_readable = faulty.isdisjoint(edited.key_lines.get(key) for key in changes)
    # No line can be added beside a header that is one {key: value} mapping.
    is_readable &= not any(entry.source.startswith("{") for entry in entries(text)[:1])
    if not is_readable or _others(text, changes) != _others(document.text, changes):
        message = f"{path} has a header so far from valid YAML that this edit would spoil it"
        raise BadInput("invalid-yaml", message, "Mend the lines that `dil doctor` names.", path)
    return edited


def _others(text: str, keys: Container[str]) -> list[str]:
    return [entry.source for entry in entries(text) if entry.key not in keys]


def require_editable(document: Document, path: str) -> None:
    for fault in document.faults:
        if fault.code in UNSAFE_TO_EDIT:
            message = f"{path}:{fault.line} {fault.message}, so it was left alone"
            raise BadInput(fault.code, message, fault.remedy, path)


def _set(text: str, key: str, value: Writable | None) -> str:
    found = entries(text)
    margin = _margin(found)
    present = [entry for entry in found if entry.key == key]
    for entry in reversed(present):
        bare = entry._replace(source=re.sub(f"(?m)^{margin}", "", entry.source))
        new = "" if value is None else _placed(_rewritten(bare, value), margin, entry.source)
        text = text[: entry.start] + new + text[entry.start + len(entry.source) :]
    if present or value is None or (span := _header_span(text)) is None:
        return text
    return text[: span[1]] + _placed(render_entry(key, value), margin, text) + text[span[1] :]


def _placed(lines: str, margin: str, like: str) -> str:
    return in_style_of(like, "".join(margin + line for line in lines_of(lines)))


def _rewritten(entry: Entry, value: Writable) -> str:
    """The entry with its new value, its list style and its comments."""
    old = with_lf(entry.source).split("\n")[:-1]
    items = [line for line in old[1:] if line.lstrip(" \t").startswith("- ")]
    indent = " " * indent_of(items[0]) if items else None
    first, *rest = render_entry(entry.key, value, indent).split("\n")[:-1]
    comments = [line for line in old[1:] if line.lstrip().startswith("#")]
    # A line that stays keeps the comment at its end.
    commented = {line.partition(" # ")[0].rstrip(): line for line in old if " # " in line}
    new = [first + read_entry(entry)[2], *comments, *rest]
    return "".join(f"{commented.get(line, line) if old[1:] else line}\n" for line in new)
