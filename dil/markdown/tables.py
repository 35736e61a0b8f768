"""Pipe tables, read as people and formatters leave them and edited a row at a time."""

import re
from collections.abc import Iterable, Iterator, Mapping

from dil.markdown.text import BOM, CONTROL, newline_of, terminated
from dil.markdown.values import as_word


def render_row(cells: Iterable[str]) -> str:
    escaped = (re.sub(f"\r\n|{CONTROL}", " ", cell).replace("|", "\\|") for cell in cells)
    return "| " + " | ".join(escaped) + " |"


def split_row(line: str) -> list[str] | None:
    """The cells of a table row, or None for any other line."""
    line = line.strip().lstrip(BOM)
    if not line.startswith("|"):
        return None
    if "\\|" in line:
        cells = [cell.replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)]
    else:
        cells = line.split("|")
    return [cell.strip() for cell in (cells[1:] if cells[-1] else cells[1:-1])]


def is_separator(cells: list[str]) -> bool:
    return all(cell and not cell.strip("-:") for cell in cells)


def rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is no separator. Header rows are included."""
    for number, line in enumerate(text.split("\n"), 1):
        cells = split_row(line)
        if cells and not is_separator(cells):
            yield number, cells


def rows_with(text: str, needle: str) -> Iterator[tuple[int, list[str]]]:
    """The offset and cells of each row that holds `needle`, without splitting the others."""
    at = text.find(needle)
    while at >= 0:
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at) + 1 or len(text)
        if cells := split_row(text[start:end]):
            yield start, cells
        at = text.find(needle, end)


def keyed_rows(text: str, *first_columns: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Rows by lower-case column name, under each header that has one of `first_columns`."""
    columns: list[str] = []
    for number, cells in rows(text):
        names = [as_word(cell.strip("*`")) for cell in cells]
        if names == columns or (not columns and set(names) & set(first_columns)):
            columns = names
        elif columns:
            yield number, dict(zip(columns, cells + [""] * len(columns), strict=False))


def put_rows(text: str, changes: Mapping[str, str | None]) -> str:
    """Replace, add or (given None) remove rows, by their first cell. Each key ends up once."""
    pending = dict(changes)
    newline = newline_of(text)
    text = terminated(text)
    # Searching beats splitting every row, until there are many keys to search for.
    needles = changes if len(changes) < 50 else ["|"]
    found = {at: cells[0] for key in needles for at, cells in rows_with(text, key)}
    pieces, kept_from = [], 0
    for at in sorted(at for at, key in found.items() if key in changes):
        row = pending.pop(found[at], None)
        pieces += [text[kept_from:at], "" if row is None else row + newline]
        kept_from = text.index("\n", at) + 1
    added = [row for row in pending.values() if row is not None]
    return add_rows("".join([*pieces, text[kept_from:]]), added)


def add_rows(text: str, new_rows: list[str]) -> str:
    """Insert rows after the last table row, so that prose below the table stays below it."""
    if not new_rows:
        return text
    text = terminated(text)
    last = text.rfind("\n|")
    at = text.index("\n", last + 1) + 1 if last >= 0 else len(text)
    return text[:at] + "".join(row + newline_of(text) for row in new_rows) + text[at:]
