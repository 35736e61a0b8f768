"""Run every check there is. Exits 1 on an error, and changes nothing.

It covers tasks, notes, registries, indexes, links, file names, credentials, sync and the wiring of
agent hosts. What is mechanical, `dil reconcile` repairs.
"""

from itertools import islice
from typing import NamedTuple

from dil.cli.output import finding_text, left_out
from dil.cli.parser import Args, Parser, count, vault_of
from dil.hosts.checks import Wiring, wiring
from dil.overview.doctor import Group, doctor
from dil.results import Finding

EXAMPLE = "dil doctor"


class Report(NamedTuple):
    ok: bool
    errors: int
    warnings: int
    groups: list[Group]
    findings: list[Finding]
    hosts: list[Wiring]
    limit: int


def add_arguments(parser: Parser) -> None:
    limit = "print at most N findings of each group; 0 prints all (default: %(default)s)"
    parser.add_argument("--limit", type=count, default=5, metavar="N", help=limit)


def run(args: Args) -> Report:
    vault = vault_of(args)
    hosts = wiring(vault)
    diagnosis = doctor(vault, [finding for host in hosts for finding in host.findings])
    return Report(*diagnosis, hosts, args.limit)


def render(result: Report) -> str:
    remaining = iter(result.findings)
    parts = []
    for group in result.groups:
        if members := list(islice(remaining, group.errors + group.warnings)):
            shown = _varied(members)[: result.limit or None]
            text = "\n".join(map(finding_text, shown)) + left_out(len(members), len(shown))
            parts.append(f"{group.name}: {_counted(group)}\n  " + text.replace("\n", "\n  "))
    closing = [f"{host.host}: {host.summary}" for host in result.hosts]
    if sound := [g.name for g in result.groups if not g.errors + g.warnings and g.name != "hosts"]:
        closing.append(f"Sound: {', '.join(sound)}.")
    closing.append(f"{'Passed' if result.ok else 'Failed'}: {_counted(result)}.")
    return "\n\n".join([*parts, "\n".join(closing)])


def _varied(findings: list[Finding]) -> list[Finding]:
    """One of each kind first, so that a hundred of one kind do not hide another."""
    firsts = {finding.code: finding for finding in reversed(findings)}
    return sorted(findings, key=lambda found: (firsts[found.code] is not found, found.severity))


def _counted(counts: Group | Report) -> str:
    return f"{counts.errors} error(s), {counts.warnings} warning(s)"
