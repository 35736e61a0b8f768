"""How a host starts DIL: on this machine, or on another through ssh."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from typing import NamedTuple

from dil.errors import BadInput, Missing
from dil.markdown.values import as_key
from dil.vault import Vault, locate, registries


class Remote(NamedTuple):
    target: str  # what ssh accepts, or a name in the machine registry
    command: str = "dil"  # on that machine
    base: str | None = None  # on that machine; None is its default vault


class Launch(NamedTuple):
    program: list[str]  # absolute, since a host's PATH is not the user's
    environment: dict[str, str]
    options: list[str]  # of every command
    place: str  # the vault, or the ssh target
    is_remote: bool = False

    def argv(self, *words: str) -> list[str]:
        # ssh joins its arguments with spaces for a shell on the far side.
        own = [shlex.quote(w) if self.is_remote else w for w in (*words, *self.options)]
        return [*self.program, *own]

    def shell(self, argv: list[str]) -> str:
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        return shlex.join(["/usr/bin/env", *variables, *argv] if variables else argv)


def local(vault: Vault) -> Launch:
    # Codex hands a server only a few variables, so those that we need are written down.
    environment = {name: os.environ[name] for name in ["XDG_CACHE_HOME"] if os.environ.get(name)}
    checkout = os.path.dirname(locate.PACKAGE)
    script = os.path.join(sysconfig.get_path("scripts"), "dil")
    if locate.is_checkout(checkout):
        program = [os.path.join(checkout, "scripts", "dil")]
        environment |= {"DIL_PYTHON": sys.executable} if os.environ.get("DIL_PYTHON") else {}
    else:
        program = [script] if os.path.exists(script) else [sys.executable, "-P", "-m", "dil"]
    # Settings that travel between machines must not carry a name that the host name gives.
    is_named = vault.identity_sources()["machine"] != "host name"
    machine = ["--machine", vault.machine] if is_named else []
    return Launch(program, environment, ["--base", vault.root, *machine], vault.root)


def over_ssh(vault: Vault, remote: Remote) -> Launch:
    """The far side is told this machine's name, so that the work stays the caller's own."""
    target, port = _address(vault, remote.target)
    # The registry is synced from elsewhere, and ssh would take a leading dash as an option.
    if not re.fullmatch(r"\w[\w.@:/%+\[\]-]*", target) or re.search("[@/]-", target):
        remedy = "Give HOST, USER@HOST, ssh://USER@HOST:PORT or a name in `dil registry machines`."
        raise BadInput("bad-target", f"{target[:100]!r} is not an ssh target", remedy)
    if not remote.command.strip() or remote.command.startswith("-"):
        remedy = "Give the path of `dil` on that machine, such as '~/.local/bin/dil'."
        raise BadInput("bad-command", f"{remote.command!r} is not a command", remedy)
    if (ssh := shutil.which("ssh")) is None:
        raise Missing("no-ssh", "There is no ssh on PATH", "Install the OpenSSH client.")
    # Nobody is there to answer a prompt, and a terminal would garble the protocol.
    flags = ["-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=8"]
    flags += [] if port == registries.SSH_PORT else ["-p", str(port)]
    home = "~/" if remote.command.startswith("~/") else ""
    command = home + shlex.quote(remote.command.removeprefix(home))
    options = ["--machine", vault.machine, *(["--base", remote.base] if remote.base else [])]
    return Launch([os.path.abspath(ssh), *flags, target, command], {}, options, target, True)


def _address(vault: Vault, target: str) -> tuple[str, int]:
    for machine in registries.machines(vault).machines:
        if as_key(machine.machine) == as_key(target):
            return machine.ssh_target or target, machine.port
    return target, registries.SSH_PORT
