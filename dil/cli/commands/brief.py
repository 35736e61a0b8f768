"""Print the morning briefing: what is urgent, blocked, in progress, stale and new."""

from dil.cli.parser import Args, Parser, vault_of
from dil.tasks.brief import Briefing, brief

EXAMPLE = "dil brief --save"
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--save", action="store_true", help="also write it to _shared/reminders.md")


def run(args: Args) -> Briefing:
    return brief(vault_of(args), save=args.save)


def render(result: Briefing) -> str:
    return result.text.rstrip()
