"""What goes where in each host, and what the user must then do by hand."""

import os
import shutil
from typing import Any, NamedTuple

from dil.hosts import texts
from dil.hosts.launch import Launch
from dil.hosts.pieces import Block, Hooks, Piece, Server, WholeFile, has_own_text
from dil.hosts.settings import Syntax
from dil.vault.agent_hosts import HOOKS, HOSTS, Host, openclaw_workspace

# Far above a usual run, since the first one reads the whole vault.
_HOOK_SECONDS = 30
_SSH_AGENT = "SSH_AUTH_SOCK"
_SANDBOX_ADVICE = {
    "claude": "If its sandbox is on, add {vault} to sandbox.filesystem.allowWrite.",
    "codex": "Let its sandbox write the vault: in config.toml, add {vault} to writable_roots under"
    " [sandbox_workspace_write].",
    "opencode": "If it asks about {vault}, allow that under the permission external_directory.",
    "gemini": "If it runs in a container, set SANDBOX_MOUNTS={vault}:{vault}:rw.",
    "openclaw": "If its sandbox is on, add {vault} to the sandbox's docker.binds.",
    "cursor": "If its sandbox is on, add {vault} to additionalReadwritePaths in sandbox.json.",
}
_NO_HOOKS = "It runs no command hooks, so its instructions ask for context and validate."
_STEPS = {
    "codex": ["Trust the two hooks in /hooks; it skips them until then, and after each change."],
    "opencode": [_NO_HOOKS],
    "gemini": ["Trust the folder that you work in; it connects to servers only in trusted ones."],
    "openclaw": [_NO_HOOKS],
    "cursor": ["Turn the server on with `agent mcp enable dil`, or in its settings."],
}
_USER_STEPS = {
    "cursor": ["Its user rules are not in a file; --project DIR adds the instructions to one."],
}
_PROJECT_STEPS = {
    "claude": ["Approve the server dil of .mcp.json when it asks."],
    "codex": ["Trust the project, or it ignores .codex/."],
    "openclaw": ["Its MCP servers are not set by project; `dil install openclaw` registers ours."],
}


def _home(path: str) -> str:
    return os.path.join(os.path.expanduser("~"), path)


def found() -> list[Host]:
    """The hosts that have a settings folder or a program on this machine."""
    return [
        host
        for host in HOSTS.values()
        if os.path.isdir(host.home) or any(map(shutil.which, host.programs))
    ]


class Target(NamedTuple):
    """One host, for the user or for one project."""

    host: Host
    project: str | None
    launch: Launch
    assistant: str | None = None  # where it is not the host's usual name

    def pieces(self) -> list[Piece]:
        skills = self._setting("skills") if self.host.name == "claude" else None
        skills = skills or os.path.join(self.project or _home(""), ".agents/skills")
        rules = _home(texts.RULES)
        every = [
            self._instructions(),
            self._server(),
            self._hooks(),
            WholeFile("skill", f"{skills}/dil/SKILL.md", texts.skill()),
            # A link there is the user's own way to a vault's copy.
            None if os.path.islink(rules) else WholeFile("rules", rules, texts.rules(self.launch)),
        ]
        return [piece for piece in every if piece is not None]

    def next_steps(self) -> list[str]:
        name, launch = self.host.name, self.launch
        by_scope = _PROJECT_STEPS if self.project else _USER_STEPS
        steps = [*_STEPS.get(name, ()), *by_scope.get(name, ())]
        if launch.is_remote:
            probe = launch.shell(self._argv("whoami"))
            return [*steps, f"Check that this runs without a prompt: {probe}"]
        return [*steps, _SANDBOX_ADVICE[name].format(vault=launch.place)]

    def _setting(self, name: str) -> str:
        folder = self.project and os.path.join(self.project, self.host.folder)
        return os.path.join(folder or self.host.home, name)

    def _beside(self, name: str) -> str:
        """A file that is in the host's folder for the user, but at the root of a project."""
        return os.path.join(self.project or self.host.home, name)

    def _argv(self, *words: str) -> list[str]:
        return self.launch.argv(*words, "--assistant", self.assistant or self.host.assistant)

    def _instructions(self) -> Block | None:
        agents = self._beside("AGENTS.md")
        claude = os.path.join(self.project or HOSTS["claude"].home, "CLAUDE.md")
        match self.host.name:
            case "claude":
                path = claude
            case "gemini":
                path = self._beside("GEMINI.md")
            case "codex" if has_own_text(override := self._beside("AGENTS.override.md")):
                path = override
            # It reads Claude's file for as long as it has none of its own.
            case "opencode" if has_own_text(claude) and not has_own_text(agents):
                path = claude
            case "openclaw" if not self.project:
                path = os.path.join(openclaw_workspace(), "AGENTS.md")
            case "cursor" if not self.project:
                return None
            case _:
                path = agents
        # In a project, a new CLAUDE.md hides AGENTS.md from Claude, and the reverse from OpenCode.
        other = {claude: agents, agents: claude}.get(path) if self.project else None
        hides = other and has_own_text(other) and not has_own_text(path)
        hidden = os.path.basename(other) if other and hides else None
        return Block("instructions", path, texts.block(self.launch, self.assistant, hidden))

    def _server(self) -> Server | None:
        argv, environment = self._argv("mcp"), self.launch.environment
        entry: dict[str, Any] = {"command": argv[0], "args": argv[1:], "env": environment}
        keys = ["mcpServers"]
        syntax: Syntax = "jsonc"
        match self.host.name:
            case "claude":
                for_user = os.path.join(self.host.moved_home or _home(""), ".claude.json")
                path, syntax = self._beside(".mcp.json") if self.project else for_user, "json"
            case "codex":
                path, syntax, keys = self._setting("config.toml"), "toml", ["mcp_servers"]
                # Codex and Gemini keep this variable from a server unless it is named.
                entry |= {"env_vars": [_SSH_AGENT]} if self.launch.is_remote else {}
            case "gemini":
                path = self._setting("settings.json")
                entry |= {"env": {_SSH_AGENT: f"${_SSH_AGENT}"}} if self.launch.is_remote else {}
            case "opencode":
                path, keys = self._beside("opencode.json"), ["mcp"]
                path = f"{path}c" if os.path.exists(f"{path}c") else path
                entry = {"type": "local", "command": argv, "environment": environment}
            case "openclaw" if self.project:
                return None
            case "openclaw":
                path, keys = self._setting("openclaw.json"), ["mcp", "servers"]
            case _:
                path = self._setting("mcp.json")
        return Server("MCP server", path, entry, syntax, [*keys, "dil"])

    def _hooks(self) -> Hooks | None:
        name = self.host.name
        if not self.host.events:
            return None
        commands = {
            event: self.launch.shell(self._argv("hook", hook, "--host", name))
            for event, hook in zip(self.host.events, HOOKS, strict=True)
        }
        path = self._setting("hooks.json" if name in ("codex", "cursor") else "settings.json")
        if name == "cursor":
            handlers = {event: [{"command": command}] for event, command in commands.items()}
            return Hooks("hooks", path, {"version": 1, "hooks": handlers}, "jsonc")
        timeout = _HOOK_SECONDS * 1000 if name == "gemini" else _HOOK_SECONDS
        groups = {
            event: [{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}]
            for event, command in commands.items()
        }
        return Hooks("hooks", path, {"hooks": groups}, "jsonc" if name == "gemini" else "json")
