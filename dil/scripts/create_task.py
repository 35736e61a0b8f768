"""create_task, which is task_tool create."""

import os

from dil import process
from dil.cli.parser import Args
from dil.errors import BadInput, Missing
from dil.scripts import wording
from dil.scripts.program import DRY_RUN, Program, given, open_vault, require
from dil.scripts.wording import AS_IS
from dil.tasks.create import NewTask, add_task
from dil.vault import Vault, domains

REASON = "task_tool create"
# The options that create_jira_task has too.
DETAILS = {
    "--parent-task-id ID": "the task that this is part of",
    "--due DAY": "YYYY-MM-DD, or free text",
    "--work-type TYPE": "feature, bug, chore, research or infrastructure",
    "--task-type TYPE": "kanban (default), sprint, epic or spike",
    "--effort-type SIZE": "low, medium (default) or high",
    "--owner NAME": "who is accountable (default: the domain's default_owner)",
}
_FIELDS = [name for name in NewTask._fields if name not in ("blocked_by", "tags")]
_PREVIEW_LINES = 32
_POLLS_A_SECOND = 100


def _create(args: Args) -> None:
    _read_manifest(args)
    require(args, "domain", "title", message="Missing required args: --domain, --title")
    vault = open_vault(args)
    args.attempts = int(vault.lock_wait * _POLLS_A_SECOND)
    if domains.registered(vault.root, args.domain).automatic:
        message = "Missing required arg: --project (required for auto-ID domains)"
        require(args, "project", message=message)
    new = NewTask(args.title, project="")._replace(**given(args, _FIELDS))
    if args.dry_run:
        return _preview(vault, new)
    added = add_task(vault, new, REASON)
    return process.say(f"OK | {added.id} | {added.domain} | created | {vault.path(added.path)}")


def _read_manifest(args: Args) -> None:
    """Take from a JSON file each value that no option gives."""
    if args.mode not in (None, "json"):
        raise wording.usage(f"Unknown arg: {args.mode}")
    path = args.json_manifest
    if not path:
        if args.mode:
            raise Missing("usage", "json mode requires a manifest file path", "")
        return
    if not os.path.exists(path):
        raise Missing("usage", f"Manifest file not found: {path}", "")
    manifest = domains.read_json(path)
    if not isinstance(manifest, dict):
        raise BadInput("bad-json", f"{path} is not a JSON object", "Give keys and their values.")
    for key in (*_FIELDS, "actor", "model"):
        name, value = "assistant" if key == "actor" else key, manifest.get(key)
        if isinstance(value, list | dict) and value:
            raise BadInput("bad-json", f"'{key}' in {path} is not text", "Give it one value.")
        if value and not getattr(args, name):
            setattr(args, name, str(value))


def _preview(vault: Vault, new: NewTask) -> None:
    from dil.tasks.preview import preview_task

    task = preview_task(vault, new, REASON)
    lines = ["DRY RUN", f"Would create: {vault.path(task.path)}"]
    lines += [*task.text.split("\n")[:_PREVIEW_LINES], f"Would append to index: {task.index_row}"]
    if task.counter_change:
        lines.append(f"Would update {task.counter_change.replace('->', ' -> ')}")
    process.say("\n".join(lines))


CREATE = Program(
    "Create a task. `json FILE` takes the values from a JSON object.",
    '--domain personal --title "Replace the router" --project homelab',
    _create,
    {
        "--domain NAME": "a domain of the registry (required)",
        "--title TEXT": "what is to be done, on one line (required)",
        "--project SLUG": "a project or its alias (required where ids are automatic)",
        "--task-id ID": "the ticket's id (required where ids are external)",
        "--summary TEXT": "more about it",
        "--subcategory TEXT": "a grouping of your own",
        "--priority P": "low, normal (default), medium, high or critical",
        "--status S": "the status to start in (default: todo)",
        **DETAILS,
        "--json-manifest FILE": "take the values that no option gives from this file",
        "--mode WORD": "",
        **DRY_RUN,
    },
    words=("--mode", "--json-manifest"),
    voice=wording.TASK_TOOL.saying(2, AS_IS, "bad-id", "unknown-reference", "self-reference")
    .saying(3, AS_IS, "duplicate-id")
    .saying(4, AS_IS, "unknown-domain", "bad-counter")
    .saying(4, "Could not acquire create_task lock after {attempts} attempts", "lock-busy"),
)
