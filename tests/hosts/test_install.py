"""`dil install` and `dil uninstall`, on settings as people keep them."""

import json
import os
import shlex
import tomllib

import pytest

from dil.hosts.checks import wiring
from dil.hosts.texts import END, START
from dil.vault import json_text
from tests.helpers import edit, snapshot, spawn, write

HOSTS = ("claude", "codex", "opencode", "gemini", "openclaw", "cursor")
OWN_SETTINGS = {
    ".claude/CLAUDE.md": "\ufeff# Mine\r\n\r\nBe brief.\r\n",
    ".claude.json": '{"numStartups":3,"mcpServers":{"other":{"command":"x"}}}',
    ".claude/settings.json": """{
    "permissions": {"deny": ["Bash(rm *)"]},
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "say done"}]}
        ],
        "SessionStart": [ ]
    }
}
""",
    ".codex/AGENTS.md": "No line end after this",
    ".codex/config.toml": """# My model
model = "o"  # for now

[mcp_servers.other]
command = "x"

# About the sandbox
[sandbox_workspace_write]
writable_roots = []
""",
    ".config/opencode/opencode.jsonc": """{
\t// My theme
\t"theme": "http://dark", /* or light */
\t"mcp": {
\t\t"other": {"type": "local", "command": ["x"]}, // keep
\t},
}
""",
    ".gemini/GEMINI.md": "Ends in a blank line.\n\n",
    ".gemini/settings.json": '{\r\n  "ui": {"theme": "Ünï"} // mine\r\n}\r\n',
    ".openclaw/openclaw.json": "{\n  agents: {name: 'it\\'s \"me\"'},\n}\n",
    ".cursor/mcp.json": "",
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n  }\n}\n',
}


def tree(home):
    """Every file and folder of the home, but for the cache."""
    paths = (str(path.relative_to(home)) for path in home.rglob("*"))
    content = snapshot(home)
    return {path: content.get(path) for path in paths if not path.startswith(".cache")}


def load(path):
    text = path.read_text()
    return tomllib.loads(text) if path.suffix == ".toml" else json_text.parse(text).value


def faults(vault):
    return [finding.code for host in wiring(vault) for finding in host.findings]


@pytest.fixture
def own_settings(home):
    for path, text in OWN_SETTINGS.items():
        write(home, path, text)


def test_each_host_gets_the_vault_its_own_name_and_an_absolute_command(cli, home, root):
    cli("install", *HOSTS)

    entries = {
        "claude-code": load(home / ".claude.json")["mcpServers"]["dil"],
        "codex": load(home / ".codex/config.toml")["mcp_servers"]["dil"],
        "gemini": load(home / ".gemini/settings.json")["mcpServers"]["dil"],
        "openclaw": load(home / ".openclaw/openclaw.json")["mcp"]["servers"]["dil"],
        "cursor": load(home / ".cursor/mcp.json")["mcpServers"]["dil"],
    }
    commands = {name: [entry["command"], *entry["args"]] for name, entry in entries.items()}
    commands["opencode"] = load(home / ".config/opencode/opencode.json")["mcp"]["dil"]["command"]
    for name, (program, *args) in commands.items():
        assert os.path.isabs(program) and os.access(program, os.X_OK)
        assert args == ["mcp", "--assistant", name, "--base", str(root), "--machine", "laptop"]
    for path in (".claude/CLAUDE.md", ".gemini/GEMINI.md", ".openclaw/workspace/AGENTS.md"):
        assert (home / path).read_text().startswith(START)
    for folder in (".claude", ".agents"):
        assert "name: dil" in (home / folder / "skills/dil/SKILL.md").read_text()
    assert str(root) in (home / "READ_THIS_DIL_FIRST.md").read_text()
    assert (home / ".claude.json").stat().st_mode & 0o777 == 0o600


def test_hooks_take_each_hosts_events_and_unit_of_time(cli, home):
    cli("install", "codex", "gemini", "cursor")

    def timeouts(path):
        events = load(home / path)["hooks"].items()
        return {event: groups[0]["hooks"][0]["timeout"] for event, groups in events}

    assert timeouts(".codex/hooks.json") == {"SessionStart": 30, "Stop": 30}
    assert timeouts(".gemini/settings.json") == {"SessionStart": 30_000, "AfterAgent": 30_000}
    cursor = load(home / ".cursor/hooks.json")
    assert (cursor["version"], list(cursor["hooks"])) == (1, ["sessionStart", "stop"])


def test_an_installed_hook_runs_in_a_bare_environment_for_an_oddly_named_vault(cli, home):
    odd = home / "it's my $vault"
    cli("init", odd)
    cli("remember", "Never force-push", "--pin", "--shared", "--base", odd)
    cli("install", "claude", "--base", odd)
    [group] = load(home / ".claude/settings.json")["hooks"]["SessionStart"]

    shell = ["/bin/sh", "-c", group["hooks"][0]["command"]]
    ran = spawn("-i", f"HOME={home}", "PATH=/usr/bin:/bin", *shell, script="/usr/bin/env")

    context = json.loads(ran.out)["hookSpecificOutput"]["additionalContext"]
    assert "Never force-push" in context and "laptop/claude-code" in context


@pytest.mark.parametrize("has_settings", [False, True])
def test_a_second_install_changes_nothing_and_uninstall_leaves_no_trace(
    cli, home, request, has_settings
):
    if has_settings:
        request.getfixturevalue("own_settings")
    before = tree(home)

    cli("install", *HOSTS)
    installed = tree(home)
    assert cli.json("install", *HOSTS)["receipt"] == []
    assert tree(home) == installed

    cli("uninstall")
    assert tree(home) == before


def test_the_users_settings_and_comments_stay_and_no_permission_is_loosened(
    cli, home, own_settings
):
    out = cli("install").out

    claude = load(home / ".claude/settings.json")
    assert claude["permissions"] == {"deny": ["Bash(rm *)"]}
    assert claude["hooks"]["Stop"][0]["hooks"][0]["command"] == "say done"
    codex = (home / ".codex/config.toml").read_text()
    assert codex.startswith(OWN_SETTINGS[".codex/config.toml"])
    assert "writable_roots" in out and "/hooks" in out
    opencode = home / ".config/opencode/opencode.jsonc"
    assert "// My theme" in opencode.read_text() and list(load(opencode)["mcp"]) == ["other", "dil"]
    for path in (".claude/CLAUDE.md", ".gemini/settings.json"):
        assert b"\n" not in (home / path).read_bytes().replace(b"\r\n", b"")


def test_what_the_user_adds_later_survives_an_update_and_an_uninstall(cli, home):
    cli("install", "claude", "codex")
    config, instructions = home / ".codex/config.toml", home / ".claude/CLAUDE.md"
    later = '\n# Trusted\n[projects."/src"]\ntrust_level = "trusted"\n'
    config.write_text(config.read_text() + "startup_timeout_sec = 60  # slow disk\n" + later)
    instructions.write_text(instructions.read_text() + "Be brief.\n")
    settings = load(home / ".claude/settings.json")
    mine = {"type": "command", "command": "say done"}
    settings["hooks"]["Stop"][0]["hooks"].append(mine)
    write(home, ".claude/settings.json", json.dumps(settings))
    edit(home, ".agents/skills/dil/SKILL.md", "# DIL", "# My own DIL")
    cli("init", home / "other")

    cli("install", "claude", "codex", "--base", home / "other")

    assert str(home / "other") in load(config)["mcp_servers"]["dil"]["args"]
    assert "startup_timeout_sec = 60  # slow disk" in config.read_text()
    assert (home / ".claude/settings.json").read_text().count(str(home / "other")) == 2
    assert instructions.read_text().count(START) == 1

    cli("uninstall")

    assert (config.read_text(), instructions.read_text()) == (later, "Be brief.\n")
    assert load(home / ".claude/settings.json") == {"hooks": {"Stop": [{"hooks": [mine]}]}}
    assert "# My own DIL" in (home / ".agents/skills/dil/SKILL.md").read_text()


def test_a_dry_run_shows_the_changes_even_before_there_is_a_vault(home):
    write(home, ".claude.json", '{"token":"private"}')
    before = snapshot(home)

    out = spawn("install", "claude", "--dry-run").out

    assert START in out and '"mcp"' in out and "~/.claude/settings.json" in out
    assert "private" not in out
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        (".claude/settings.json", '{"a": 1,}', 2),
        (".claude/settings.json", '{"hooks": []}', 2),
        (".claude.json", "[]", 2),
        (".gemini/settings.json", '{"a": 1 "b": 2}', 2),
        (".gemini/GEMINI.md", "é".encode("utf-16"), 2),
        (".codex/config.toml", "model = \n", 2),
        (".codex/AGENTS.md", f"{START}\nand no end\n", 2),
        (".codex/AGENTS.md", "```\nan open fence\n", 2),
        (".cursor/mcp.json", '{"mcpServers": {"dil": {"command": "another"}}}', 3),
    ],
)
def test_one_file_that_cannot_be_edited_is_named_and_nothing_changes(cli, home, path, text, code):
    write(home, path, text)
    before = tree(home)

    error = cli.json("install", *HOSTS, code=code)["error"]

    assert error["path"] == str(home / path)
    assert tree(home) == before


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = {other = {command = "x"}}\n',
        'mcp_servers.other.command = "x"\n',
        '[mcp_servers]\r\nother = {command = "x"}',
    ],
)
def test_every_spelling_of_codexs_servers_can_be_added_to(cli, home, text):
    config = write(home, ".codex/config.toml", text)

    cli("install", "codex")
    assert list(load(config)["mcp_servers"]) == ["other", "dil"]

    cli("uninstall", "codex")
    assert load(config) == tomllib.loads(text)


def test_links_stay_links_and_what_hosts_share_goes_with_the_last(cli, home):
    shared = write(home, "dotfiles/agents.md", "Be brief.\n")
    shared.chmod(0o640)
    for path in (".codex/AGENTS.md", ".gemini/GEMINI.md"):
        (home / path).parent.mkdir()
        (home / path).symlink_to(shared)
    cli("install", "codex", "gemini")
    assert shared.read_text().count(START) == 1

    cli("uninstall", "codex")
    assert START in shared.read_text() and (home / ".agents/skills/dil/SKILL.md").exists()

    cli("uninstall", "gemini")
    assert (home / ".codex/AGENTS.md").is_symlink() and shared.read_text() == "Be brief.\n"
    assert shared.stat().st_mode & 0o777 == 0o640


def test_an_earlier_block_is_replaced_and_comes_back(cli, home):
    example = f"```\n{START}\n```\n"
    text = f"{example}{START}\nRead the old rules.\n{END}\nMore.\n"
    instructions = write(home, ".claude/CLAUDE.md", text)
    rules = write(home, "READ_THIS_DIL_FIRST.md", "Mine.\n")
    cli("uninstall", "claude")

    cli("install", "claude")
    assert "old rules" not in instructions.read_text() and rules.read_text() == "Mine.\n"

    cli("uninstall", "claude")
    assert (instructions.read_text(), rules.read_text()) == (text, "Mine.\n")


def test_instructions_go_where_the_host_reads_them_and_hide_nothing(cli, home):
    write(home, ".claude/CLAUDE.md", "Be brief.\n")
    write(home, ".codex/AGENTS.override.md", "For now.\n")
    write(home, "app/AGENTS.md", "Run the tests.\n")

    cli("install", "opencode", "codex")
    cli("install", "claude", "--project", "app")

    assert not (home / ".config/opencode/AGENTS.md").exists()
    assert START in (home / ".claude/CLAUDE.md").read_text()
    assert START in (home / ".codex/AGENTS.override.md").read_text()
    assert "@AGENTS.md" in (home / "app/CLAUDE.md").read_text()


def test_a_project_is_wired_in_its_own_folder(cli, home):
    write(home, "app/CLAUDE.md", "Run the tests.\n")
    before = tree(home)

    cli("install", *HOSTS, "--project", "app")

    for path in (".mcp.json", ".codex/config.toml", "opencode.json", ".cursor/hooks.json"):
        assert "dil" in (home / "app" / path).read_text()
    assert not (home / ".claude").exists()
    assert cli.json("install", *HOSTS, "--project", "app")["receipt"] == []
    assert "--project removes that" in cli("uninstall").out
    cli("uninstall", "--project", "app")
    assert tree(home) == before


def test_with_no_name_the_hosts_on_this_machine_are_wired(cli, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "bin"))
    assert cli.json("install", code=4)["error"]["code"] == "no-host"
    write(home, "bin/gemini", "").chmod(0o755)
    (home / "elsewhere").mkdir()
    monkeypatch.setenv("CODEX_HOME", str(home / "elsewhere"))

    assert cli.json("install")["hosts"] == ["codex", "gemini"]
    assert (home / "elsewhere/config.toml").exists()
    assert "Did you mean claude?" in cli("install", "claud", code=2).err


def test_settings_from_another_machine_can_be_unwired_without_our_record(cli, home):
    instructions = write(home, ".claude/CLAUDE.md", "Be brief.\n")
    cli("install", "claude")
    (home / ".local/state/dil/installed.json").unlink()

    cli("uninstall", "claude")

    assert instructions.read_text() == "Be brief.\n"
    assert load(home / ".claude.json") == {"mcpServers": {}}
    assert "dil" not in (home / ".claude/settings.json").read_text()


def test_doctor_says_for_each_host_whether_its_wiring_works(cli, home, vault, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    cli("install", "claude", "codex", "gemini")
    (home / ".cursor").mkdir()
    assert faults(vault) == []
    program = load(home / ".claude.json")["mcpServers"]["dil"]["command"]
    edit(home, ".claude.json", program, "/gone/dil")
    (home / ".codex/hooks.json").unlink()

    hosts = {host.host: host for host in wiring(vault)}

    assert [finding.code for finding in hosts["claude"].findings] == ["wiring-command"]
    assert hosts["gemini"].works and "not wired" in hosts["cursor"].summary
    assert "gemini: works" in cli("doctor", code=1).out
    [missing] = hosts["codex"].findings
    cli(*shlex.split(missing.remedy.split("`")[1])[1:], "claude")
    assert faults(vault) == []


def test_doctor_notices_a_vault_that_moved(cli, home, vault):
    cli("init", home / "other")
    cli("install", "opencode", "--base", home / "other")
    (home / "other").rename(home / "moved")

    assert faults(vault) == ["wiring-vault"]


def test_the_instructions_go_to_the_workspace_that_openclaw_is_set_to(cli, home):
    write(home, ".openclaw/openclaw.json", "{agents: {defaults: {workspace: '~/claw'}}}")
    write(home, "claw/AGENTS.md", "Be brief.\n")
    before = tree(home)

    cli("install", "openclaw")

    assert START in (home / "claw/AGENTS.md").read_text()
    assert not (home / ".openclaw/workspace").exists()
    cli("uninstall")
    assert tree(home) == before
