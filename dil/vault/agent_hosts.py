"""The agent hosts that DIL knows, and where each keeps its files."""

import os
from typing import NamedTuple

from dil.errors import BadInput, did_you_mean
from dil.vault import files


class Host(NamedTuple):
    name: str
    assistant: str  # the name that its agent has in a vault
    programs: tuple[str, ...]
    folder: str  # of its settings, from the home folder
    # A variable that moves that folder, and the way from its value to the folder.
    moved_by: tuple[str, str] = ("", "")
    # What it calls the hooks session-start and stop, if it can run a command for them.
    events: tuple[str, ...] = ()

    @property
    def moved_home(self) -> str | None:
        variable, rest = self.moved_by
        value = variable and os.environ.get(variable)
        return os.path.abspath(os.path.join(value, rest)) if value else None

    @property
    def home(self) -> str:
        return self.moved_home or os.path.join(os.path.expanduser("~"), self.folder)

    def folder_set(self, file: str, *keys: str) -> str | None:
        """The absolute folder that one of its settings names, if they can be read and do."""
        from dil.vault import json_text, registries

        try:
            text = files.read_text(os.path.join(self.home, file)) or "{}"
            value = registries.value_at(json_text.parse(text).value, *keys)
        except (ValueError, BadInput):
            return None
        folder = os.path.expanduser(value) if isinstance(value, str) else ""
        return folder if os.path.isabs(folder) else None


HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude",
            "claude-code",
            ("claude",),
            ".claude",
            ("CLAUDE_CONFIG_DIR", ""),
            ("SessionStart", "Stop"),
        ),
        Host("codex", "codex", ("codex",), ".codex", ("CODEX_HOME", ""), ("SessionStart", "Stop")),
        Host(
            "opencode",
            "opencode",
            ("opencode",),
            ".config/opencode",
            ("XDG_CONFIG_HOME", "opencode"),
        ),
        Host(
            "gemini",
            "gemini",
            ("gemini",),
            ".gemini",
            ("GEMINI_CLI_HOME", ".gemini"),
            ("SessionStart", "AfterAgent"),
        ),
        Host("openclaw", "openclaw", ("openclaw",), ".openclaw"),
        Host(
            "cursor",
            "cursor",
            ("cursor", "cursor-agent"),
            ".cursor",
            events=("sessionStart", "stop"),
        ),
    )
}
HOOKS = ("session-start", "stop")


def claude_memory() -> str | None:
    """The one memory folder of all Claude's projects, if the user has set one."""
    return HOSTS["claude"].folder_set("settings.json", "autoMemoryDirectory")


def openclaw_workspace(agent: str | None = None) -> str:
    """The default workspace, or an agent's own if it has one."""
    host, file = HOSTS["openclaw"], "openclaw.json"
    moved = host.folder_set(file, "agents", "defaults", "workspace")
    own = agent and [
        host.folder_set(file, "agents", "entries", agent, "workspace") or "",
        f"{moved}/{agent}" if moved else f"{host.home}/workspace-{agent}",
    ]
    return next(filter(os.path.isdir, own or ()), moved or f"{host.home}/workspace")


def named(name: str) -> Host:
    for host in HOSTS.values():
        if name.lower() in (host.name, host.assistant):
            return host
    remedy = f"{did_you_mean(name, list(HOSTS))}The hosts are: {', '.join(HOSTS)}."
    raise BadInput("unknown-host", f"There is no agent host {name!r}", remedy)
