"""Build one command's parser, and open the vault that its flags name."""

import argparse
import re
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import NoReturn, TypeVar

from dil import process
from dil.errors import ApprovalNeeded, BadInput, did_you_mean
from dil.markdown.values import as_list
from dil.vault import Vault, identity, open_vault

Args = argparse.Namespace
T = TypeVar("T")
_COMMON = "common options"


class Parser(argparse.ArgumentParser):
    """Raises instead of exiting, so that a usage error can come out as JSON too."""

    def __init__(self, prog: str, description: str | None = None, epilog: str | None = None):
        super().__init__(
            prog,
            description=description,
            epilog=epilog,
            allow_abbrev=False,
            conflict_handler="resolve",
            # A given width spares argparse from importing shutil on every run.
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=100),
        )

    def read(self, words: list[str]) -> Args:
        """Unknown options are an error, unless the argument that `leftovers` names is empty."""
        args, unknown = self.parse_known_args(words)
        if (name := getattr(args, "leftovers", None)) and not getattr(args, name):
            setattr(args, name, unknown)
        elif unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        return args

    def options(self, *, common: bool) -> list[argparse.Action]:
        """Those that all commands share, or the command's own arguments and options."""
        groups = (group for group in self._action_groups if (group.title == _COMMON) == common)
        return [action for g in groups for action in g._group_actions if action.dest != "help"]

    def format_help(self) -> str:
        """The usage line leaves the common options out, which would bury the others."""
        formatter = self._get_formatter()
        formatter.add_usage(None, self.options(common=False), self._mutually_exclusive_groups)
        self.usage = formatter.format_help().removeprefix("usage: ").rstrip()
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        flag = message.partition("unrecognized arguments: ")[2].partition(" ")[0]
        guess = did_you_mean(flag, list(self._option_string_actions)) if flag[:2] == "--" else ""
        if found := re.search(r"invalid choice: '(.*)' \(choose from (.*)\)", message):
            guess = did_you_mean(found[1], re.findall(r"[\w-]+", found[2]))
        elif not guess and (flag.startswith("-") or "expected one argument" in message):
            guess = "A value that starts with a dash goes after -- or as --option=VALUE. "
        raise BadInput(
            "usage", message[0].upper() + message[1:], f"{guess}See `{self.prog} --help`."
        )


def module_of(command: str) -> ModuleType:
    return import_module(f"dil.cli.commands.{command.replace(' ', '_')}")


def parser_for(command: str) -> Parser:
    module = module_of(command)
    example = "".join(f"\n  {line}" for line in module.EXAMPLE.split("\n"))
    parser = Parser(f"dil {command}", module.__doc__, f"example:{example}")
    configure(parser, command)
    return parser


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    """Add the common options, then the command's own."""
    module = module_of(command)
    common = parser.add_argument_group(_COMMON).add_argument
    common("--base", metavar="DIR", help="the vault (default: BASE_DIL, else the recorded one)")
    common("--json", action="store_true", help="print one JSON object")
    common("--machine", metavar="NAME", help="the calling machine (default: the host name)")
    common("--assistant", metavar="NAME", help="the calling assistant (default: the agent host)")
    common("--project", metavar="SLUG", help="the project (default: by the working directory)")
    if getattr(module, "WRITES", False):
        common("--dry-run", action="store_true", help="show what would change, and change nothing")
        common("--model", metavar="NAME", help="the calling model, for the log")
        common("--approved-by", metavar="NAME", help="the person who agreed, where that is needed")
        common("--allow-secret", action="store_true", help="write what looks like a credential")
    parser.set_defaults(dry_run=False, model=None, approved_by=None, allow_secret=False)
    module.add_arguments(parser)


def vault_of(args: Args, *, create: bool = False) -> Vault:
    """`create` lets a user with no vault get one by this write."""
    vault = open_vault(
        args.base,
        machine=args.machine,
        assistant=args.assistant,
        model=args.model,
        approved_by=args.approved_by,
        dry_run=args.dry_run,
        create=create,
    )
    vault.allow_secret = args.allow_secret
    vault.report = process.warn
    return vault


def run_with_consent(run: Callable[[Args], T], args: Args) -> T:
    """A person at a terminal is asked after the refusal, when the lock is free again."""
    try:
        return run(args)
    except ApprovalNeeded as error:
        if args.json or not identity.at_terminal():
            raise
        question = process.harmless(f"{error.message}. Approve? [y/N] ")
        print(question, end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise
    args.approved_by = identity.login_name()
    return run(args)


def count(text: str) -> int:
    """The type of `--limit` and its like."""
    if not text.isdecimal() or len(text) > 15:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def add_list(parser: Parser, *flags: str, metavar: str, help: str) -> None:
    """An option that may be repeated, or given as `a,b`. It is None when absent."""
    parser.add_argument(*flags, action="extend", type=as_list, metavar=metavar, help=help)


def add_text(parser: Parser, *, required: bool = False) -> None:
    """`--text` or `--file`, either of which ends up in `args.text`."""
    source = parser.add_mutually_exclusive_group(required=required).add_argument
    source("--text", help="the text, in Markdown")
    source(
        "--file",
        dest="text",
        type=process.read_file,
        metavar="F",
        help="read it from F; - is stdin",
    )
