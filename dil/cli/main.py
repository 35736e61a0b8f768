"""Pick the command, run it, and turn its outcome into output and an exit code."""

import sys
from types import ModuleType
from typing import Any, NoReturn

import dil
from dil import process
from dil.cli import output
from dil.cli.catalog import COMMANDS, subcommands
from dil.cli.parser import Args, module_of, parser_for
from dil.errors import ApprovalNeeded, BadInput, DilError, did_you_mean
from dil.vault import identity


def run() -> NoReturn:
    process.run_program(main)


def main(argv: list[str]) -> int:
    as_json = "--json" in (argv[: argv.index("--")] if "--" in argv else argv)
    command = next((name for name in (" ".join(argv[:2]), *argv[:1]) if name in COMMANDS), None)

    def on_error(error: DilError) -> int:
        if command and hasattr(module := module_of(command), "on_error"):
            return int(module.on_error(error))
        return output.print_error(error, as_json=as_json)

    return process.guarded(
        lambda: _run(command, argv) if command else _without_command(argv), on_error
    )


def _run(command: str, argv: list[str]) -> int:
    module = module_of(command)
    try:
        args = parser_for(command).parse_args(argv[command.count(" ") + 1 :])
    except SystemExit:
        return 0
    result = _run_with_consent(module, args)
    if result is not None:
        output.print_result(module, args, result)
    return 0 if getattr(result, "ok", True) else 1


def _run_with_consent(module: ModuleType, args: Args) -> Any:
    """A person at a terminal is asked after the refusal, when the lock is free again."""
    try:
        return module.run(args)
    except ApprovalNeeded as error:
        if args.json or not identity.at_terminal():
            raise
        print(
            process.harmless(f"{error.message}. Approve? [y/N] "),
            end="",
            file=sys.stderr,
            flush=True,
        )
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise
    args.approved_by = identity.login_name()
    return module.run(args)


def _without_command(argv: list[str]) -> int:
    if argv[:1] == ["--version"]:
        print(f"dil {dil.__version__}")
        return 0
    group = subcommands(argv[0]) if argv else []
    words = argv[1:] if group else argv
    if not words or words[0] in ("-h", "--help", "help"):
        print(_overview(group or list(COMMANDS)))
        return 0
    if words[0].startswith("-"):
        raise BadInput(
            "usage", f"{words[0]} comes before a command", "Put options after the command."
        )
    typed = " ".join(argv[:2] if group else argv[:1])
    names = group or [*COMMANDS, *(name.split()[0] for name in COMMANDS)]
    raise BadInput(
        "usage", f"There is no command {typed!r}", f"{did_you_mean(typed, names)}See `dil --help`."
    )


def _overview(names: list[str]) -> str:
    listed = output.columns((f"  {name}", COMMANDS[name]) for name in names)
    example = module_of(names[0]).EXAMPLE.replace("\n", "\n  ")
    return (
        "usage: dil COMMAND [options]\n\n"
        "Memory and tasks for your agents, in a folder of Markdown.\n\n"
        f"commands:\n{listed}\n\n"
        f"`dil COMMAND --help` gives a command's options.\n\nexample:\n  {example}"
    )
