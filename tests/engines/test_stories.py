"""The same story over each real engine."""

import os

import pytest

import dil
from dil.sync.reconcile import reconcile
from tests.engines import story
from tests.engines.syncthing import pair
from tests.helpers import write
from tests.sshd import sshd, wait_until


@pytest.fixture(params=["folder", "ssh"])
def url(request, remote, tmp_path, program, monkeypatch):
    if request.param == "folder":
        yield str(remote)
        return
    with sshd(tmp_path / "ssh", program) as server:
        monkeypatch.setenv("PATH", str(server.bin), prepend=os.pathsep)
        yield f"{server.host}:{remote}"


def test_over_git(cli, vault, url, remote, tmp_path, git):
    on_desk = ("--base", tmp_path / "desk", "--machine", "desk")
    shared = story.begin(vault)
    cli("sync", "--remote", url)
    cli("init", tmp_path / "desk", "--from", url, "--machine", "desk")
    desk = story.machine(tmp_path / "desk", "desk")
    story.work_apart(vault, desk, shared)

    cli("sync")
    merged = cli.json("sync", *on_desk)
    cli("sync")

    story.check_ending(vault, desk, shared)
    assert merged["changes"]
    assert merged["unresolved"] == []
    assert cli("sync", *on_desk).out.startswith("Up to date")
    assert git(desk.root, "status", "--porcelain") == ""
    assert git(vault.root, "rev-parse", "HEAD") == git(remote, "rev-parse", "HEAD")
    assert ".dil/" not in git(remote, "log", "--name-only")


def test_over_syncthing(vault, root, tmp_path, program):
    def in_step():
        try:
            return story.files_of(vault) == story.files_of(desk)
        except FileNotFoundError:
            return False

    for folder in (root, tmp_path / "desk"):
        (folder / ".stfolder").mkdir(parents=True)
    shared = story.begin(vault)
    write(root, ".dil/only-here", "")
    connected = pair(tmp_path / "syncthing", program, root, tmp_path / "desk")
    with connected():
        wait_until((tmp_path / "desk/_shared").exists, "the vault to arrive")
        desk = story.machine(tmp_path / "desk", "desk")
        wait_until(in_step, "the first exchange")
    story.work_apart(vault, desk, shared)

    with connected():
        wait_until(in_step, "the second exchange")
        assert any(".sync-conflict-" in path for path in story.files_of(desk))
        assert not dil.validate(desk).ok
        assert reconcile(desk).unresolved == []
        wait_until(in_step, "the repairs to arrive")

    story.check_ending(vault, desk, shared)
    assert reconcile(vault).changes == []
    assert not (tmp_path / "desk/.dil/only-here").exists()
    assert set(os.listdir(root / ".dil")) & set(os.listdir(tmp_path / "desk/.dil")) == {
        ".gitignore",
        "lock",
    }
