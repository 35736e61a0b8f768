"""create_memory and memory_tool create."""

import os

from dil import process
from dil.cli.parser import Args
from dil.markdown import tables
from dil.markdown.values import as_list
from dil.memory.create import Created, create_note
from dil.memory.remember import Draft
from dil.scripts import wording
from dil.scripts.program import DRY_RUN, Program, open_vault, read_content, require

_OPTIONS = {
    "--type TYPE": "decision, preference, lesson, observation, reference… (required)",
    "--title TEXT": "what the note is about, on one line (required)",
    "--category FOLDER": "the folder (default: by the type)",
    "--tags A,B": "more tags",
    "--content-file FILE": "the note's text (default: stdin, unless that is a terminal)",
    "--scope SCOPE": "local (default) or shared",
    **DRY_RUN,
}


def _create(args: Args, logged_as: str, reason: str) -> Created:
    require(args, "type", "title")
    if args.scope not in (None, "", "local", "shared"):
        raise wording.usage(f"--scope must be local or shared, not '{args.scope}'")
    vault = open_vault(args)
    vault.model = args.model or logged_as
    draft = Draft(
        args.title,
        _content(args),
        args.type,
        as_list(args.tags),
        shared=args.scope == "shared",
        category=args.category,
    )
    created = create_note(vault, draft, reason)
    heading = "--- DRY RUN ---\nTarget" if args.dry_run else "Memory created"
    process.say(f"{heading}: {vault.path(created.path)}")
    return created


def _content(args: Args) -> str:
    if args.content_file:
        return read_content(args.content_file, "Content file not found")
    remedy = "Pipe the text in, or pass --content-file FILE; /dev/null gives an empty note."
    return "" if os.isatty(0) else process.read_stdin(remedy)


def _script(args: Args) -> None:
    note = _create(args, "auto-script", "create memory via script")
    if args.dry_run:
        logged = next(proof.excerpt for proof in note.receipt if proof.action == "log")
        process.say("\n".join(["Content:", *note.text.split("\n")[:10], "..."]))
        process.say(f"Index Entry: {tables.render_row([note.path, note.title])}")
        process.say(f"Change Log: {logged}")


def _tool(args: Args) -> None:
    note = _create(args, "memory_tool", "create memory via memory_tool")
    if args.dry_run:
        process.say(note.text[:500])


SCRIPT = Program(
    "Write a new note, with its index and log rows.",
    '--type decision --title "Use tabs" --content-file why.md',
    _script,
    _OPTIONS,
    voice=wording.SHELL_SCRIPT,
    caller_variables=(),
)
TOOL = SCRIPT._replace(run=_tool, voice=wording.MEMORY_TOOL)
