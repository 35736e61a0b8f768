"""Whether each host's wiring works, for `dil doctor`. It reads, and reaches no other machine."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Literal, NamedTuple

from dil.errors import DilError, explain
from dil.hosts import places, record
from dil.hosts.pieces import Hooks, Piece, Server, argv_of
from dil.hosts.record import Installation
from dil.hosts.settings import Settings
from dil.results import Finding
from dil.vault import Vault, domains, files, locate
from dil.vault.agent_hosts import Host
from dil.vault.registries import value_at

_START_SECONDS = 60
Starts = Callable[[tuple[str, ...]], bool]


class Wiring(NamedTuple):
    host: str
    works: bool
    summary: str
    findings: list[Finding]


class _Fault(NamedTuple):
    severity: Literal["error", "warning"]
    code: str
    cause: str
    remedy: str = ""  # where installing again is not the remedy


def wiring(vault: Vault) -> list[Wiring]:
    """One for each installation, then one for each host on this machine that has none."""
    try:
        installations = list(record.load().installations.values())
    except DilError as error:
        damaged = Finding("warning", error.code, record.path(), None, error.message, error.remedy)
        return [Wiring("all", False, "cannot be checked", [damaged])]
    starts = cache(_starts)
    checked = [_checked(vault, one, starts) for one in installations]
    wired = {one.host for one in installations}
    return checked + [_unwired(host) for host in places.found() if host.name not in wired]


def _unwired(host: Host) -> Wiring:
    with suppress(DilError, OSError):
        settings = domains.read_json(os.path.join(host.home, "settings.json"))
        if value_at(settings, "enabledPlugins", "dil@dil"):
            return Wiring(host.name, True, "has the plugin, which `claude plugin list` checks", [])
    return Wiring(host.name, False, f"not wired; `dil install {host.name}` does that", [])


def _checked(vault: Vault, one: Installation, starts: Starts) -> Wiring:
    options = ["--project", one.project] if one.project else []
    if one.project and not os.path.isdir(one.project):
        forget = shlex.join(["dil", "uninstall", one.host, *options])
        return Wiring(one.host, False, f"{one.project} is gone; `{forget}` forgets it", [])
    options += ["--remote", one.place] if one.is_remote else []
    again = f"Run `{shlex.join(['dil', 'install', one.host, *options])}`."
    findings = [
        Finding(severity, code, piece.path, None, f"{one.host}: {cause}", remedy or again)
        for piece in one.pieces
        for severity, code, cause, remedy in _faults(one, piece, starts)
    ]
    summary = "does not work as installed" if findings else "works"
    if one.is_remote and not findings:
        summary = f"wired to {one.place} through ssh, which was not tried"
    elif not findings and os.path.realpath(one.place) != os.path.realpath(vault.root):
        summary += f", with the vault at {one.place}"
    summary += f" (in {one.project})" if one.project else ""
    return Wiring(one.host, not findings, summary, findings)


def _faults(one: Installation, piece: Piece, starts: Starts) -> Iterator[_Fault]:
    try:
        text = files.read_text(piece.path, None) or ""
        if not piece.is_in(text):
            yield _Fault("warning", "wiring-missing", f"{piece.path} lacks the {piece.what}")
        elif isinstance(piece, Server):
            yield from _server_faults(one, piece, text, starts)
        elif isinstance(piece, Hooks):
            yield from _hook_faults(piece, text)
    except (DilError, OSError) as failure:
        error = failure if isinstance(failure, DilError) else explain(failure)
        yield _Fault("error", error.code, error.message, "Correct that file.")


def _server_faults(one: Installation, piece: Server, text: str, starts: Starts) -> Iterator[_Fault]:
    entry = piece.entry_in(text)
    argv = argv_of(entry) or [""]
    server = f"the MCP server in {piece.path}"
    if entry.get("enabled") is False:
        yield _Fault("warning", "wiring-off", f"{server} is turned off", "Set enabled to true.")
    if not shutil.which(argv[0]):
        yield _Fault("error", "wiring-command", f"{server} runs {argv[0]}, which is not there")
    elif argv != argv_of(piece.value):
        yield _Fault("warning", "wiring-changed", f"the command of {server} was changed")
    elif not one.is_remote:
        variables = piece.value.get("env") or piece.value.get("environment") or {}
        assigned = (f"{name}={value}" for name, value in variables.items())
        if not starts(("env", *assigned, *argv[: argv.index("mcp")])):
            yield _Fault("error", "wiring-command", f"{server} runs {argv[0]}, which fails")
        if not locate.is_vault(one.place):
            yield _Fault("error", "wiring-vault", f"{server} names {one.place}, which is no vault")


def _hook_faults(piece: Hooks, text: str) -> Iterator[_Fault]:
    if piece.add(text, {}) != text:
        yield _Fault("warning", "wiring-changed", f"our hooks in {piece.path} were changed")
    if Settings(piece.path, piece.syntax, text, {}).get(["disableAllHooks"], object) is True:
        cause = f"{piece.path} turns all hooks off"
        yield _Fault("warning", "wiring-off", cause, "Remove disableAllHooks.")


def _starts(program: tuple[str, ...]) -> bool:
    """Only ever given a command that `dil install` itself recorded."""
    try:
        ran = subprocess.run(
            [*program, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_START_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return ran.returncode == 0
