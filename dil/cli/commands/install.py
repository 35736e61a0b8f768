"""Wire DIL into agent hosts: instructions, the MCP server, hooks and a skill.

Your own settings, comments and links are kept, and no permission is loosened. A second run changes
nothing. With --remote, the hosts use the vault of another machine, through ssh.
"""

from dil.cli.host_parts import add_hosts, render_wired
from dil.cli.parser import Args, Parser, vault_of
from dil.errors import BadInput
from dil.hosts.install import Wired, install
from dil.hosts.launch import Remote

EXAMPLE = "dil install claude codex --dry-run\ndil install codex --remote me@desk"
WRITES = True
RENDERS_RECEIPT = True


def add_arguments(parser: Parser) -> None:
    add_hosts(parser, "those on this machine")
    add = parser.add_argument
    add("--assistant", metavar="NAME", help="the agent's name in the vault (default: the host's)")
    add("--remote", metavar="TARGET", help="an ssh target, or a name in the machine registry")
    add("--remote-command", metavar="PATH", help="`dil` on that machine (default: from its PATH)")
    add("--remote-base", metavar="DIR", help="the vault on that machine (default: its default)")


def run(args: Args) -> Wired:
    remote = None
    if args.remote is not None:
        remote = Remote(args.remote, args.remote_command or "dil", args.remote_base)
    elif args.remote_command or args.remote_base:
        message = "--remote-command and --remote-base need --remote"
        raise BadInput("usage", message, "Add --remote TARGET.")
    # A dry run must work before there is a vault, too.
    vault = vault_of(Args(**vars(args) | {"dry_run": False}), create=True)
    vault.dry_run = args.dry_run
    return install(vault, args.hosts, project=args.project, remote=remote, assistant=args.assistant)


def render(result: Wired) -> str:
    return render_wired(result)
