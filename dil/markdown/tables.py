"""Pipe tables, read as people and formatters leave them and edited a row at a time."""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from dil.markdown.text import BOM, each_line, newline_of, terminated, without_controls
from dil.markdown.values import as_word


def render_row(cells: Iterable[str]) -> str:
    escaped = (without_controls(cell).replace("|", "\\|") for cell in cells)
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
    return list(map(str.strip, cells[1:] if cells[-1] else cells[1:-1]))


def is_separator(cells: list[str]) -> bool:
    return not "".join(cells).strip("-:") and all(cells)


def rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is no separator. Header rows are included."""
    for number, line in enumerate(each_line(text), 1):
        cells = split_row(line)
        if cells and not is_separator(cells):
            yield number, cells


def around_rows(text: str) -> tuple[str, str]:
    """The lines above the first row, and the other lines that are no rows."""
    parts: list[list[str]] = [[], []]
    is_below = False
    for line in each_line(text):
        if split_row(line) is None:
            parts[is_below].append(line)
        else:
            is_below = True
    return "".join(parts[0]), "".join(parts[1])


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
    lines = [*text.split("\n"), ""]
    columns: list[str] = []
    foreign_until = 0  # the last line, so far, of a table about something else
    for number, cells in rows(text):
        names = [as_word(cell.strip("*`")) for cell in cells]
        is_header = is_separator(split_row(lines[number]) or [""])
        if names == columns or ((is_header or not columns) and set(names) & set(first_columns)):
            columns = names
        elif is_header or number <= foreign_until + 1:
            foreign_until = number + is_header
        elif columns:
            yield number, dict(zip(columns, cells + [""] * len(columns), strict=False))


def _rows_of(text: str, keys: Collection[str]) -> dict[int, list[str]]:
    """The cells of each row whose first cell is one of `keys`, by offset."""
    # Searching beats splitting every row, until there are many keys to search for.
    needles = [key.replace("|", "\\|") for key in keys] if len(keys) < 50 else ["|"]
    found = (row for needle in needles if needle for row in rows_with(text, needle))
    return dict(sorted(row for row in found if row[1][0] in keys))


def get_rows(text: str, keys: Collection[str]) -> dict[str, str | None]:
    """The row of each key, or None. `put_rows` takes this to bring them back."""
    found = {cells[0]: render_row(cells) for cells in _rows_of(text, keys).values()}
    return {key: found.get(key) for key in keys}


def put_rows(text: str, changes: Mapping[str, str | None]) -> str:
    """Replace, add or (given None) remove rows, by their first cell. Each key ends up once."""
    pending = dict(changes)
    newline = newline_of(text)
    text = terminated(text)
    first_line, kept_from, pieces = int(text.startswith(BOM)), 0, []
    for at, cells in _rows_of(text, changes).items():
        row = pending.pop(cells[0], None)
        pieces += [text[kept_from : max(at, first_line)], "" if row is None else row + newline]
        kept_from = text.index("\n", at) + 1
    added = [row for row in pending.values() if row is not None]
    return add_rows("".join([*pieces, text[kept_from:]]), added)


def add_rows(text: str, new_rows: Iterable[str]) -> str:
    """Insert rows after the last table row, so that prose below the table stays below it."""
    added, newline = io.StringIO(), newline_of(text)
    added.writelines(row + newline for row in new_rows)
    if not added.tell():
        return text
    text = terminated(text)
    last = text.rfind("\n|")
    at = text.index("\n", last + 1) + 1 if last >= 0 else len(text)
    return "".join([text[:at], added.getvalue(), text[at:]])
