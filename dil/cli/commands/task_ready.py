"""List the tasks that you are free to start, by priority, due date and age.

A task is ready when its blockers have ended, and it is todo or assigned and owned by you or by its
domain's default owner, or its lease has expired.
"""

from dil.cli.parser import Args, Parser, vault_of
from dil.cli.task_parts import add_filters, filters_of, render_tasks
from dil.tasks.listing import Listed
from dil.tasks.queue import ready

EXAMPLE = "dil task ready --project website"


def add_arguments(parser: Parser) -> None:
    add_filters(parser)


def run(args: Args) -> Listed:
    return ready(vault_of(args), filters_of(args), args.limit)


def render(result: Listed) -> str:
    return render_tasks(result) or "No task is ready for you. `dil task list` shows the open ones."
