"""From the places that a caller names, or leaves unnamed, to a list of files."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dil.errors import BadInput
from dil.memory.broadcast.hosts import Target, claude_projects, openclaw_agents, target_in
from dil.vault import files

VARIABLE = "COLLECTIVE_MEMORY_TARGETS"


class Audience(NamedTuple):
    targets: Sequence[str] = ()  # each as WS:FILE
    parents: Sequence[str] = ()  # each of their first-level folders is a workspace
    workspaces: Sequence[str] = ()
    file: str | None = None  # in those workspaces; if absent, `kind` picks it
    kind: str = "fact"
    search_hosts: bool = False  # when nothing is named here or in the environment


def find_targets(audience: Audience) -> list[Target]:
    """Each file once, under the first name that reaches it."""
    pairs, workspaces = list(audience.targets), list(audience.workspaces)
    for parent in audience.parents:
        # A parent that is not there stays in the list, to be reported as not found.
        workspaces += _folders(parent) if os.path.isdir(os.path.expanduser(parent)) else [parent]
    if not (pairs or workspaces or audience.parents):
        pairs = [pair.strip() for pair in os.environ.get(VARIABLE, "").split(",") if pair.strip()]
        if not pairs and audience.search_hosts:
            workspaces = _folders(claude_projects()) or _folders(openclaw_agents()) or _siblings()
    named = [*map(_split, pairs), *((workspace, audience.file) for workspace in workspaces)]
    if not named:
        remedy = f"Name them with --target, --workspace or --discover-under, or set {VARIABLE}."
        raise BadInput("no-targets", "There are no targets to broadcast to", remedy)
    if not all(workspace.strip() for workspace, _ in named):
        raise BadInput("empty", "A workspace's path is empty", "Give a folder.")
    return distinct(target_in(workspace, file, audience.kind) for workspace, file in named)


def distinct(targets: Iterable[Target]) -> list[Target]:
    by_file: dict[str, Target] = {}
    for target in targets:
        by_file.setdefault(os.path.realpath(target.path), target)
    return list(by_file.values())


def _split(pair: str) -> tuple[str, str]:
    workspace, _, file = pair.rpartition(":")
    if not workspace or not file:
        remedy = "Write it as WORKSPACE:FILE, such as ~/agents/a:MEMORY.md."
        raise BadInput("bad-target", f"{pair!r} does not name a workspace and a file", remedy)
    return workspace, file


def _folders(parent: str) -> list[str]:
    parent = os.path.expanduser(parent)
    names = sorted(name for name in files.list_names(parent) if name[0] != ".")
    return list(filter(os.path.isdir, (os.path.join(parent, name) for name in names)))


def _siblings() -> list[str]:
    here = os.getcwd()
    parent = os.path.dirname(here)
    # Beside a home folder are other people's, and in the root are the system's.
    if parent == "/" or here == os.path.realpath(os.path.expanduser("~")):
        return []
    return [folder for folder in _folders(parent) if folder != here]
