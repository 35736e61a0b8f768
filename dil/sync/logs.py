"""Unite the versions of a table that is only ever added to, such as a change log."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dil import clock
from dil.markdown import frontmatter, tables
from dil.markdown.text import each_line, in_style_of, lines_of, terminated, with_lf

Row = tuple[str, ...]
_FIRST_COLUMNS = ("timestamp", "path", "task_id")


def _is_header(cells: list[str]) -> bool:
    return cells[0].lower() in _FIRST_COLUMNS


def rows_of(text: str) -> list[Row]:
    return rows_of_each([text])[0]


def rows_of_each(texts: Iterable[str]) -> list[list[Row]]:
    """Most cells recur, and most rows are in every version, so each is held once."""
    shared = dict[Any, Any]().setdefault

    def rows(text: str) -> Iterator[Row]:
        for _, cells in tables.rows(text):
            if not _is_header(cells):
                row = tuple(map(shared, cells, cells))
                yield shared(row, row)

    return [list(rows(text)) for text in texts]


def unite(versions: Iterable[Iterable[Row]]) -> list[Row]:
    """Every row, as often as the version that has it most often."""
    counts: Counter[Row] = Counter()
    for rows in versions:
        counts |= Counter(rows)
    return list(counts.elements())


def time_of(text: str) -> str:
    """A time in the one spelling that sorts. What is no time is left as it is."""
    if len(text) == len("2027-01-01T00:00:00Z") and text[-1] == "Z":
        return text
    seconds = clock.seconds_of(text)
    return text if seconds is None else clock.timestamp(seconds)


def second_after(time: str) -> str:
    return clock.timestamp((clock.seconds_of(time) or 0) + 1)


def with_rows(texts: Sequence[str], rows: Iterable[Row]) -> str:
    """These rows in the place of the versions' own. Prose that any version has is kept."""
    frames = sorted({_frame(text) for text in texts}, key=lambda frame: ("|" not in frame, frame))
    frame = frames[0]
    known = set(lines_of(with_lf(frame)))
    others = (line for other in frames[1:] for line in lines_of(frontmatter.parse(other).body))
    prose = dict.fromkeys(line for line in others if line not in known and line[0] not in "|#\n")
    filled = tables.add_rows(frame, map(tables.render_row, rows))
    return filled + in_style_of(frame, "".join(["\n", *prose]) if prose else "")


def _frame(text: str) -> str:
    # A row that starts with a year is data, which spares splitting nearly all of them.
    lines = (line for line in each_line(terminated(text)) if not line.startswith("| 20"))
    return "".join(line for line in lines if not _is_data(tables.split_row(line)))


def _is_data(cells: list[str] | None) -> bool:
    return bool(cells and not tables.is_separator(cells) and not _is_header(cells))
