import json
import os
import stat
import sys
from pathlib import Path

import pytest

from dil.vault import cache, scan
from tests.helpers import ACTIVE, edit, spawn, write

READS = [
    ("recall", "router deploy"),
    ("task", "list", "--all"),
    ("task", "ready"),
    ("validate",),
    ("context",),
    ("show", "Deploy day"),
]


@pytest.fixture
def note(cli):
    cli("task", "add", "Replace the router")
    return cli.json("remember", "Deploy day", "--text", "On Tuesday, see [[DIL-1100]].")["path"]


def answers(cli):
    return [cli.json(*command) for command in READS]


def test_every_read_answers_the_same_with_a_warm_a_damaged_and_no_cache(
    cli, note, vault, monkeypatch
):
    answers(cli)
    cli("task", "set", "DIL-1100", "--priority", "high")
    cli("amend", note, "--text", "On Thursday, see [[DIL-1100]].")
    warm, file = answers(cli), Path(cache.path_of(vault))
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    for junk in (b"junk" * 5000, file.read_bytes()[:8192] + b"\xff" * 90_000, b""):
        file.write_bytes(junk)
        assert answers(cli) == warm
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null/cache")
    assert answers(cli) == warm


@pytest.mark.parametrize("tick", [scan._TICK_NS, 0], ids=["fresh", "settled"])
def test_a_hand_edit_shows_in_the_next_answer_at_the_same_size_and_time(
    cli, root, note, monkeypatch, tick
):
    def found(word):
        return [hit["path"] for hit in cli.json("recall", word)["results"]]

    monkeypatch.setattr(scan, "_TICK_NS", tick)
    assert found("Tuesday") == [note]
    before = (root / note).stat()
    edit(root, note, "Tuesday", "Weekend")
    os.utime(root / note, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (found("Tuesday"), found("Weekend")) == ([], [note])

    (root / note).rename(root / "renamed.md")
    assert found("Weekend") == ["renamed.md"]
    (root / "renamed.md").unlink()
    assert found("Weekend") == []


def test_scans_skip_dot_folders_and_the_leftovers_of_editors(cli, root):
    for path in (".obsidian/a.md", "x/._a.md", "x/.syncthing.a.md.tmp", f"{ACTIVE}/.#DIL-1.md"):
        write(root, path, "zeppelin")
    write(root, "x/.env-setup.md", "zeppelin")
    assert [hit["path"] for hit in cli.json("recall", "zeppelin")["results"]] == ["x/.env-setup.md"]
    cli("validate")


def test_a_read_after_a_write_imports_no_parser_and_no_lock(cli, note):
    answers(cli)
    cli("task", "note", "DIL-1100", "Ordered.")
    reads = [list(command) for command in [*READS[:-1], ("brief",)]]
    script = f"""import sys, json; from dil.cli.main import main
list(map(main, {reads})); print(json.dumps([*sys.modules]))"""
    environment = {"PYTHONPATH": str(Path(cache.__file__).parents[2])}
    loaded = json.loads(
        spawn("-c", script, script=sys.executable, env=environment).out.splitlines()[-1]
    )
    assert {"yaml", "filelock", "jsonschema", "fastjsonschema", "rich", "dataclasses"}.isdisjoint(
        loaded
    )
