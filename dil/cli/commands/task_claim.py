"""Take a task, or with no ID the first ready one, so that no other agent does.

You become its owner and it goes in progress. The lease is renewed whenever you write to the task.
Exit 3 means that someone else has it, or that nothing is ready.
"""

from dil.cli.parser import Args, Parser, vault_of
from dil.cli.task_parts import add_filters, add_lease, filters_of
from dil.tasks.claims import Claimed, claim

EXAMPLE = """\
dil task claim
dil task claim DIL-1100 --lease 30m"""
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("ref", nargs="?", metavar="ID", help="the task's id, or its title")
    add_lease(parser)
    parser.add_argument(
        "--sync", action="store_true", help="push the claim through git, so that it is exclusive"
    )
    parser.add_argument("--reason", default="dil task claim", help="why, for the log")
    add_filters(parser, with_limit=False)


def run(args: Args) -> Claimed:
    options = {"length": args.lease, "filters": filters_of(args), "reason": args.reason}
    if args.sync:
        from dil.sync.git_claim import claim_synced

        return claim_synced(vault_of(args), args.ref, **options)
    return claim(vault_of(args), args.ref, **options)


def render(result: Claimed) -> str:
    taken = f", taken over from {result.taken_from}" if result.taken_from else ""
    return f"Claimed {result.id} until {result.claimed_until}{taken}: {result.title}"
