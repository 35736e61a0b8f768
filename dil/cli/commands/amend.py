"""Replace a note's text, or one section of it. `dil undo` brings the old text back."""

from dil.cli.parser import Args, Parser, add_text, vault_of
from dil.memory.amend import Amended, amend

EXAMPLE = 'dil amend "Deploy day" --text "We deploy on Thursdays."'
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("ref", metavar="REF", help="the note's path or title")
    parser.add_argument("--section", metavar="HEADING", help="replace only this section")
    add_text(parser, required=True)


def run(args: Args) -> Amended:
    return amend(vault_of(args), args.ref, args.text, args.section)


def render(result: Amended) -> str:
    return f"Amended {result.path}" if result.changed else f"{result.path} says that already."
