"""Print what an agent needs when it starts, the most binding first.

It ends with what was left out, and the command that gets it.
"""

from dil.cli.parser import Args, Parser, count, vault_of
from dil.overview.context import DEFAULT_BUDGET, Context, context

EXAMPLE = "dil context --budget 3000"


def add_arguments(parser: Parser) -> None:
    budget = "print at most this many characters (default: %(default)s)"
    parser.add_argument(
        "--budget", type=count, default=DEFAULT_BUDGET, metavar="CHARS", help=budget
    )


def run(args: Args) -> Context:
    return context(vault_of(args), args.budget, args.project)


def render(result: Context) -> str:
    return result.text
