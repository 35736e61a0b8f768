"""Bring a note back from the trash."""

from dil.cli.parser import Args, Parser, vault_of
from dil.memory.forget import restore
from dil.memory.promote import Moved

EXAMPLE = 'dil restore "Deploy day"'
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "ref", metavar="REF", help="the note's title, or its path in or before the trash"
    )


def run(args: Args) -> Moved:
    return restore(vault_of(args), args.ref)


def render(result: Moved) -> str:
    return f"Restored {result.path}"
