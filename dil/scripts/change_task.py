"""set_task_status and assign_task, which are task_tool status and assign."""

from dil import process
from dil.cli.parser import Args
from dil.scripts import wording
from dil.scripts.program import DRY_RUN, REASON, TASK_ID, Program, given, open_vault, require
from dil.tasks import ledger
from dil.tasks.change import set_task


def _status(args: Args) -> None:
    require(args, "task-id", "status", message="Missing required args: --task-id, --status")
    vault, values = open_vault(args), given(args, ("status", "owner"))
    task = set_task(vault, args.task_id, values, reason=args.reason or "task_tool status")
    if not task.changes:
        lines = [f"No changes required for {task.id}"]
    elif args.dry_run:
        change = "; ".join(ledger.describe(key, *pair) for key, pair in task.changes.items())
        lines = ["DRY RUN", f"Task: {task.id}", f"File: {vault.path(task.path)}"]
        lines.append(f"Change: {change}")
    else:
        old_status = task.changes.get("status", [task.status])[0]
        lines = [f"Updated task: {task.id}", f"Status: {old_status} -> {task.status}"]
        if "owner" in task.changes:
            lines.append(f"Owner: {task.changes['owner'][0]} -> {task.owner}")
    process.say("\n".join(lines))


def _assign(args: Args) -> None:
    require(args, "task-id", "owner", message="Missing required args: --task-id, --owner")
    reason = args.reason or "task_tool assign"
    task = set_task(open_vault(args), args.task_id, {"owner": args.owner}, reason=reason)
    if not args.dry_run:
        process.say(f"Assigned {task.id} to {task.owner}")


STATUS = Program(
    "Change a task's status. `ID STATUS` may stand without their options.",
    "--task-id DIL-1100 --status in_progress",
    _status,
    {
        **TASK_ID,
        "--status S": "todo, assigned, in_progress, blocked, done, cancelled or retired (required)",
        "--owner NAME": "also change who is accountable",
        **REASON,
        **DRY_RUN,
    },
    words=("--task-id", "--status"),
    voice=wording.ONE_TASK,
)
ASSIGN = Program(
    "Change a task's owner, and keep its status.",
    "--task-id DIL-1100 --owner codex",
    _assign,
    {**TASK_ID, "--owner NAME": "who becomes accountable (required)", **REASON, **DRY_RUN},
    words=("--task-id", "--owner"),
    voice=wording.ONE_TASK,
)
