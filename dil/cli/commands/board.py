"""Write the ledger as one HTML page: what needs you, the tasks, and who changed what.

The page needs no server and asks no host for anything. Run this again to renew it.
"""

from dil.cli.parser import Args, Parser, vault_of
from dil.overview.board.page import Board, board

EXAMPLE = "dil board --open\ndil board -o board.html"
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="default: in your cache folder")
    parser.add_argument("--open", action="store_true", help="open it in your browser")


def run(args: Args) -> Board:
    vault = vault_of(args)
    result = board(vault, args.output)
    if args.open and not args.dry_run:
        import webbrowser
        from pathlib import Path

        if not webbrowser.open(Path(result.path).as_uri()):
            vault.report("No browser was found. Open the file yourself, or set BROWSER.")
    return result


def render(result: Board) -> str:
    return f"Wrote {result.path}\nTasks: {result.tasks:,}. Things that need you: {result.needs:,}."
