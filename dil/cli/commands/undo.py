"""Reverse your last write to notes, tasks or profiles. Repeat it to step further back.

It refuses if those records have changed since. A new note goes to the trash, a new task is
cancelled, and a status returns by a legal path. Sync, reconcile, install, Jira and permanent
removal cannot be undone.
"""

from dil.cli.output import left_out
from dil.cli.parser import Args, Parser, vault_of
from dil.overview.undo import Undone, undo

EXAMPLE = "dil undo --dry-run"
WRITES = True
_SHOWN = 10


def add_arguments(parser: Parser) -> None:
    """It has only the common options."""


def run(args: Args) -> Undone:
    return undo(vault_of(args))


def render(result: Undone) -> str:
    shown = [f"\n{record.path} is {record.outcome}." for record in result.records[:_SHOWN]]
    more = left_out(len(result.records), len(shown), "--json lists all")
    return f"Undid `{result.operation}` of {result.at}.{''.join(shown)}{more}"
