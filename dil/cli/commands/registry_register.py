"""Record this machine and agent: OS, architecture, host name, and Tailscale's name and addresses.

Run again, it refreshes only those facts, and leaves what you edited by hand.
"""

from dil.cli.parser import Args, Parser, vault_of
from dil.vault.register import Registered, register

EXAMPLE = "dil registry register --assistant codex"
WRITES = True


def add_arguments(parser: Parser) -> None:
    """It has only the common options."""


def run(args: Args) -> Registered:
    return register(vault_of(args, create=True))


def render(result: Registered) -> str:
    agent = f"Agent {result.agent}: {result.agent_outcome}."
    no_agent = "No agent is calling; --assistant NAME registers one."
    return (
        f"Machine {result.machine}: {result.machine_outcome}. {agent if result.agent else no_agent}"
    )
