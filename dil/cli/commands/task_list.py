"""List open tasks, by priority, due date and age."""

from dil.cli.parser import Args, Parser, add_list, vault_of
from dil.cli.task_parts import add_filters, filters_of, render_tasks
from dil.tasks.listing import Listed, list_tasks

EXAMPLE = "dil task list --status blocked --owner codex"


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help="include ended and archived tasks")
    add_list(parser, "--status", metavar="A,B", help="only these statuses")
    parser.add_argument("--owner", metavar="NAME", help="only this owner's")
    add_filters(parser)


def run(args: Args) -> Listed:
    filters = filters_of(args)._replace(
        statuses=args.status or (), owner=args.owner, include_all=args.all
    )
    return list_tasks(vault_of(args), filters, args.limit)


def render(result: Listed) -> str:
    return render_tasks(result) or "No tasks to show."
