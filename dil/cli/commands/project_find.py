"""Find a project by its slug, name or aliases, or by part of one. The likeliest comes first."""

from dil.cli.commands.project_list import table
from dil.cli.parser import Args, Parser, vault_of
from dil.vault.project_registry import Projects, find_projects

EXAMPLE = "dil project find the billing work"


def add_arguments(parser: Parser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORD", help="what the person called it")


def run(args: Args) -> Projects:
    return find_projects(vault_of(args), " ".join(args.words))


def render(result: Projects) -> str:
    return table(result) or "No project matches. `dil project list` shows them all."
