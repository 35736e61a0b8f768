"""append_task_note and tee_task_note, which are task_tool append-note and tee-note."""

import os
import sys

from dil import process
from dil.cli.parser import Args
from dil.scripts import wording
from dil.scripts.program import Program, named_file, open_vault, read_content
from dil.tasks.change import note_task
from dil.tasks.lookup import open_active
from dil.vault import Vault

_OPTIONS = {
    "--task-id ID": "the task",
    "--file PATH": "the task's file, in place of its id",
    "--text TEXT": "the note (default: stdin)",
    "--timestamp TIME": "the time to write in the note (default: now)",
}
_WORDS = ("--task-id", "--text")


def _target(args: Args) -> tuple[Vault, str]:
    """The vault, and the task's id or path."""
    if args.task_id and args.file:
        raise wording.usage("Use only one of --task-id or --file")
    if not args.task_id and not args.file:
        raise wording.usage("Provide --task-id or --file")
    vault = open_vault(args)
    if args.file:
        args.task_id = named_file(vault, args.file)
        if not os.path.isfile(args.task_id):
            raise wording.usage(f"Task file not found: {args.file}")
    return vault, args.task_id


def _append(args: Args) -> None:
    vault, ref = _target(args)
    if args.content_file:
        text = read_content(args.content_file, "Content file not found")
    elif (text := args.text) is None:
        text = process.read_stdin("Pipe the note in, or pass --content-file FILE or --text TEXT.")
    if not text.strip():
        raise wording.usage("No content provided")
    if args.dry_run:
        from dil.tasks.preview import preview_note

        process.say(preview_note(vault, ref, text, args.timestamp).removesuffix("\n"))
    else:
        noted = note_task(vault, ref, text, args.timestamp)
        process.say(f"Appended execution note to: {vault.path(noted.path)}")


def _tee(args: Args) -> None:
    vault, ref = _target(args)
    open_active(vault, ref)
    text = process.read_stdin("", patience=None) if args.text is None else f"{args.text}\n"
    if not text.strip():
        raise wording.usage("No stdin content")
    try:
        note_task(vault, ref, text, args.timestamp)
    finally:
        # The rest of the pipeline gets its input, even when the note is refused.
        sys.stdout.write(text)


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
