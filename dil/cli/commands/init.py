"""Make a vault, or add what an existing folder lacks. No existing file is changed.

Your first vault becomes the default. With --from, join a vault that another machine syncs by git.
"""

from dil.cli.parser import Args, Parser
from dil.vault import Vault, locate
from dil.vault.create import Initialised, init

EXAMPLE = """\
dil init ~/notes/ledger --default
dil init ~/DIL --from git@example.com:me/vault.git"""
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("folder", nargs="?", metavar="DIR", help="the folder (default: ~/DIL)")
    parser.add_argument("--default", action="store_true", help="make it the default vault")
    parser.add_argument("--from", dest="url", metavar="URL", help="clone it from this git remote")


def run(args: Args) -> Initialised:
    if args.url is not None:
        from dil.sync.git_join import join

        folder = locate.named_location(args.folder or args.base)
        location = folder or locate.Location(locate.first_vault(), "new")
        vault = Vault(location, args.machine, args.assistant)
        vault.dry_run, vault.allow_secret = args.dry_run, args.allow_secret
        return join(vault, args.url, make_default=args.default)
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
