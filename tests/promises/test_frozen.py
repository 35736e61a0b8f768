"""`frozen/0.1.0` is a vault as that version wrote it. Never change it: add another beside it."""

import shutil

import pytest

from tests.helpers import CHECKOUT, snapshot


@pytest.fixture
def old(cli, tmp_path, monkeypatch):
    copy = shutil.copytree(CHECKOUT / "tests/promises/frozen/0.1.0", tmp_path / "old")
    monkeypatch.setenv("BASE_DIL", str(copy))
    return copy


def test_it_opens_whole_and_needs_no_repair(cli, old):
    before = snapshot(old)

    tasks = cli.json("task", "list", "--all")["tasks"]
    assert {task["id"]: (task["status"], task["owner"], task["blocked_by"]) for task in tasks} == {
        "DIL-1100": ("done", "human", []),
        "DIL-1101": ("in_progress", "codex", []),
        "DIL-1102": ("todo", "human", ["DIL-1101"]),
        "DIL-7201000": ("todo", "human", []),
        "OPS-7": ("in_progress", "human", []),
    }
    assert "Bought the hinges." in cli("show", "DIL-1101").out
    assert cli.json("show", "Never force-push: main is shared")["backlinks"] == [
        "laptop/codex/observations/备份计划.md"
    ]
    assert cli.json("show", "deploy-day")["backlinks"] == ["laptop/codex/profiles/core-profile.md"]
    assert "Rebase your own branch" in cli("context").out
    assert "Restart the proxy" in cli("task", "pickup", "OPS-7").out
    assert "garden" in cli("project", "find", "yard").out
    assert cli.json("history")["total"] == 17
    assert cli.json("doctor")["findings"] == []
    assert cli.json("reconcile")["changes"] == []
    assert snapshot(old) == before


def test_work_goes_on_in_it(cli, old):
    assert cli.json("task", "add", "Next")["id"] == "DIL-1103"
    assert cli.json("task", "add", "Next", "--machine", "server")["id"] == "DIL-7201001"
    assert cli.json("restore", "Old plan")["path"] == "laptop/codex/observations/old-plan.md"
    cli("task", "done", "DIL-1101")

    assert cli.json("doctor")["findings"] == []
