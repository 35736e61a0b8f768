"""Pick the command, run it, and turn its outcome into output and an exit code."""

import sys
from contextlib import suppress
from typing import NoReturn

import dil
from dil import process
from dil.cli import output
from dil.cli.catalog import COMMANDS, GROUPS, subcommands
from dil.cli.parser import module_of, parser_for, run_with_consent
from dil.errors import BadInput, DilError

_HELP = ("-h", "--help", "help")
# What people type who know another tool.
_OTHER_WORDS = {
    "search": "recall",
    "find": "recall",
    "log": "history",
    "ls": "task list",
    "create": "task add",
    "new": "task add",
    "edit": "task set",
    "close": "task done",
    "show": "show",
}


def run() -> NoReturn:
    process.run_program(main)


def main(argv: list[str]) -> int:
    as_json = "--json" in (argv[: argv.index("--")] if "--" in argv else argv)
    argv = _spelled_out(argv)
    command = next((name for name in (" ".join(argv[:2]), *argv[:1]) if name in COMMANDS), None)

    def on_error(error: DilError) -> int:
        # The failure may be that the command's module cannot be imported.
        with suppress(ModuleNotFoundError):
            if command and hasattr(module := module_of(command), "on_error"):
                return int(module.on_error(error))
        return output.print_error(error, as_json=as_json)

    return process.guarded(
        lambda: _run(command, argv) if command else _without_command(argv), on_error
    )


def _spelled_out(argv: list[str]) -> list[str]:
    """`dil help X` is `dil X --help`, and `dil` with nothing but options is `dil status`."""
    if argv[:1] == ["help"] and argv[1:]:
        return [*argv[1:], "--help"]
    if all(word.startswith("--") and word not in ("--help", "--version") for word in argv[:1]):
        names_a_command = any(word in COMMANDS or word in GROUPS for word in argv)
        return argv if names_a_command else ["status", *argv]
    return argv


def _run(command: str, argv: list[str]) -> int:
    module = module_of(command)
    try:
        args = parser_for(command).read(argv[command.count(" ") + 1 :])
    except SystemExit:
        return 0
    result = run_with_consent(module.run, args)
    if result is not None:
        output.print_result(module, args, result)
    return 0 if getattr(result, "ok", True) else 1


def _without_command(argv: list[str]) -> int:
    if argv[0] == "--version":
        print(f"dil {dil.__version__}")
        return 0
    group = subcommands(argv[0])
    words = argv[1:] if group else argv
    if not words or words[0] in _HELP:
        output.print_text(_overview(group or list(COMMANDS)), sys.stdout)
        return 0
    if words[0].startswith("-"):
        remedy = "Put options after the command. `dil --help` lists the commands."
        raise BadInput("usage", f"{words[0]} comes before a command", remedy)
    typed = " ".join(argv[:2] if group else argv[:1])
    raise BadInput("usage", f"There is no command {typed!r}", f"{_guess(typed)}See `dil --help`.")


def _guess(typed: str) -> str:
    """Compares without the group's name, which would make all of its commands look close."""
    from difflib import get_close_matches

    group, _, word = typed.rpartition(" ")
    names = {name.split()[-1]: name for name in reversed(subcommands(group) or COMMANDS)}
    names |= _OTHER_WORDS | ({} if group else {name: name for name in [*COMMANDS, *GROUPS]})
    close = get_close_matches(word.lower(), names, n=1, cutoff=0.7)
    return f"Did you mean {names[close[0]]}? " if close else ""


def _overview(names: list[str]) -> str:
    listed = output.columns((f"  {name}", COMMANDS[name]) for name in names)
    example = module_of(names[0]).EXAMPLE.replace("\n", "\n  ")
    return (
        "usage: dil COMMAND [options]\n\n"
        "Memory and tasks for your agents, in a folder of Markdown.\n\n"
        f"commands:\n{listed}\n\n"
        f"`dil COMMAND --help` gives a command's options.\n\nexample:\n  {example}"
    )
