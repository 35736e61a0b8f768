"""A real sshd on loopback, with keys and configuration of its own."""

import getpass
import os
import shlex
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HOST = "ledger-box"


class Sshd(NamedTuple):
    host: str  # the name to give to ssh
    bin: Path  # put first on PATH: its `ssh` is the real one, with our configuration
    home: Path  # HOME of the commands that are run through it


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


@contextmanager
def running(command, log):
    """A server, stopped on the way out."""
    with open(log, "ab") as output:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        yield server
    finally:
        server.terminate()
        server.wait(30)


@contextmanager
def sshd(folder, program, env=None):
    """`program` is the fixture of that name. `env` is set for the commands that ssh runs."""
    folder, port = Path(folder), free_port()
    for name in ("bin", "home"):
        (folder / name).mkdir(parents=True)
    for key in ("host_key", "user_key"):
        keygen = [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
        subprocess.run(keygen, check=True)
    variables = " ".join(f'"{k}={v}"' for k, v in {"HOME": folder / "home", **(env or {})}.items())
    (folder / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey "{folder}/host_key"
        AuthorizedKeysFile "{folder}/user_key.pub"
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        PermitUserRC no
        DisableForwarding yes
        SetEnv {variables}
    """)
    (folder / "known_hosts").write_text(f"{HOST} {(folder / 'host_key.pub').read_text()}")
    # The default key exchange costs ten times the processor time of this one.
    (folder / "ssh_config").write_text(f"""
        HostName 127.0.0.1
        Port {port}
        User {getpass.getuser()}
        HostKeyAlias {HOST}
        IdentityFile "{folder}/user_key"
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile "{folder}/known_hosts"
        KexAlgorithms curve25519-sha256
    """)
    # ssh finds its own configuration by the password file, never by HOME.
    client = shlex.join([program("ssh"), "-F", str(folder / "ssh_config")])
    (folder / "bin/ssh").write_text(f'#!/bin/sh\nexec {client} "$@"\n')
    (folder / "bin/ssh").chmod(0o755)
    if os.geteuid() == 0:
        # As root, sshd needs this empty folder, which its service would have made.
        os.makedirs("/run/sshd", exist_ok=True)
    log = folder / "log"
    with running([program("sshd"), "-D", "-e", "-f", folder / "sshd_config"], log) as server:
        wait_until(lambda: "listening" in log.read_text() or server.poll() is not None, "sshd")
        assert server.poll() is None, log.read_text()
        yield Sshd(HOST, folder / "bin", folder / "home")
