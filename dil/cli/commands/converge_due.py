"""Say whether it is time to converge. It exits 0 either way, and you may converge at any time.

It is time when there are notes newer than the last convergence, and over 24 hours have passed
since it, or the session is ending, or a task took 8 or more tool calls.
"""

from dil.cli.parser import Args, Parser, count, vault_of
from dil.memory.converge.due import Due, due
from dil.vault.layout import SHARED

EXAMPLE = "dil converge due --tool-calls 12"


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--ending", action="store_true", help="the session is ending")
    parser.add_argument(
        "--tool-calls", type=count, default=0, metavar="N", help="how many the last task took"
    )
    parser.add_argument("--shared", action="store_true", help="ask about _shared, not your scope")


def run(args: Args) -> Due:
    return due(vault_of(args), shared=args.shared, ending=args.ending, tool_calls=args.tool_calls)


def render(result: Due) -> str:
    counts = f"{result.scope} has {result.unconverged} unconverged note(s), {result.new_notes} new."
    if not result.due:
        return f"Not due: {result.reason}. {counts}"
    flag = " --shared" if result.scope == SHARED else ""
    return f"Due: {result.reason}. {counts}\nRun `dil converge plan{flag}`."
