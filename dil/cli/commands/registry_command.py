"""Look a phrase up in the command registry, and print its command. It is never run."""

from dil.cli.output import columns
from dil.cli.parser import Args, Parser, vault_of
from dil.vault.command_registry import Matches, look_up

EXAMPLE = 'dil registry command "morning brief"'


def add_arguments(parser: Parser) -> None:
    parser.add_argument("phrase", nargs="+", metavar="PHRASE", help="what the person asked for")


def run(args: Args) -> Matches:
    return look_up(vault_of(args), " ".join(args.phrase))


def render(result: Matches) -> str:
    if len(result.matches) == 1:
        return result.command
    return columns(
        (match.command, f"# {match.description or ', '.join(match.triggers)}")
        for match in result.matches
    )
