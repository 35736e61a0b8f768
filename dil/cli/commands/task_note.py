"""Add an execution note to a task: what was tried, found or decided."""

from dil.cli.parser import Args, Parser, add_text, vault_of
from dil.cli.task_parts import add_task_ref
from dil.errors import BadInput
from dil.tasks.change import Noted, note_task

EXAMPLE = 'dil task note DIL-1100 "The new router is ordered."'
WRITES = True


def add_arguments(parser: Parser) -> None:
    add_task_ref(parser)
    parser.add_argument("note", nargs="?", metavar="TEXT", help="the note")
    add_text(parser)


def run(args: Args) -> Noted:
    if args.note is not None and args.text is not None:
        raise BadInput("usage", "The note is given twice", "Give TEXT, --text or --file.")
    return note_task(vault_of(args), args.ref, args.note or args.text or "")


def render(result: Noted) -> str:
    return f"Added a note to {result.id}"
