"""Move tasks that ended long ago to archived/<year>/.

Long ago is the domain's archive.after_days before its most recently updated task.
"""

from dil.cli.parser import Args, Parser, vault_of
from dil.tasks.archive import Archived, archive_tasks

EXAMPLE = "dil task archive --dry-run"
WRITES = True


def add_arguments(parser: Parser) -> None:
    """It has only the common options."""


def run(args: Args) -> Archived:
    return archive_tasks(vault_of(args))


def render(result: Archived) -> str:
    skipped = (f"Skipped {path}: its `updated` is not a date." for path in result.undated)
    return "\n".join([f"Archived {len(result.archived)} task(s).", *skipped])
