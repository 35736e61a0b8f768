"""Show the state of the vault, and the few commands that matter. A bare `dil` does the same."""

import re

from dil.cli.catalog import COMMANDS
from dil.cli.output import columns
from dil.cli.parser import Args, Parser, vault_of
from dil.overview.status import Status, status
from dil.vault import locate

EXAMPLE = "dil"
_FIRST_STEPS = ("remember", "task add", "install", "import agents")
_EVERY_DAY = ("brief", "board", "task list", "task add", "recall", "remember")


def add_arguments(parser: Parser) -> None:
    """It has only the common options."""


def run(args: Args) -> Status:
    if locate.named_location(args.base) is None:
        return Status(None, 0, {}, {})
    return status(vault_of(args))


def render(result: Status) -> str:
    if result.vault is None:
        state = "There is no vault yet. `dil init` makes one in ~/DIL, as does your first write."
    else:
        tasks = f"{sum(result.open_tasks.values()):,} open"
        rows = [
            ("Vault", result.vault),
            ("Notes", f"{result.notes:,}"),
            ("Tasks", f"{tasks}: {_counts(result.open_tasks)}" if result.open_tasks else tasks),
            ("Needs you", _counts(result.needs) or "nothing"),
        ]
        state = columns(rows)
    names = _EVERY_DAY if result.notes or result.open_tasks else _FIRST_STEPS
    commands = columns((f"  dil {name}", COMMANDS[name]) for name in names)
    return f"{state}\n\n{commands}\n\n`dil --help` lists every command."


def _counts(counts: dict[str, int]) -> str:
    named = (
        (n, re.sub("(?<!s)s$", "", name) if n == 1 else name) for name, n in counts.items() if n
    )
    return ", ".join(f"{n:,} {name.replace('_', ' ')}" for n, name in named)
