"""task_tool handoff and pickup."""

from dil import clock, process
from dil.cli.parser import Args
from dil.scripts import wording
from dil.scripts.program import (
    DRY_RUN,
    JSON,
    REASON,
    TASK_ID,
    Program,
    given,
    open_vault,
    read_content,
    require,
    say_json,
)
from dil.tasks.handoffs import HandedOff, Handoff, PickedUp, handoff, pickup
from dil.vault import Vault

_SHOWN = 10
_NOTE_KEYS = "task_id path from_scope to_scope created_at pending_steps referenced_files title"
_MISSING = "Missing required arg: --task-id"


def _handoff(args: Args) -> None:
    require(args, "task-id", message=_MISSING)
    if args.content_file:
        args.note = read_content(args.content_file, "Content file not found")
    draft = Handoff(
        pending_steps=args.pending_step,
        referenced_files=args.ref_file,
        permitted_paths=args.permitted_path,
        allowed_actions=args.allowed_action,
        **given(args, Handoff._fields),
    )
    if args.no_status:
        draft = draft._replace(status=None)
    vault, reason = open_vault(args), args.reason or "task_tool handoff"
    result = handoff(vault, args.task_id, draft, reason, absolute_paths=True)
    if args.json:
        facts = {key: getattr(result, key) for key in ("from_scope", "to_scope", "status_set")}
        _say_result(vault, result, handoff_path=vault.path(result.path), **facts)
    else:
        process.say(f"OK | {result.id} | handoff | {vault.path(result.path)}")


def _pickup(args: Args) -> None:
    require(args, "task-id", message=_MISSING)
    vault = open_vault(args)
    options = {"reason": "task_tool pickup", **given(args, ("owner", "status", "reason", "claim"))}
    result = pickup(vault, args.task_id, length=None, absolute_paths=True, **options)
    note = result.handoff._replace(path=vault.path(result.path))
    if args.json:
        return _say_result(
            vault,
            result,
            latest_handoff={key: getattr(note, key) for key in _NOTE_KEYS.split()},
            claim_applied=result.claimed,
            claim_owner=result.owner if result.claimed else None,
            claim_status=result.status if result.claimed else None,
        )
    lines = [f"OK | {result.id} | pickup | {note.path}"]
    lines += [f"from: {note.from_scope}", f"to: {note.to_scope}"]
    for key in ("pending_steps", "referenced_files"):
        if items := getattr(note, key):
            lines += [f"{key}:", *(f"- {item}" for item in items[:_SHOWN])]
    return process.say("\n".join(lines))


def _say_result(vault: Vault, result: HandedOff | PickedUp, **facts: object) -> None:
    task = {"timestamp_utc": clock.timestamp(), "task_id": result.id, "domain": result.domain}
    caller = {"actor": vault.actor, "model": vault.model}
    run = {"dry_run": vault.dry_run, "log_path": None, "data_path": None}
    say_json({"ok": True, **task, **caller, **facts, **run})


HANDOFF = Program(
    "Write a handoff note in another agent's scope.",
    '--task-id DIL-1100 --to-machine server --to-assistant codex --pending-step "run the tests"',
    _handoff,
    {
        **TASK_ID,
        "--from-machine NAME": "the sender's machine (default: this one)",
        "--from-assistant NAME": "the sender (default: the caller)",
        "--to-machine NAME": "the receiver's machine (default: the sender's)",
        "--to-assistant NAME": "the receiver (default: the sender)",
        "--status S": "the status to set (default: in_progress)",
        "--no-status": "leave the status as it is",
        "--note TEXT": "context for the receiver",
        "--content-file FILE": "read that context from this file",
        "--pending-step TEXT...": "something left to do; may be repeated",
        "--ref-file PATH...": "a file that matters; may be repeated",
        "--permitted-path PATH...": "where the sender may write (default: the receiver's scope)",
        "--allowed-action ACTION...": "what it may do there (default: create, append, update)",
        "--expiry WHEN": "when that permission ends",
        **REASON,
        **DRY_RUN,
        **JSON,
    },
    ("--task-id",),
    wording.ONE_TASK,
)
PICKUP = Program(
    "Read a task's newest handoff note, and with --claim take the task.",
    "--task-id DIL-1100 --claim",
    _pickup,
    {
        **TASK_ID,
        "--claim": "set the task's status and owner",
        "--owner NAME": "the owner to set (default: the caller)",
        "--status S": "the status to set (default: in_progress)",
        **REASON,
        **DRY_RUN,
        **JSON,
    },
    ("--task-id",),
    wording.ONE_TASK,
)
