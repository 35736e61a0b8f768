"""hot_tool and its subcommands."""

from functools import partial

from dil import process
from dil.cli.parser import Args
from dil.memory import hot
from dil.scripts import wording
from dil.scripts.program import DRY_RUN, Program, open_vault, read_content, require, say_file


def _read(args: Args) -> int:
    vault = open_vault(args)
    if (state := hot.read_hot(vault)) is None:
        process.say(hot.no_hot(vault).message)
        return 1
    say_file(state.text)
    return 0


def _status(args: Args) -> int:
    state = hot.read_hot(open_vault(args))
    cells = ["NO_HOT", "no _hot.md found"] if state is None else map(state.get, hot.SESSION_KEYS)
    process.say(" | ".join(cells))
    return 1 if state is None else 0


def _write(args: Args) -> None:
    vault = open_vault(args)
    if args.file:
        text = read_content(args.file, "File not found")
    else:
        text = process.read_stdin("Pipe the text in, or pass --file FILE.")
    updated = hot.write_hot(vault, text).updated
    _confirm(args, "_hot.md updated", updated, vault.actor, vault.machine)


def _append(args: Args) -> None:
    require(args, "section", "content", message="--section and --content are required")
    updated = hot.append_hot(open_vault(args), args.section, args.content).updated
    _confirm(args, f"appended to '{args.section}'", updated)


def _clear(args: Args) -> None:
    _confirm(args, "_hot.md cleared", hot.clear_hot(open_vault(args)).updated)


def _confirm(args: Args, *cells: str) -> None:
    process.say(" | ".join(["DRY RUN" if args.dry_run else "OK", *cells]))


_program = partial(
    Program, voice=wording.SHELL_SCRIPT, caller_variables=("AGENT_NAME", "AGENT_ID", "ASSISTANT_ID")
)
READ = _program("Print _shared/_hot.md, which says where work last stopped.", "", _read, {})
STATUS = _program("Print when it was written, and by whom.", "", _status, {})
WRITE = _program(
    "Replace it.",
    "--file state.md",
    _write,
    {"--file FILE": "its new text (default: stdin)", **DRY_RUN},
)
APPEND = _program(
    "Add text at the end of one of its sections.",
    '--section "Next Immediate Actions" --content "2. Run the tests"',
    _append,
    {"--section HEADING": "made if absent (required)", "--content TEXT": "(required)", **DRY_RUN},
)
CLEAR = _program("Replace it with three empty sections.", "", _clear, DRY_RUN)
