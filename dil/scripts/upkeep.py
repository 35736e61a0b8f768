"""archive_tasks and rebuild_task_index, which are task_tool archive and rebuild-index."""

from dil import process
from dil.cli.parser import Args
from dil.results import Finding
from dil.scripts.program import DRY_RUN, Program, open_vault, warn_of
from dil.tasks.archive import archive_tasks
from dil.tasks.counter import FIRST_ID, MAIN_PREFIX
from dil.tasks.rebuild import rebuild_index
from dil.vault import Vault

_DAY_SECONDS = 86400


def _archive(args: Args) -> int:
    vault = open_vault(args)
    result = archive_tasks(vault)
    failures = sum(problem.code == "duplicate-id" for problem in result.problems)
    for move in result.archived if args.dry_run else ():
        process.say(
            f"[DRY RUN] ARCHIVE {vault.path(move.previous_path)} -> {vault.path(move.path)}"
            f" (status={move.status}, updated={move.updated}, age={move.age_days * _DAY_SECONDS}s)"
        )
    print(f"\n=== Archive summary ===\nArchived: {len(result.archived)}")
    print(f"Skipped (missing date): {len(result.undated)}\nErrors: {failures}")
    warn_of(result.problems)
    if args.dry_run:
        print("\n[DRY RUN] No files were moved.")
    elif result.archived:
        print("\nRebuilding task index...")
        _rebuild(vault)
    return 1 if failures else 0


def _rebuild(vault: Vault) -> list[Finding]:
    result = rebuild_index(vault)
    rebuilt, updated = ("Would rebuild", "Would set") if vault.dry_run else ("Rebuilt", "Updated")
    process.say(f"{rebuilt} index: {vault.path(result.path)}")
    print(f"{updated} counter next_id: {result.next_ids.get(MAIN_PREFIX, FIRST_ID)}")
    return result.problems


ARCHIVE = Program(
    "Move tasks that ended long ago to the archive.", "--dry-run", _archive, DRY_RUN, ("--base",)
)
REBUILD = Program(
    "Write the task index again from the task files, and mend the counter.",
    "~/DIL",
    lambda args: warn_of(_rebuild(open_vault(args))),
    DRY_RUN,
    ("--base",),
)
