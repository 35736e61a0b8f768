"""List the registered agents, or those that can take a piece of work, and where they run."""

from dil.cli.output import columns, left_out
from dil.cli.parser import Args, Parser, add_list, vault_of
from dil.vault.registries import Agents, agents

EXAMPLE = "dil registry agents --can call_web --format application/pdf"


def add_arguments(parser: Parser) -> None:
    add_list(parser, "--can", metavar="CAPABILITY", help="such as call_web or process_images")
    add_list(parser, "--format", metavar="MIME", help="a type that it must handle")
    parser.add_argument("--all", action="store_true", help="also paused, offline and retired ones")


def run(args: Args) -> Agents:
    return agents(vault_of(args), args.can or (), args.format or (), include_all=args.all)


def render(result: Agents) -> str:
    listed = columns(
        (
            agent.agent_id,
            agent.status,
            f"on {agent.machine}",
            agent.ssh_target,
            ", ".join(name.removeprefix("can_") for name in agent.capabilities),
        )
        for agent in result.agents
    )
    more = left_out(result.unavailable, 0, "--all adds the paused, offline and retired")
    return (listed or "No agents to show. `dil registry register` records one.") + more
