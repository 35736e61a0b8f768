import json
import os
import random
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


@pytest.mark.parametrize("seed", range(3))
def test_the_cache_follows_any_run_of_changes_to_settled_files(cli, root, vault, monkeypatch, seed):
    def cached():
        sql = "SELECT path, text FROM records JOIN texts USING (id) WHERE path GLOB 'x/*'"
        return dict(cache.read(vault, lambda db: db.execute(sql).fetchall()))

    def on_disk():
        found = (path for path in root.glob("x/**/*.md") if path.is_file())
        return {str(path.relative_to(root)): path.read_text() for path in found}

    def swap(one, other):
        spare = one.rename(root / "spare")
        other.rename(one)
        spare.rename(other)

    monkeypatch.setattr(scan, "_TICK_NS", 0)
    pick = random.Random(seed).choice
    for step in range(40):
        write(root, f"x/{pick(['a', 'b.md', 'a/ü'])}/{step}.md", f"Text {step}")
        write(root, f"x/{step}.md", "Spare")
        assert cached() == on_disk()
        one, other = root / pick(sorted(on_disk())[1:]), root / min(on_disk())
        match pick(["edit", "delete", "swap", "link", "rename the folder", "write"]):
            case "edit":
                one.write_text(f"Edited in step {step}")
            case "delete":
                one.unlink()
            case "swap":
                swap(one, other)
            case "link":
                os.link(one, one.with_name(f"twin{step}.md"))
            case "rename the folder":
                folder = pick(sorted(path for path in root.glob("x/*") if path.is_dir()))
                folder.rename(folder.with_name(f"moved{step}"))
            case "write":
                cli("remember", f"Fact {step}", "--text", "It holds.")
        assert cached() == on_disk()


def test_a_name_that_is_not_utf8_is_named_by_every_read(cli, root):
    write(root, os.fsdecode(b"x/caf\xe9.md"), "zeppelin")
    for _ in range(3):
        assert [p["code"] for p in cli.json("recall", "zeppelin")["problems"]] == ["not-utf8"]


def test_scans_skip_dot_folders_and_the_leftovers_of_editors(cli, root):
    for path in (".obsidian/a.md", "x/._a.md", "x/.syncthing.a.md.tmp", f"{ACTIVE}/.#DIL-1.md"):
        write(root, path, "zeppelin")
    write(root, "x/.env-setup.md", "zeppelin")
    assert [hit["path"] for hit in cli.json("recall", "zeppelin")["results"]] == ["x/.env-setup.md"]
    cli("validate")


def modules_of(*commands):
    """What a new process imports to run these."""
    script = f"""import sys, json; from dil.cli.main import main
assert not any(main(list(command)) for command in {commands})
print(json.dumps([*sys.modules]))"""
    environment = {"PYTHONPATH": str(Path(cache.__file__).parents[2])}
    done = spawn("-c", script, script=sys.executable, env=environment)
    return json.loads(done.out.splitlines()[-1])


def test_a_new_record_reaches_the_cache_without_the_parser(cli, vault, note):
    answers(cli)

    assert "yaml" not in modules_of(("task", "add", "Oil: the #2 hinge"), ("remember", "A hinge"))

    assert "yaml" not in modules_of(("recall", "hinge"))
    found = cli.json("recall", "hinge")
    cache.discard(vault)
    assert len(found["results"]) == 2
    assert cli.json("recall", "hinge") == found


def test_a_read_after_a_write_imports_no_parser_and_no_lock(cli, note):
    answers(cli)
    cli("task", "note", "DIL-1100", "Ordered.")
    loaded = modules_of(*READS[:-1], ("brief",))
    slow = {"yaml", "zc.lockfile", "jsonschema", "fastjsonschema", "rich", "dataclasses"}
    assert slow.isdisjoint(loaded)


def test_a_list_after_writes_need_not_take_in_the_task_again(cli, vault, note):
    cli("task", "list")
    cli("task", "set", "DIL-1100", "--priority", "critical")
    cli("remember", "A hinge")

    assert "dil.tasks.file_rules" not in modules_of(("task", "list"))
    listed = cli.json("task", "list")
    cache.discard(vault)
    assert listed["tasks"][0]["priority"] == "critical"
    assert cli.json("task", "list") == listed
