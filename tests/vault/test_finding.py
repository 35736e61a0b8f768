import os
import shutil
import subprocess

import pytest

import dil
from dil.vault import identity
from tests.helpers import CHECKOUT, SCRIPTS, Cli, edit, snapshot, spawn, write


def test_the_first_write_makes_the_default_vault_but_a_read_or_a_refusal_does_not(home, capsys):
    cli = Cli(capsys)
    assert "dil init" in cli("recall", "x", code=4).err
    assert "--assistant" in cli("remember", "T", code=4).err
    assert not (home / "DIL").exists()

    assert f"Made your vault at {home}/DIL" in cli("remember", "T", "--assistant", "me").err
    assert cli.json("whoami")["sources"]["vault"] == "recorded default"


def test_flag_beats_environment_beats_default_and_the_working_directory_never_counts(
    cli, root, tmp_path, monkeypatch
):
    second, third = (dil.init(tmp_path / name).path for name in ("second", "third"))
    monkeypatch.chdir(second)
    assert cli.json("whoami")["vault"] == str(root)
    monkeypatch.setenv("CLAWVAULT_BASE", second)
    assert cli.json("whoami")["vault"] == second
    assert cli.json("whoami", "--base", third)["vault"] == third


def test_a_named_folder_that_is_no_vault_is_an_error(cli, tmp_path):
    assert "dil init" in cli("remember", "T", "--base", tmp_path / "typo", code=4).err
    assert "template" in cli("remember", "T", "--base", CHECKOUT, code=4).err
    assert not (tmp_path / "typo").exists()


def test_init_adds_what_is_missing_and_changes_nothing_else(cli, root):
    write(root, "READ_ME_FIRST.md", "mine")
    before = snapshot(root)
    (root / "_shared/_meta/task_index.md").unlink()
    cli("init", root)
    assert snapshot(root) == before


def test_a_clone_inside_a_vault_finds_that_vault_and_is_not_indexed(tmp_path, root):
    other = tmp_path / "my vault"
    dil.init(other)
    clone = other / "tools" / "dil"
    for name in ("dil", "scripts", "schema", "_shared"):
        shutil.copytree(CHECKOUT / name, clone / name)
    shutil.copy(CHECKOUT / "READ_THIS_DIL_FIRST.md", clone)
    write(clone, "docs/page.md", "zeppelin")

    spawn(
        "remember",
        "Airship",
        "--text",
        "zeppelin",
        "--assistant",
        "me",
        script=clone / "scripts/dil",
    )
    found = spawn("recall", "zeppelin", script=clone / "scripts/dil").out

    assert (other / "laptop/me/observations/airship.md").exists()
    assert "airship.md" in found and "page.md" not in found


def test_the_launcher_works_through_a_link_with_a_bare_path_beside_a_stray_module(root, home):
    os.symlink(SCRIPTS / "dil", home / "ledger")
    write(home, "json.py", "raise SystemExit('shadowed')")
    assert str(root) in spawn("whoami", script=home / "ledger", env={"PATH": "/usr/bin:/bin"}).out


@pytest.mark.parametrize(
    ("environment", "assistant", "session"),
    [
        ({}, None, None),
        ({"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}, "claude-code", "s1"),
        ({"CODEX_THREAD_ID": "t1", "DIL_SESSION": "mine"}, "codex", "mine"),
        ({"GEMINI_CLI": "1", "AGENT_NAME": "Night Shift"}, "night-shift", None),
        ({"ASSISTANT_ID": "claude", "AGENT_ID": "other"}, "claude-code", None),
        ({"AGENT_ID": "a", "ASSISTANT_ALIAS_MAP": "a:b,b:c"}, "b", None),
    ],
)
def test_identity_comes_from_the_environment_with_aliases_applied(
    root, monkeypatch, environment, assistant, session
):
    monkeypatch.setattr(identity, "at_terminal", lambda: False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    who = dil.whoami(dil.open_vault())
    assert (who.assistant, who.session) == (assistant, session)


def test_of_nested_hosts_the_nearest_process_decides(root, home):
    host = write(home, "opencode", f'#!/bin/sh\n"{SCRIPTS}/dil" whoami\nexit\n')
    host.chmod(0o755)
    assert "opencode" in spawn(script=host, env={"CLAUDECODE": "1", "OPENCODE": "1"}).out


def test_the_project_follows_the_working_directory_into_a_worktree(
    cli, root, tmp_path, monkeypatch, program
):
    main, linked = tmp_path / "shop", tmp_path / "shop-fix"
    git = [program("git"), "-c", "user.name=t", "-c", "user.email=t@example.invalid", "-C", main]
    main.mkdir()
    for command in (["init"], ["commit", "--allow-empty", "-m", "x"], ["worktree", "add", linked]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    row = f"| shop | store | work | Shop | active | | | {main} | | |"
    edit(root, "_shared/_meta/project_registry.md", "--- |\n", f"--- |\n{row}\n")

    assert cli.json("whoami")["project"] == "general"
    assert cli.json("whoami", "--project", "Store")["project"] == "shop"
    monkeypatch.chdir(linked)
    assert "project: shop\n" in (root / cli.json("remember", "T")["path"]).read_text()
