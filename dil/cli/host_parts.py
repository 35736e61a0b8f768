"""What `install` and `uninstall` share."""

import os
from itertools import groupby

from dil.cli.output import columns
from dil.cli.parser import Parser
from dil.hosts.install import Wired
from dil.vault.agent_hosts import HOSTS


def add_hosts(parser: Parser, default: str) -> None:
    parser.add_argument(
        "hosts", nargs="*", metavar="HOST", help=f"{', '.join(HOSTS)} (default: {default})"
    )
    parser.add_argument("--project", metavar="DIR", help="this folder's settings, not the user's")


def render_wired(result: Wired) -> str:
    home = os.path.join(os.path.expanduser("~"), "")
    lines = []
    for host, group in groupby(result.changes, lambda change: change.host):
        changes = list(group)
        paths = (f"~/{c.path[len(home) :]}" if c.path.startswith(home) else c.path for c in changes)
        rows = ((f"  {c.action}", c.what, path) for c, path in zip(changes, paths, strict=True))
        lines.append(host)
        for change, row in zip(changes, columns(rows).split("\n"), strict=True):
            lines += [row, *(f"    + {line}".rstrip() for line in change.text.splitlines())]
    if any(change.action == "keep" for change in result.changes):
        lines.append("What is kept is your own, or is used by another host.")
    if result.next_steps:
        lines += ["", "Still to do:", *(f"  - {step}" for step in result.next_steps)]
    return "\n".join(lines)
