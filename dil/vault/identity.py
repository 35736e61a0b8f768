"""Who is calling: machine, assistant, session and model. Nothing is guessed from folder names."""

import os
import re
from typing import NamedTuple

from dil.errors import BadInput
from dil.markdown.slugs import slug
from dil.vault import files, layout

ASSISTANT_VARIABLES = ("ASSISTANT_ID", "AGENT_NAME", "AGENT_ID", "DIL_AGENT_ID")
UNKNOWN = "unknown"


class Host(NamedTuple):
    slug: str
    markers: tuple[str, ...]
    process: str  # matches the name of its program or script
    session_variable: str = ""


HOSTS = (
    Host("claude-code", ("CLAUDECODE",), r"claude(\.exe)?", "CLAUDE_CODE_SESSION_ID"),
    Host("codex", ("CODEX_THREAD_ID", "CODEX_CI", "CODEX_SANDBOX"), "codex.*", "CODEX_THREAD_ID"),
    Host("opencode", ("OPENCODE", "OPENCODE_PID"), r"\.?opencode(\.exe)?"),
    Host("gemini", ("GEMINI_CLI",), r"gemini(\.js)?"),
    Host("openclaw", ("OPENCLAW_SHELL",), "openclaw.*"),
    Host("cursor", ("CURSOR_AGENT",), "agent|[Cc]ursor.*"),
)


class Named(NamedTuple):
    """A value, and where it came from."""

    value: str | None
    source: str


def _first_set(flag: str, given: str | None, *variables: str) -> Named:
    options = [(flag, given), *((name, os.environ.get(name)) for name in variables)]
    found = (Named(value.strip(), source) for source, value in options if value and value.strip())
    return next(found, Named(None, "not set"))


def folder_name(name: str, source: str) -> str:
    """A machine's or an assistant's name as its folder is called."""
    folder = slug(name, fallback="")
    is_path = source.startswith("-") and re.search(r"[/\\]", name)
    if not folder or folder.startswith("_") or is_path:
        remedy = "Use letters, digits and dashes, such as laptop or claude-code."
        raise BadInput("bad-name", f"{name!r} ({source}) cannot name a folder", remedy)
    return folder


def machine(given: str | None = None) -> Named:
    name, source = _first_set("--machine", given, "DIL_MACHINE")
    if name is None:
        name, source = os.uname().nodename.partition(".")[0], "host name"
    return Named(folder_name(name, source), source)


def assistant(root: str | None, given: str | None = None) -> Named:
    name, source = _first_set("--assistant", given, *ASSISTANT_VARIABLES)
    if name is None and (host := agent_host()):
        name, source = host.slug, "agent host"
    if name is None and at_terminal():
        name, source = login_name(), "login name"
    if name is None:
        return Named(None, source)
    name = folder_name(name, source)
    return Named(folder_name(aliases(root).get(name, name), "an alias"), source)


def session() -> Named:
    named = _first_set("", None, "DIL_SESSION")
    if named.value is None and (host := agent_host()) and host.session_variable:
        return _first_set("", None, host.session_variable)
    return named


def model(given: str | None = None) -> str:
    return _first_set("--model", given, "MODEL", "AGENT_MODEL").value or UNKNOWN


def aliases(root: str | None) -> dict[str, str]:
    path = os.environ.get("DIL_ALIAS_MAP") or (root and os.path.join(root, layout.ALIASES))
    lines = ((path and files.read_text(path)) or "").lstrip("\ufeff").splitlines()
    inline = os.environ.get("ASSISTANT_ALIAS_MAP", "").replace(":", "=").split(",")
    pairs = ("".join(line.partition("#")[0].split()).partition("=") for line in [*lines, *inline])
    return {slug(old): new for old, _, new in pairs if old and new}


def _marked_hosts() -> list[Host]:
    return [host for host in HOSTS if any(os.environ.get(name) for name in host.markers)]


def agent_host() -> Host | None:
    """The host around this process. Nested hosts inherit markers, so the nearest one decides."""
    hosts = _marked_hosts()
    if len(hosts) < 2:
        return hosts[0] if hosts else None
    import psutil

    for parent in psutil.Process().parents():
        try:
            names = [parent.name(), *map(os.path.basename, parent.cmdline()[:2])]
        except psutil.Error:
            continue
        for host in hosts:
            if any(re.fullmatch(host.process, name) for name in names):
                return host
    return None


def at_terminal() -> bool:
    """Whether a person can be asked. Some hosts give their shells a terminal, so those are not."""
    return os.isatty(0) and os.isatty(2) and not _marked_hosts()


def login_name() -> str:
    from getpass import getuser

    try:
        return getuser()
    except (KeyError, OSError):
        return UNKNOWN
