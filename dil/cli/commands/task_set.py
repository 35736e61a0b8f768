"""Change a task's fields. Each change is logged. An empty value clears a field.

--blocked-by replaces the whole list.
"""

from dil.cli.parser import Args, Parser, add_list, vault_of
from dil.cli.task_parts import add_fields, add_task_ref, render_changed
from dil.tasks.change import SETTABLE, Changed, set_task

EXAMPLE = 'dil task set DIL-1100 --status blocked --reason "waiting for the part"'
WRITES = True
render = render_changed


def add_arguments(parser: Parser) -> None:
    add_task_ref(parser)
    add_fields(parser)
    add_list(parser, "--untag", metavar="A,B", help="tags to remove")
    parser.add_argument("--title", help="a new title; the file keeps its name")
    parser.add_argument("--project", metavar="SLUG", help="move it to this project")
    parser.add_argument("--reason", default="dil task set", help="why, for the log")


def run(args: Args) -> Changed:
    return set_task(
        vault_of(args),
        args.ref,
        {key: value for key in SETTABLE if (value := getattr(args, key)) is not None},
        blocked_by=args.blocked_by,
        add_tags=args.tags or (),
        remove_tags=args.untag or (),
        reason=args.reason,
    )
