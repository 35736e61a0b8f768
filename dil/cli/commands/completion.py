"""Print a script that completes DIL's commands, options and their values in your shell."""

import argparse
from typing import Any, NamedTuple

from dil.cli.catalog import COMMANDS, GROUPS
from dil.cli.parser import Args, Parser, configure
from dil.vault import schemas

EXAMPLE = """\
dil completion bash > ~/.dil-completion.bash  # and in ~/.bashrc: . ~/.dil-completion.bash
dil completion zsh > ~/.zfunc/_dil  # and in ~/.zshrc, before compinit: fpath+=~/.zfunc
dil completion fish > ~/.config/fish/completions/dil.fish"""
VERBATIM = True


class Completion(NamedTuple):
    script: str


def add_arguments(parser: Parser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell to write it for")


def run(args: Args) -> Completion:
    import shtab

    root = argparse.ArgumentParser("dil")
    root.add_argument("--version", action="store_true", help="print the version")
    levels = {"": root.add_subparsers()}
    for command, about in COMMANDS.items():
        group, _, name = command.rpartition(" ")
        if group not in levels:
            levels[group] = levels[""].add_parser(group, help=GROUPS[group]).add_subparsers()
        parser = levels[group].add_parser(
            name, help=about, description=about, conflict_handler="resolve"
        )
        configure(parser, command)
        for action in parser._actions:
            _offer_values(action, {"DIR": shtab.DIRECTORY, "FILE": shtab.FILE, "F": shtab.FILE})
    return Completion(shtab.complete(root, args.shell))


def _offer_values(action: argparse.Action, by_metavar: dict[str, Any]) -> None:
    if action.metavar in by_metavar:
        vars(action)["complete"] = by_metavar[str(action.metavar)]
    elif action.dest in schemas.schema("task")["properties"]:
        action.choices = action.choices or schemas.choices("task", action.dest) or None


def render(result: Completion) -> str:
    return result.script
