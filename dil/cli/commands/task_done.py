"""Finish a task, by way of whatever statuses the lifecycle needs."""

from dil.cli.parser import Args, Parser, vault_of
from dil.cli.task_parts import add_task_ref, render_changed
from dil.tasks.change import Changed, finish_task

EXAMPLE = 'dil task done DIL-1100 --note "Installed and tested."'
WRITES = True
render = render_changed


def add_arguments(parser: Parser) -> None:
    add_task_ref(parser)
    parser.add_argument("--note", default="", metavar="TEXT", help="a last execution note")
    parser.add_argument("--reason", default="dil task done", help="why, for the log")


def run(args: Args) -> Changed:
    return finish_task(vault_of(args), args.ref, args.note, args.reason)
