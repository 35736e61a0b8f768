"""Repair the ledger from its files: merge what a sync left, and adopt hand edits."""

from dil.cli.output import columns, finding_text, left_out
from dil.cli.parser import Args, Parser, vault_of
from dil.sync.reconcile import Reconciled, reconcile

EXAMPLE = "dil reconcile --dry-run"
WRITES = True
_SHOWN = 30


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "--settled",
        action="store_true",
        help="nothing more will arrive from other machines: take the files as they are",
    )


def run(args: Args) -> Reconciled:
    return reconcile(vault_of(args), settled=args.settled)


def render(result: Reconciled) -> str:
    changes, unresolved = result.changes[:_SHOWN], result.unresolved[:_SHOWN]
    parts = [
        columns((change.action, f"{change.path}: {change.message}") for change in changes)
        + left_out(len(result.changes), len(changes), "--json lists all"),
        "\n".join(map(finding_text, unresolved))
        + left_out(len(result.unresolved), len(unresolved), "--json lists all"),
    ]
    verdict = f"Reconciled: {len(result.changes)} change(s), {len(result.unresolved)} unresolved"
    return "\n".join([*filter(None, parts), verdict]) if any(parts) else "Nothing to reconcile."
