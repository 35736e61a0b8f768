"""`dil install --remote`: a vault on another machine, through ssh."""

import asyncio
import json
import os
import shutil
import sys
import tomllib

import mcp
import pytest

from tests.helpers import CHECKOUT, SCRIPTS, edit, spawn, write
from tests.sshd import sshd

MACHINES = "_shared/_meta/machine_registry.json"


@pytest.fixture
def registry(root):
    shutil.copy(CHECKOUT / "examples/sample-machine-registry.json", root / MACHINES)


def test_an_agent_works_in_a_far_vault_under_its_own_name(
    cli, home, tmp_path, program, monkeypatch
):
    far = tmp_path / "the far vault"
    cli("init", far)
    with sshd(tmp_path / "ssh", program, env={"DIL_PYTHON": sys.executable}) as server:
        monkeypatch.setenv("PATH", f"{server.bin}:{os.environ['PATH']}")
        (server.home / "my dil").symlink_to(SCRIPTS / "dil")
        options = ("--remote-command", "~/my dil", "--remote-base", far)
        cli("install", "claude", "--remote", server.host, *options)
        entry = json.loads((home / ".claude.json").read_text())["mcpServers"]["dil"]
        [start] = json.loads((home / ".claude/settings.json").read_text())["hooks"]["SessionStart"]

        async def remember():
            async with mcp.Client(mcp.StdioServerParameters(**entry)) as client:
                return await client.call_tool("remember", {"title": "Far away", "text": "Hello."})

        assert not asyncio.run(remember()).is_error
        context = spawn("-c", start["hooks"][0]["command"], script="/bin/sh", stdin="{}").out

    assert len(list(far.glob("laptop/claude-code/*/far-away.md"))) == 1
    assert "Far away" in context and "laptop/claude-code" in context


def test_a_name_in_the_machine_registry_gives_the_target_and_port(cli, home, registry, program):
    cli("install", "codex", "--remote", "Desk")

    entry = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["dil"]
    assert (entry["command"], entry["env_vars"]) == (program("ssh"), ["SSH_AUTH_SOCK"])
    words = "-p 2222 me@desk.example.ts.net dil mcp --assistant codex --machine laptop"
    assert " ".join(entry["args"]).endswith(words)


def test_a_machine_with_no_vault_gets_none(home):
    spawn("install", "opencode", "--remote", "me@desk")

    assert "me@desk" in (home / ".config/opencode/AGENTS.md").read_text()
    assert not (home / "DIL").exists()


def test_going_remote_replaces_the_local_wiring(cli, home, root):
    settings = write(home, ".gemini/settings.json", "{}")
    cli("install", "gemini")

    cli("install", "gemini", "--remote", "desk")

    assert str(root) not in settings.read_text() and "DIL_PYTHON" not in settings.read_text()
    cli("uninstall")
    assert settings.read_text() == "{}"


@pytest.mark.parametrize("target", ["-V", "two words", "me@-V", "desk;true"])
def test_a_target_that_is_no_host_is_refused_from_the_registry_too(
    cli, home, root, registry, target
):
    edit(root, MACHINES, "me@desk.example.ts.net", target)

    for given in (target, "desk"):
        error = cli.json("install", "codex", f"--remote={given}", code=2)["error"]
        assert error["code"] == "bad-target"
    assert not (home / ".codex").exists()
