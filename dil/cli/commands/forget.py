"""Move a note to the trash, from where `dil restore` brings it back."""

from dil.cli.parser import Args, Parser, vault_of
from dil.memory.forget import Forgotten, forget

EXAMPLE = 'dil forget "Deploy day" --reason "we deploy continuously now"'
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("ref", metavar="REF", help="the note's path or title")
    parser.add_argument("--reason", required=True, help="why, for the log")
    parser.add_argument(
        "--permanent",
        action="store_true",
        help="delete it for good, with this machine's cache and undo history",
    )


def run(args: Args) -> Forgotten:
    return forget(vault_of(args), args.ref, args.reason, permanent=args.permanent)


def render(result: Forgotten) -> str:
    if result.trash_path:
        return f"Moved {result.path} to the trash. `dil restore` brings it back."
    return f"Deleted {result.path} for good. Copies in git or on other machines are not touched."
