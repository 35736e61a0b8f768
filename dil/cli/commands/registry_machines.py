"""List the registered machines, how to reach each, and the agents on it."""

from dil.cli.output import columns
from dil.cli.parser import Args, Parser, vault_of
from dil.vault.registries import SSH_PORT, Machines, machines

EXAMPLE = "dil registry machines"


def add_arguments(parser: Parser) -> None:
    """It has only the common options."""


def run(args: Args) -> Machines:
    return machines(vault_of(args))


def render(result: Machines) -> str:
    listed = columns(
        (
            machine.machine,
            machine.status,
            f"{machine.os} {machine.arch}",
            machine.ssh_target + ("" if machine.port == SSH_PORT else f" port {machine.port}"),
            ", ".join(machine.agents),
            machine.label,
        )
        for machine in result.machines
    )
    return listed or "No machine is registered. `dil registry register` records this one."
