"""memory_tool relocate."""

import os

from dil import process
from dil.cli.parser import Args
from dil.memory.relocate import relocate_note, scope_named
from dil.scripts import wording
from dil.scripts.program import DRY_RUN, Program, named_file, open_vault, require
from dil.vault.scopes import owner_fields


def _relocate(args: Args) -> None:
    require(args, "file", "target-scope")
    vault = open_vault(args)
    vault.model = args.model or "memory_tool"
    scope, source = scope_named(vault, args.target_scope), named_file(vault, args.file)
    if not os.path.isfile(source):
        raise wording.usage(f"source file not found: {args.file}")
    moved = relocate_note(vault, source, scope, replace=args.force)
    if args.dry_run:
        patch = ", ".join(f"{key}={value}" for key, value in owner_fields(scope).items())
        move = f"{vault.path(moved.previous_path)} -> {vault.path(moved.path)}"
        process.say(f"--- DRY RUN ---\nMove: {move}\nPatch frontmatter: {patch}")
    else:
        process.say(f"Relocated: {moved.previous_path} -> {moved.path}")


RELOCATE = Program(
    "Move a note to another scope.",
    "laptop/codex/decisions/use-tabs.md --target-scope shared",
    _relocate,
    {
        "--file PATH": "the note (required); may stand without its option",
        "--target-scope SCOPE": "shared, or machine/assistant (required)",
        "--force": "move a note that has its name there to the trash",
        **DRY_RUN,
    },
    ("--file",),
    wording.MEMORY_TOOL,
    caller_variables=(),
)
