"""The command registry: which command a phrase such as "morning brief" stands for."""

import re
from typing import NamedTuple

from dil.errors import BadInput, Refused, did_you_mean
from dil.markdown import tables
from dil.markdown.values import as_key, as_list
from dil.vault import Vault, layout


class Command(NamedTuple):
    command: str
    triggers: list[str]
    description: str


class Matches(NamedTuple):
    command: str  # of the first match
    matches: list[Command]


def load(vault: Vault) -> list[Command]:
    # Each heading's table may have columns of its own.
    parts = re.split(r"\n(?=#)", vault.read(layout.COMMAND_REGISTRY) or "")
    return [
        Command(
            re.sub(r"^`([^`]*)`$", r"\1", row["command"]),
            [trigger.strip('"`“”') for trigger in as_list(row.get("trigger"))],
            row.get("description") or row.get("notes", ""),
        )
        for part in parts
        for _, row in tables.keyed_rows(part, "trigger")
        if row.get("command")
    ]


def _words(phrase: str) -> set[str]:
    return set(re.findall(r"\w+", as_key(phrase)))


def _fit(asked: set[str], trigger: set[str]) -> tuple[int, int]:
    """Best is the same words, then the longest trigger within the phrase, then a part of one."""
    if trigger and trigger <= asked:
        return (3 if trigger == asked else 2), len(trigger)
    return int(asked <= trigger), 0


def look_up(vault: Vault, phrase: str) -> Matches:
    """The commands that fit the phrase best. Nothing is ever run."""
    if not (asked := _words(phrase)):
        raise BadInput("empty", "The phrase has no words", 'Give one, such as "morning brief".')
    commands = load(vault)
    fits = [max((_fit(asked, _words(t)) for t in c.triggers), default=(0, 0)) for c in commands]
    best = max(fits, default=(0, 0))
    if not best[0]:
        guess = did_you_mean(phrase, [t for command in commands for t in command.triggers])
        remedy = f"{guess}The phrases are in {layout.COMMAND_REGISTRY}; add yours there."
        message = f"No command is registered for {phrase!r}"
        raise Refused("no-command", message, remedy, layout.COMMAND_REGISTRY)
    matches = [command for command, fit in zip(commands, fits, strict=True) if fit == best]
    return Matches(matches[0].command, matches)
