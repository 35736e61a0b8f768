"""The results that a terminal lays out in its own way. All others keep their plain text."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from rich.table import Column, Table
from rich.text import Text

from dil import clock
from dil.cli.output import left_out
from dil.cli.terminal.painter import Painter
from dil.markdown.values import as_day
from dil.memory.recall import Recalled
from dil.tasks import brief
from dil.tasks.brief import Briefing
from dil.tasks.listing import Listed
from dil.tasks.model import Task

# Laying a table out costs about a millisecond a row, and nobody reads this many on a screen.
_MOST_ROWS = 1000
_LEAST_WIDTH = 70
_ITEM = r"- \[ \] \*\*(\S+)\*\* \((\w*)\) — (.*) \[([^\[\]]*)\](?: — (.*))?"
_HEADING_STYLES = {brief.URGENT: "red", brief.BLOCKED: "yellow", brief.IN_PROGRESS: "blue"}


def show(painter: Painter, result: Any, plain: str) -> None:
    fits = painter.console.width >= _LEAST_WIDTH and plain.count("\n") <= _MOST_ROWS
    if fits and isinstance(result, Listed) and result.tasks:
        _tasks(painter, result)
    elif fits and isinstance(result, Briefing):
        _briefing(painter, plain)
    elif fits and isinstance(result, Recalled) and result.results:
        _hits(painter, result, plain)
    else:
        painter.say(plain)


def _table(names: Sequence[str], rows: list[list[Text]], *, wraps: Sequence[str]) -> Table:
    """Empty columns are left out, and only those in `wraps` give way on a narrow screen."""
    used = [n for n in range(len(names)) if any(row[n] for row in rows)]
    columns = (Column(names[n], overflow="fold", no_wrap=names[n] not in wraps) for n in used)
    table = Table(*columns, box=None, header_style="dim", pad_edge=False)
    for row in rows:
        table.add_row(*(row[n] for n in used))
    return table


def _tasks(painter: Painter, result: Listed) -> None:
    names = ["ID", "STATUS", "PRIORITY", "OWNER", "DUE", "TITLE"]
    rows = [_task_row(painter, task) for task in result.tasks]
    painter.console.print(_table(names, rows, wraps=("OWNER", "DUE", "TITLE")))
    painter.say(left_out(result.total, len(result.tasks)).strip(), "dim")


def _task_row(painter: Painter, task: Task) -> list[Text]:
    is_late = not task.has_ended and (as_day(task.due) or "never") <= clock.local_today()
    title = painter.text(task.title)
    if task.blocked_by:
        title += painter.text(f" (after {', '.join(task.blocked_by)})", "dim")
    words = [painter.word(task.status), painter.word(task.priority), painter.text(task.owner)]
    return [painter.text(task.id), *words, painter.text(task.due, "red" if is_late else ""), title]


def _briefing(painter: Painter, plain: str) -> None:
    """The briefing's Markdown, with its headings in colour and each checklist as a table."""
    lines = [line for line in plain.split("\n") if line not in ("", "---")]
    for is_list, group in groupby(lines, key=lambda line: line.startswith("- [ ] ")):
        if is_list:
            rows = [_item_row(painter, line) for line in group]
            table = _table(["id", "priority", "title"], rows, wraps=("title",))
            table.show_header, table.pad_edge = False, True
            painter.console.print(table)
            continue
        for line in group:
            marks, heading = re.findall("^(#*) ?(.*)", line)[0]
            colour = _HEADING_STYLES.get(heading.partition(" (")[0], "")
            gap = "\n" if marks == "###" else ""
            painter.say(gap + heading, f"{'bold' if marks else 'dim'} {colour}")


def _item_row(painter: Painter, line: str) -> list[Text]:
    found = re.fullmatch(_ITEM, line)
    if not found:
        return [Text("•"), Text(), painter.text(line[6:].replace("**", ""))]
    task_id, priority, title, project, remark = found.groups("")
    text = painter.text(title) + painter.text(project and f" [{project}]", "dim")
    if remark:
        text += painter.text(f"  {remark.replace('*', '')}", "red" if "*" in remark else "yellow")
    return [painter.text(task_id), painter.word(priority), text]


def _hits(painter: Painter, result: Recalled, plain: str) -> None:
    """Excerpts wrap between words and keep their indent. A path stays whole, to be copied."""
    paths = {f"  {hit.path}" for hit in result.results}
    for line in plain.split("\n"):
        if line.startswith("  ") and line not in paths:
            for part in painter.text(line[2:]).wrap(painter.console, painter.console.width - 2):
                painter.console.print(Text("  ") + part)
        elif line:
            painter.say(line)
        else:
            painter.console.line()
