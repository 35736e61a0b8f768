"""remove_memory: retire, trash, delete or restore a note, or prune the trash."""

import os

from dil import process
from dil.cli.parser import Args
from dil.memory import forget, prune
from dil.scripts import wording
from dil.scripts.program import DRY_RUN, Program, open_vault, require, warn_of
from dil.vault import Vault
from dil.vault.layout import TRASH

_MODES = ("retire", "permanent", "restore", "prune_trash")


def _remove(args: Args) -> None:
    if sum(getattr(args, mode) for mode in _MODES) > 1:
        raise wording.usage("Use only one of --retire, --permanent, --restore and --prune-trash.")
    if args.restore:
        require(args, "file", message="--file is required for --restore.")
    elif not args.prune_trash:
        require(args, "file", "reason", message="--file and --reason are required.")
    vault = open_vault(args)
    vault.model = args.model or "auto-script"
    act = _prune if args.prune_trash else _restore if args.restore else _withdraw
    done, planned = act(vault, args)
    process.say(f"{planned if args.dry_run else done}\nDone.")


def _withdraw(vault: Vault, args: Args) -> tuple[str, str]:
    path = vault.relative(args.file)
    if not os.path.isfile(vault.path(path)):
        raise wording.usage(f"File not found at {vault.path(path)}")
    if not path.endswith(".md"):
        raise wording.usage(f"{path} is not a note: its name does not end in .md")
    if args.retire:
        forget.retire(vault, path, args.reason)
        return f"Retiring memory note {path}...", f"Would retire {path} in place"
    target = forget.forget(vault, path, args.reason, permanent=args.permanent).trash_path
    if args.permanent:
        return f"Performing permanent deletion for {path}...", f"Would permanently delete {path}"
    done = f"Moving memory note {path} to {TRASH}/...\nMoved to {target}"
    return done, f"Would move {path} to {target}"


def _restore(vault: Vault, args: Args) -> tuple[str, str]:
    path = vault.relative(args.file).removeprefix(f"{TRASH}/")
    if not os.path.isfile(trashed := vault.path(f"{TRASH}/{path}")):
        raise wording.usage(f"File not found in trash at {trashed}")
    target = forget.restore(vault, f"{TRASH}/{path}").path
    place = "original location" if target == path else target
    return f"Restored {path} to {place}", f"Would restore {path} to {place}"


def _prune(vault: Vault, _: Args) -> tuple[str, str]:
    if not os.path.isdir(vault.path(TRASH)):
        return "No trash directory found.", "No trash directory found."
    pruned = prune.prune_trash(vault)
    warn_of(pruned.problems)
    what = f"{len(pruned.paths)} files older than {prune.KEPT_DAYS} days from {TRASH}/"
    return f"Pruned {what}", f"Would prune {what}"


REMOVE = Program(
    "Move a note to the trash, and take it out of its index.",
    '--file laptop/codex/decisions/use-tabs.md --reason "we use spaces now"',
    _remove,
    {
        "--file PATH": "the note, from the vault's root",
        "--reason TEXT": "why, for the note and the change log",
        "--retire": "mark it retired, and leave it where it is",
        "--permanent": "delete it for good",
        "--restore": "bring it back from the trash",
        "--prune-trash": f"delete what has been in the trash for over {prune.KEPT_DAYS} days",
        **DRY_RUN,
    },
    voice=wording.SHELL_SCRIPT,
    caller_variables=(),
)
