"""Which memory file an agent host really loads, and how much of it."""

import os
from typing import NamedTuple

from dil.vault.agent_hosts import HOSTS, claude_memory, openclaw_workspace

FILE_OF_KIND = {"fact": "MEMORY.md", "workflow": "AGENTS.md", "tool": "TOOLS.md", "user": "USER.md"}

_CLAUDE_LINES, _CLAUDE_BYTES = 200, 25_000
_OPENCLAW_CHARACTERS, _OPENCLAW_USER_CHARACTERS = 20_000, 4_000


class Target(NamedTuple):
    """A file in a workspace."""

    workspace: str
    file: str
    host: str | None = None  # the host that owns the workspace, where that is known

    @property
    def path(self) -> str:
        return os.path.abspath(os.path.join(os.path.expanduser(self.workspace), self.file))


def claude_projects() -> str:
    return f"{HOSTS['claude'].home}/projects"


def openclaw_agents() -> str:
    return f"{HOSTS['openclaw'].home}/agents"


def target_in(workspace: str, file: str | None, kind: str) -> Target:
    """The named file of a workspace, or with none, the one that its host loads for `kind`."""
    parent, name = os.path.split(_real(workspace))
    if parent == _real(claude_projects()):
        return Target(workspace, file, "Claude") if file else _claude_memory(workspace)
    is_agent = parent == _real(openclaw_agents())
    if is_agent or (parent == _real(HOSTS["openclaw"].home) and name.startswith("workspace")):
        # OpenClaw has retired TOOLS.md, and keeps what it held in AGENTS.md.
        loaded = FILE_OF_KIND["workflow" if kind == "tool" else kind]
        # An agent's folder holds its sessions. Its memory is in its workspace.
        folder = openclaw_workspace(name) if is_agent and not file else ""
        return Target(folder if os.path.isdir(folder) else workspace, file or loaded, "OpenClaw")
    return Target(workspace, file or FILE_OF_KIND[kind])


def _claude_memory(project: str) -> Target:
    """Claude loads this one file from a project's folder, whatever the kind."""
    moved = claude_memory()
    return Target(moved or project, "MEMORY.md" if moved else "memory/MEMORY.md", "Claude")


def _real(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))


def unread_warning(target: Target, text: str) -> str | None:
    """Why the host would miss a section, given the file's text up to that section's end."""
    folder, name = os.path.split(_real(target.path))
    if target.host == "Claude" and name == "MEMORY.md":
        is_past = text.rstrip().count("\n") >= _CLAUDE_LINES or len(text.encode()) > _CLAUDE_BYTES
        reach = f"{_CLAUDE_LINES} lines or {_CLAUDE_BYTES // 1000} KB"
    elif target.host == "OpenClaw":
        if os.path.dirname(folder) == _real(openclaw_agents()):
            return "OpenClaw loads memory from an agent's workspace; name that with --workspace"
        limit = _OPENCLAW_USER_CHARACTERS if name == "USER.md" else _OPENCLAW_CHARACTERS
        is_past, reach = len(text) > limit, f"{limit:,} characters"
    else:
        return None
    warning = f"the section ends past the first {reach}, which is all that {target.host} loads"
    return f"{warning}; move it up or shorten the file" if is_past else None
