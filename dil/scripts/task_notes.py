"""append_task_note and tee_task_note, which are task_tool append-note and tee-note."""

import os
import sys

from dil import process
from dil.cli.parser import Args
from dil.scripts import wording
from dil.scripts.program import Program, named_file, open_vault, read_content, say_file
from dil.tasks.change import note_task
from dil.tasks.lookup import open_active
from dil.tasks.stray_files import is_stray, note_stray
from dil.vault import Vault, files, locate

_OPTIONS = {
    "--task-id ID": "the task",
    "--file PATH": "the task's file, in place of its id",
    "--text TEXT": "the note (default: stdin)",
    "--timestamp TIME": "the time to write in the note (default: now)",
}
_WORDS = ("--task-id", "--text")


def _target(args: Args) -> tuple[Vault, str]:
    """The vault, and the task's id or vault path."""
    if args.task_id and args.file:
        raise wording.usage("Use only one of --task-id or --file")
    if args.task_id:
        return open_vault(args), args.task_id
    if not args.file:
        raise wording.usage("Provide --task-id or --file")
    # The original needs no vault for this, so where none is named, the file's own will do.
    found = os.path.isabs(args.file) and locate.named_location(args.base, args.file)
    if found and found.source == "above the script":
        args.base = found.root
    vault = open_vault(args)
    if not os.path.isfile(path := named_file(vault, args.file)):
        raise wording.usage(f"Task file not found: {args.file}")
    args.task_id = vault.relative(path)
    return vault, args.task_id


def _add(args: Args, vault: Vault, ref: str, text: str) -> str:
    """Add the note. Gives the file's path, or on a dry run its whole text."""
    if args.file and is_stray(vault, ref):
        whole = note_stray(vault, ref, text, args.timestamp)
        return whole if args.dry_run else ref
    if args.dry_run:
        from dil.tasks.preview import preview_note

        return preview_note(vault, ref, text, args.timestamp)
    return note_task(vault, ref, text, args.timestamp).path


def _append(args: Args) -> None:
    vault, ref = _target(args)
    if args.content_file:
        text = read_content(args.content_file, "Content file not found")
    elif (text := args.text) is None:
        text = process.read_stdin("Pipe the note in, or pass --content-file FILE or --text TEXT.")
    if not text.strip():
        raise wording.usage("No content provided")
    result = _add(args, vault, ref, text)
    if args.dry_run:
        say_file(result)
    else:
        process.say(f"Appended execution note to: {vault.path(result)}")


def _tee(args: Args) -> None:
    vault, ref = _target(args)
    if not args.file:
        open_active(vault, ref)
    data = _piped() if args.text is None else os.fsencode(f"{args.text}\n")
    if not data.strip():
        raise wording.usage("No stdin content")
    try:
        _add(args, vault, ref, files.as_text(data, "stdin"))
    finally:
        # The rest of the pipeline gets its input, even when the note is refused.
        sys.stdout.buffer.write(data)


def _piped() -> bytes:
    """All of stdin, however long it takes and whatever it holds."""
    if sys.stdin is None:
        return b""
    with open(0, "rb", closefd=False) as stdin:
        return stdin.read()


APPEND = Program(
    "Add an execution note to a task. `ID TEXT` may stand without their options.",
    'DIL-1100 "Ordered; it arrives on Friday."',
    _append,
    {
        **_OPTIONS,
        "--content-file FILE": "read the note from this file",
        "--dry-run": "print the task as it would be, and change nothing",
    },
    _WORDS,
    wording.ONE_TASK,
)
TEE = Program(
    "Copy stdin to stdout, and add it to a task as an execution note.",
    "--task-id DIL-1100 < test-results.txt",
    _tee,
    _OPTIONS,
    _WORDS,
    wording.ONE_TASK,
)
