"""What a script declares, and how its command line is read."""

import argparse
import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from dil import process
from dil.cli.parser import Args, Parser, count, run_with_consent, vault_of
from dil.errors import DilError
from dil.results import Finding
from dil.scripts import wording
from dil.vault import Vault

DRY_RUN = {"--dry-run": "show what would change, and change nothing"}
JSON = {"--json": "print JSON"}
TASK_ID = {"--task-id ID": "the task (required)"}
REASON = {"--reason TEXT": "why, for the change log"}
_COMMON = {
    "--base DIR": "the vault (default: BASE_DIL, DIL_BASE, CLAWVAULT_BASE, the one above here)",
    "--machine NAME": "the calling machine (default: DIL_MACHINE, else the host name)",
    "--assistant --actor --agent NAME": "who is calling (default: ASSISTANT_ID, else the host)",
    "--model NAME": "the calling model (default: MODEL, AGENT_MODEL)",
    "--approved-by NAME": "the person who agreed, where needed (default: DIL_APPROVED_BY)",
    "--allow-secret": "write what looks like a credential",
}


class Program(NamedTuple):
    summary: str
    example: str  # its arguments
    run: Callable[[Args], int | None]
    # Help by option: `--flag`, `--flag VALUE`, `--flag N` for a count, `--flag VALUE...` to repeat.
    # One with no help is not listed, since it is there for `words`.
    options: Mapping[str, str]
    # The options that bare words stand for, in order. One that is given by name is passed over.
    words: Sequence[str] = ()
    voice: wording.Voice = wording.TASK_TOOL
    # Variables that name the caller, ahead of the usual ones.
    caller_variables: Sequence[str] = ("ACTOR",)


def execute(program: Program, name: str, argv: list[str]) -> int:
    args = Args(dry_run=False, json=False, callers=program.caller_variables)

    def run() -> int:
        # Whatever its subcommand, task_tool takes --json.
        options = {**program.options, **_COMMON}
        if program.voice.prefix == wording.TASK_TOOL.prefix:
            options.setdefault("--json", "accepted for compatibility; the output is the same")
        try:
            _parser(program, name, options).parse_args(_spelled_out(program, options, argv), args)
        except SystemExit:
            return 0
        return run_with_consent(program.run, args) or 0

    def report(error: DilError) -> int:
        return program.voice.report(error, vars(args))

    return process.guarded(run, report)


def _split(option: str) -> tuple[list[str], str]:
    """The option's flags, and the name of its value if it takes one."""
    *flags, last = option.split()
    return ([*flags, last], "") if last.startswith("--") else (flags, last)


def _parser(program: Program, name: str, options: Mapping[str, str]) -> Parser:
    parser = Parser(name, program.summary, f"example:\n  {name} {program.example}".rstrip())
    parser.usage = "%(prog)s [options]"
    for option, described in options.items():
        (flags, value), text = _split(option), described or argparse.SUPPRESS
        if not value:
            parser.add_argument(*flags, action="store_true", help=text)
        elif value.endswith("..."):
            parser.add_argument(*flags, action="append", default=[], metavar=value[:-3], help=text)
        else:
            parser.add_argument(
                *flags, type=count if value == "N" else str, metavar=value, help=text
            )
    return parser


def _spelled_out(program: Program, options: Mapping[str, str], argv: list[str]) -> list[str]:
    """Every argument as `--flag=value`, so that a value may start with a dash, as in a shell."""
    values = {flag: value for flags, value in map(_split, options) for flag in flags}
    values |= {"-h": "", "--help": ""}
    named = {argument.partition("=")[0] for argument in argv}
    places = [flag for flag in program.words if flag == "--base" or flag not in named]
    waiting, spelled, only_words = argv[::-1], [], False
    while waiting:
        argument = waiting.pop()
        if argument == "--" and not only_words:
            only_words = True
        elif argument.partition("=")[0] in values and not only_words:
            if values.get(argument) and waiting and waiting[-1] not in (*values, "--"):
                argument += f"={waiting.pop()}"
            spelled.append(argument)
        elif places and (only_words or " " in argument or not argument.startswith("-")):
            repeats = values[places[0]].endswith("...")
            spelled.append(f"{places[0] if repeats else places.pop(0)}={argument}")
        else:
            raise wording.usage(f"Unknown arg: {argument}")
    # argparse would drop this value, and leave a list in its place.
    if any(argument.partition("=")[2] == "--" for argument in spelled):
        raise wording.usage("-- alone cannot be a value")
    return spelled


def open_vault(args: Args) -> Vault:
    variables = filter(None, map(os.environ.get, args.callers))
    args.assistant = args.assistant or next(variables, None)
    args.approved_by = args.approved_by or os.environ.get("DIL_APPROVED_BY")
    return vault_of(args)


def require(args: Args, *flags: str, message: str = "--{flag} is required") -> None:
    """Refuse the first of these options that is missing or empty."""
    for flag in flags:
        if not (getattr(args, flag.replace("-", "_")) or "").strip():
            raise wording.usage(message.format(flag=flag))


def given(args: Args, names: Sequence[str]) -> dict[str, Any]:
    """The options of these names that have a value."""
    return {name: value for name in names if (value := getattr(args, name, None))}


def read_content(path: str, missing: str) -> str:
    """The text of a file that an option names. `missing` starts the message if there is none."""
    if path != "-" and not os.path.exists(path):
        raise wording.usage(f"{missing}: {path}")
    return process.read_file(path)


def named_file(vault: Vault, path: str) -> str:
    """The absolute form of a path given from the working directory, or else from the vault."""
    here = os.path.abspath(path)
    return (
        here if os.path.lexists(here) or not os.path.lexists(vault.path(path)) else vault.path(path)
    )


def say_file(text: str) -> None:
    """Print a file's text, with no line end of our own."""
    print(process.harmless(text), end="")


def say_json(value: object, indent: int | None = 2) -> None:
    process.say(json.dumps(value, indent=indent))


def warn_of(problems: Sequence[Finding]) -> None:
    """Name the files that could not be taken into account, without touching stdout."""
    if problems:
        from dil.cli.output import finding_text

        process.warn("\n".join(map(finding_text, problems)))
