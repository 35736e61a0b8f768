"""Add a task. Its id is given out for you, unless its domain takes external ids."""

from dil.cli.parser import Args, Parser, vault_of
from dil.cli.task_parts import add_fields
from dil.tasks.create import Added, NewTask, add_task

EXAMPLE = """\
dil task add "Replace the router" --priority high --due 2027-03-01
dil task add "Fix login" --domain work --task-id ACME-12"""
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("title", metavar="TITLE", help="what is to be done, on one line")
    parser.add_argument("--summary", "--text", metavar="TEXT", help="more about it")
    parser.add_argument("--domain", metavar="NAME", help="default: the first with automatic ids")
    parser.add_argument(
        "--task-id", "--id", metavar="ID", help="the ticket's id, for an external domain"
    )
    add_fields(parser)


def run(args: Args) -> Added:
    values = {key: value for key in NewTask._fields if (value := getattr(args, key)) is not None}
    return add_task(vault_of(args, create=True), NewTask(**values))


def render(result: Added) -> str:
    return f"Added {result.id}"
