"""The tools for convergence."""

from typing import NamedTuple

from dil.mcp import replies
from dil.mcp.tool import tool
from dil.memory.converge.apply import apply
from dil.memory.converge.due import Due, due
from dil.memory.converge.plan import Packet, plan
from dil.memory.converge.proposal import Proposal, Rewrite, Source
from dil.results import Receipt
from dil.vault import Vault, cache

_PACKET_BUDGET = 8500


class Profile(NamedTuple):
    path: str
    text: str
    based_on: str | None = None


class Plan(NamedTuple):
    due: Due
    packet: Packet


class Applied(NamedTuple):
    diff: str
    receipt: Receipt


@tool("reads")
def converge_plan(
    vault: Vault, shared: bool = False, ending: bool = False, tool_calls: int = 0
) -> Plan:
    """Say if it is time to merge notes into profiles, and give the notes, profiles and rules."""
    with cache.one_scan(vault) as vault:
        verdict = due(vault, shared=shared, ending=ending, tool_calls=tool_calls)
        return replies.largest(
            lambda budget: Plan(verdict, plan(vault, shared=shared, budget=budget)), _PACKET_BUDGET
        )


@tool("destroys", approval=True)
def converge_apply(
    vault: Vault, profiles: list[Profile], archive: list[Source], shared: bool = False
) -> Applied:
    """Write profiles and archive their notes, all or nothing. based_on is the plan's digest."""
    rewrites = [Rewrite(**profile._asdict()) for profile in profiles]
    converged = apply(vault, Proposal(rewrites, archive), shared=shared)
    return Applied(converged.diff, converged.receipt)


TOOLS = [converge_plan, converge_apply]
