"""Commit the vault, fetch, merge, reconcile and push. It never forces.

With Syncthing, Obsidian Sync or Dropbox, run `dil reconcile` instead.
Exit 4 means that the remote is out of reach; local work goes on.
"""

from dil.cli.commands import reconcile
from dil.cli.parser import Args, Parser, vault_of
from dil.sync.git_sync import Synced, sync
from dil.sync.reconcile import Reconciled

EXAMPLE = """\
dil sync --remote git@example.com:me/vault.git
dil sync"""
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--remote", metavar="URL", help="set up, or change, the git remote")
    parser.add_argument(
        "--allow-deletions", action="store_true", help="push the deletion of most of the vault"
    )


def run(args: Args) -> Synced:
    return sync(vault_of(args), args.remote, allow_deletions=args.allow_deletions)


def render(result: Synced) -> str:
    moved = f"Received {len(result.received)} and sent {len(result.sent)} file(s)"
    summary = f"{moved if result.received or result.sent else 'Up to date'}: {result.remote}"
    if not (result.changes or result.unresolved):
        return summary
    return f"{summary}\n{reconcile.render(Reconciled(result.changes, result.unresolved, []))}"
