"""Move a note to _shared, for every agent. Links to its old path keep working."""

from dil.cli.parser import Args, Parser, vault_of
from dil.memory.promote import Moved, promote

EXAMPLE = 'dil promote "Deploy day"'
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("ref", metavar="REF", help="the note's path or title")


def run(args: Args) -> Moved:
    return promote(vault_of(args), args.ref)


def render(result: Moved) -> str:
    if result.path == result.previous_path:
        return f"{result.path} is shared already."
    return f"Promoted to {result.path}"
