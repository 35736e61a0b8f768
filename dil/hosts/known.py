"""The agent hosts that DIL can be wired into."""

from typing import NamedTuple

from dil.errors import BadInput, did_you_mean


class Host(NamedTuple):
    name: str
    assistant: str  # the name that its agent has in a vault
    programs: tuple[str, ...]
    folder: str  # of its settings, from the home folder
    # A variable that moves that folder, and the way from its value to the folder.
    moved_by: tuple[str, str] = ("", "")
    # What it calls the hooks session-start and stop, if it can run a command for them.
    events: tuple[str, ...] = ()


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


def named(name: str) -> Host:
    for host in HOSTS.values():
        if name.lower() in (host.name, host.assistant):
            return host
    remedy = f"{did_you_mean(name, list(HOSTS))}The hosts are: {', '.join(HOSTS)}."
    raise BadInput("unknown-host", f"There is no agent host {name!r}", remedy)
