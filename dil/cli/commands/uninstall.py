"""Remove what `dil install` added to agent hosts, and nothing else. The vault stays."""

from dil.cli.host_parts import add_hosts, render_wired
from dil.cli.parser import Args, Parser
from dil.hosts.install import Wired, uninstall
from dil.vault import Vault, locate

EXAMPLE = "dil uninstall codex"
WRITES = True
RENDERS_RECEIPT = True


def add_arguments(parser: Parser) -> None:
    add_hosts(parser, "all that are wired")


def run(args: Args) -> Wired:
    # The vault may be gone by now, and that must not keep its wiring in place.
    location = locate.named_location(args.base) or locate.Location(locate.first_vault(), "default")
    vault = Vault(location, args.machine, args.assistant)
    vault.dry_run = args.dry_run
    return uninstall(vault, args.hosts, project=args.project)


def render(result: Wired) -> str:
    return render_wired(result) or "Nothing of DIL's is wired in there."
