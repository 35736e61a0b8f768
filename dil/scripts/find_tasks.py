"""task_tool search, review and list-archived."""

import sys

from dil import process
from dil.cli.output import print_text
from dil.cli.parser import Args
from dil.markdown import tables
from dil.markdown.values import as_list
from dil.results import plain
from dil.scripts import wording
from dil.scripts.program import (
    JSON,
    TASK_ID,
    Program,
    given,
    open_vault,
    require,
    say_json,
    warn_of,
)
from dil.tasks import lookup

_REVIEWED = (
    "task_id title date domain status priority owner due project work_type task_type effort_type"
    " created_by created_at parent_task_id subcategory"
).split()


def _search(args: Args) -> None:
    filters = given(args, ("project", "domain"))
    rows = lookup.search_index(open_vault(args), as_list(args.status), **filters)
    rows = rows[: args.latest or None]
    counted = {"ok": True, "count": len(rows)}
    if args.json and args.count:
        say_json(counted, indent=None)
    elif args.json:
        say_json({**counted, "data": plain(rows)})
    elif args.count:
        print(len(rows))
    elif rows:
        shown = [(*row[:-2], row.updated) for row in rows] if sys.stdout.isatty() else rows
        print_text("\n".join(map(" | ".join, shown)), sys.stdout)


def _review(args: Args) -> None:
    require(args, "task-id", message="Missing required arg: the task's id")
    document = lookup.open_active(open_vault(args), args.task_id).document
    fields, body = {key: document.get(key) for key in _REVIEWED}, document.body.rstrip("\n")
    if args.json:
        say_json({"ok": True, "data": {**fields, "body": f"{body}\n"}})
    else:
        process.say("\n".join([*(f"{key}: {value}" for key, value in fields.items()), "---", body]))


def _list_archived(args: Args) -> None:
    filters = given(args, ("domain", "year", "status", "grep"))
    tasks, problems = lookup.list_archived(open_vault(args), **filters)
    if args.json:
        say_json(plain(tasks))
    elif tasks:
        rows = [tables.render_row([*task[:5], task.updated]) for task in tasks]
        process.say("\n".join([*rows, "", f"{len(tasks)} archived task(s) found."]))
    else:
        print("No archived tasks found matching filters.")
    warn_of(problems)


SEARCH = Program(
    "List the rows of the task index, newest first.",
    "--status todo,blocked --project homelab --latest 5",
    _search,
    {
        "--status A,B": "only these statuses",
        "--project SLUG": "only this project, by its slug or an alias",
        "--domain NAME": "only this domain",
        "--latest N": "only the newest N",
        "--count": "print only how many there are",
        **JSON,
    },
    voice=wording.TASK_TOOL.saying(2, "unknown domain: {domain}", "unknown-domain"),
)
REVIEW = Program(
    "Print a task's main fields and its text.",
    "DIL-1100",
    _review,
    {**TASK_ID, **JSON},
    words=("--task-id",),
    voice=wording.ONE_TASK,
)
LIST_ARCHIVED = Program(
    "List archived tasks.",
    "--year 2026 --grep router",
    _list_archived,
    {
        "--domain NAME": "only this domain",
        "--year YEAR": "only this year's folder",
        "--status S": "only this status",
        "--grep TEXT": "only those with this in their id, title or project",
        **JSON,
    },
    words=("--base",),
)
