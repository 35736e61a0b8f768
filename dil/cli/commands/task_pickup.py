"""Read a task's newest handoff note. With --claim, also take the task."""

from dil.cli.parser import Args, Parser, vault_of
from dil.cli.task_parts import add_handoff_ref, add_lease, handoff_ref
from dil.tasks.handoffs import PickedUp, pickup
from dil.vault.handoff_notes import NONE

EXAMPLE = "dil task pickup DIL-1100 --claim"
WRITES = True


def add_arguments(parser: Parser) -> None:
    add_handoff_ref(parser)
    parser.add_argument("--claim", action="store_true", help="become the owner, with a lease")
    add_lease(parser)
    parser.add_argument("--owner", metavar="NAME", help="make NAME the owner, with no lease")
    parser.add_argument("--status", default="in_progress", metavar="S", help="default: %(default)s")
    parser.add_argument("--reason", default="dil task pickup", help="why, for the log")


def run(args: Args) -> PickedUp:
    return pickup(
        vault_of(args),
        handoff_ref(args),
        claim=args.claim,
        owner=args.owner,
        status=args.status,
        length=args.lease,
        reason=args.reason,
    )


def render(result: PickedUp) -> str:
    note = result.handoff
    expired = f" (expired: {note.expiry})" if result.expired else ""
    parts = [f"{result.id}: from {note.from_scope} to {note.to_scope}{expired}\n{note.path}"]
    for heading, items in (("Pending steps", note.pending_steps), ("Files", note.referenced_files)):
        if items and items != [NONE]:
            parts.append("\n- ".join([f"{heading}:", *items]))
    if result.claimed:
        until = f" until {result.claimed_until}" if result.claimed_until else ""
        outcome = f"{result.id} is {result.status}, with {result.owner}{until}."
    else:
        outcome = f"To take the task: dil task pickup {result.id} --claim"
    return "\n\n".join(filter(None, [*parts, note.context, outcome]))
