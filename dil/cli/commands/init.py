"""Make a vault, or add what an existing folder lacks. No existing file is changed.

Your first vault becomes the default.
"""

from dil.cli.parser import Args, Parser
from dil.vault.create import Initialised, init

EXAMPLE = "dil init ~/notes/ledger --default"
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("folder", nargs="?", metavar="DIR", help="the folder (default: ~/DIL)")
    parser.add_argument("--default", action="store_true", help="make it the default vault")


def run(args: Args) -> Initialised:
    return init(
        args.folder or args.base,
        make_default=args.default,
        machine=args.machine,
        assistant=args.assistant,
        dry_run=args.dry_run,
    )


def render(result: Initialised) -> str:
    state = "is ready" if result.receipt else "lacks nothing"
    default = "It is your default." if result.is_default else "Use it with --base or BASE_DIL."
    return f"The vault at {result.path} {state}. {default}"
