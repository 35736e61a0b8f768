"""Options and renderings that several task commands share."""

from typing import TYPE_CHECKING

from dil.cli.output import columns, left_out
from dil.cli.parser import Args, Parser, add_list, count
from dil.errors import BadInput

if TYPE_CHECKING:
    from dil.tasks.change import Changed
    from dil.tasks.listing import Listed, TaskFilters


def add_task_ref(parser: Parser) -> None:
    parser.add_argument("ref", metavar="ID", help="the task's id, or its title")


def add_handoff_ref(parser: Parser) -> None:
    """A handoff also takes the original's spellings of the task and the caller."""
    parser.add_argument("ref", nargs="?", metavar="ID", help="the task's id, or its title")
    parser.add_argument("--task-id", metavar="ID", help="the same, as an option")
    parser.add_argument("--actor", dest="assistant", metavar="NAME", help="same as --assistant")


def handoff_ref(args: Args) -> str:
    if (args.ref is None) == (args.task_id is None):
        raise BadInput("usage", "Name the task once", "Give its ID, or --task-id ID.")
    return str(args.ref or args.task_id or "")


def add_lease(parser: Parser) -> None:
    from dil.tasks.lease import DEFAULT

    about = "how long the claim lasts after your last write (default: %(default)s)"
    parser.add_argument("--lease", default=DEFAULT, metavar="30m|4h|2d", help=about)


def add_fields(parser: Parser) -> None:
    from dil.vault.schemas import choices

    for key, *aliases in (
        ("status",),
        ("priority",),
        ("work_type",),
        ("task_type",),
        ("effort_type", "--effort"),
    ):
        flag = "--" + key.replace("_", "-")
        parser.add_argument(
            flag, *aliases, metavar=key[0].upper(), help=", ".join(choices("task", key))
        )
    parser.add_argument("--owner", metavar="NAME", help="who is accountable")
    parser.add_argument("--due", metavar="DAY", help="YYYY-MM-DD, or free text")
    parser.add_argument(
        "--parent-task-id", "--parent", metavar="ID", help="the task that this is part of"
    )
    parser.add_argument("--subcategory", metavar="TEXT", help="a grouping of your own")
    add_list(parser, "--blocked-by", metavar="ID", help="tasks that must end first")
    add_list(parser, "--tags", "--tag", metavar="A,B", help="tags to add")


def add_filters(parser: Parser, *, with_limit: bool = True) -> None:
    from dil.tasks.listing import DEFAULT_LIMIT

    parser.add_argument("--project", metavar="SLUG", help="only this project")
    parser.add_argument("--domain", metavar="NAME", help="only this domain")
    parser.add_argument("--priority", metavar="P", help="only this priority")
    parser.add_argument("--parent", metavar="ID", help="only the children of this task")
    if with_limit:
        limit = "show at most N; 0 shows all (default: %(default)s)"
        parser.add_argument("--limit", type=count, default=DEFAULT_LIMIT, metavar="N", help=limit)


def filters_of(args: Args) -> "TaskFilters":
    from dil.tasks.listing import TaskFilters

    return TaskFilters(
        priority=args.priority, project=args.project, domain=args.domain, parent=args.parent
    )


def render_tasks(result: "Listed") -> str:
    rows = (
        (
            task.id,
            task.status,
            task.priority,
            task.owner,
            task.due and f"due {task.due}",
            task.title + (f" (after {', '.join(task.blocked_by)})" if task.blocked_by else ""),
        )
        for task in result.tasks
    )
    return columns(rows) + left_out(result.total, len(result.tasks))


def render_changed(result: "Changed") -> str:
    changes = (f"{key} {old or '-'} -> {new or '-'}" for key, (old, new) in result.changes.items())
    return f"{result.id}: {'; '.join(changes) or 'no field needed a change'}"
