"""Files as people and editors really save them."""

import os
import stat
import unicodedata

import pytest
import yaml

from tests.helpers import ACTIVE, edit, snapshot, write
from tests.promises.crashes import start, wait
from tests.promises.stocked import run

TASK = f"{ACTIVE}/DIL-1100.md"


@pytest.fixture
def task(cli, root):
    cli("task", "add", "Fix the gate", "--due", "2027-02-03")
    return root / TASK


def changed_keys(before, after):
    lines = set(before.splitlines(keepends=True)) ^ set(after.splitlines(keepends=True))
    return {line.partition(b":")[0].decode() for line in lines} - {"updated", "changed_at"}


def codes(cli, code=0):
    return [(f["code"], f["path"], f["line"]) for f in cli.json("doctor", code=code)["findings"]]


def test_a_colon_in_a_title_is_valid_yaml_from_us_and_is_read_from_a_person(cli, root):
    ours = cli.json("remember", "Deploy: step two")["path"]
    write(root, "mine.md", "---\ndate: 2027-01-02\ntitle: Deploy: step three\n---\n")

    assert next(yaml.safe_load_all((root / ours).read_text()))["title"] == "Deploy: step two"
    assert cli.json("show", "Deploy: step three")["path"] == "mine.md"
    assert codes(cli) == [("invalid-yaml", "mine.md", 3)]


def test_an_edit_of_a_broken_header_changes_one_line(cli, root):
    text = '---\ntitle: "open quote\ntags: [ops]\n---\nBody'
    note = write(root, "laptop/codex/a.md", text)

    cli("amend", note, "--text", "New body")

    assert note.read_text().startswith('---\ntitle: "open quote\ntags: [ops]\nupdated: ')
    assert note.read_text().count("---") == 2


def test_an_edit_leaves_a_header_of_unusual_but_valid_yaml_valid(cli, root):
    note = write(root, "a.md", "---\n  title: A\n  tags:\n  - x\n  status: draft\n---\nOld")
    flow = write(root, "b.md", "---\n{title: B}\n---\nOld")
    assert codes(cli) == [("invalid-yaml", "b.md", 2)]

    cli("forget", note, "--reason", "done", "--approved-by", "me")
    cli("restore", "A", "--approved-by", "me")
    cli("amend", flow, "--text", "New", "--approved-by", "me", code=2)

    header = yaml.safe_load(note.read_text().split("---")[1])
    assert header.pop("updated")
    assert header == {"title": "A", "tags": ["x"], "status": "draft"}
    assert flow.read_text() == "---\n{title: B}\n---\nOld"


@pytest.mark.parametrize("section", ["Day", "Night"])
def test_a_refusal_among_many_headings_is_short(cli, root, section):
    note = write(root, "laptop/codex/a.md", "## Day\nfine\n" * 2000)

    assert len(cli("amend", note, "--section", section, "--text", "New", code=2).err) < 1200


def test_a_date_keeps_its_bytes_when_another_field_changes(cli, task):
    before = task.read_bytes()
    cli("task", "set", "DIL-1100", "--priority", "high")
    assert changed_keys(before, task.read_bytes()) == {"priority"}


def test_custom_keys_comments_order_and_quoting_survive(cli, root, task):
    mine = "cssclasses: [wide]\n# ask first\nalias:   'gate'\n"
    edit(root, TASK, "status: todo\n", f"{mine}status: todo # for now\n")
    before = task.read_bytes()

    cli("task", "done", "DIL-1100")

    assert f"{mine}status: done # for now\n" in task.read_text()
    assert changed_keys(before, task.read_bytes()) == {"status"}


def test_a_tag_on_a_task_named_by_hand_changes_neither_name_nor_link(cli, root, task):
    task = task.rename(task.with_name("fix the gate.md"))
    write(root, "garden.md", "See [[fix the gate]].")
    before = task.read_bytes()

    cli("task", "set", "DIL-1100", "--tag", "garden")

    assert changed_keys(before, task.read_bytes()) == {"tags"}
    assert cli.json("show", "fix the gate")["backlinks"] == ["garden.md"]


def test_a_vault_saved_on_windows_is_read_and_edited_in_its_own_line_ends(cli, root, task):
    cli("remember", "Plan", "--text", "## Steps\nOld.")
    for path, content in snapshot(root).items():
        write(root, path, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    saved = snapshot(root)
    assert cli.json("reconcile")["changes"] == []

    cli("task", "done", "DIL-1100", "--note", "Two\nlines")
    cli("task", "add", "Another")
    cli("amend", "Plan", "--section", "Steps", "--text", "New\nsteps.")
    cli("remember", "More")

    assert codes(cli) == []
    for path in saved:
        content = (root / path).read_bytes()
        assert content.startswith(b"\xef\xbb\xbf"), path
        assert content.count(b"\n") == content.count(b"\r\n"), path


def test_a_header_saved_again_by_obsidian_needs_no_repair(cli, root, task):
    _, header, body = task.read_text().split("---\n", 2)
    fields = yaml.load(header, yaml.BaseLoader) | {"priority": "Normal", "due": "3 Feb 2027"}
    write(root, TASK, f"---\n{yaml.safe_dump(fields, sort_keys=False)}---\n{body}")

    assert codes(cli) == []
    assert task.read_text().count("Normal") == 1
    assert cli.json("task", "list")["tasks"][0]["priority"] == "normal"


def test_a_mode_and_a_symlink_survive_an_edit(cli, root, task):
    real = task.rename(root / "kept-here.txt")
    real.chmod(0o640)
    task.symlink_to(real)

    cli("task", "note", "DIL-1100", "Through the link.")

    assert task.is_symlink()
    assert "Through the link." in real.read_text()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_a_name_in_either_unicode_form_is_one_name(cli, root):
    composed = cli.json("remember", "Café", "--text", "Open late.")["path"]
    decomposed = unicodedata.normalize("NFD", composed)
    os.rename(root / composed, root / decomposed)
    write(root, "a.md", "[[café]]")

    assert cli.json("show", composed)["backlinks"] == ["a.md"]
    assert cli.json("remember", "Café", "--text", "Open late.")["outcome"] == "unchanged"
    assert codes(cli) == []


def test_eight_notes_to_one_task_at_once_are_all_there(cli, task):
    def note(number):
        return start(lambda: int(not run("task", "note", "DIL-1100", f"note {number}")["ok"]))

    assert [wait(pid) for pid in [note(number) for number in range(8)]] == [0] * 8
    assert all(f"  note {number}\n" in task.read_text() for number in range(8))


def test_a_damaged_cache_gives_the_same_answer_and_is_not_in_the_vault(cli, root, home):
    cli("remember", "Port", "--text", "Staging listens on 5544.")
    first = cli.json("recall", "staging")
    [cache] = home.rglob("*.sqlite")
    cache.write_bytes(b"junk" * 5000)

    assert cli.json("recall", "staging") == first
    assert not any(f.read_bytes().startswith(b"SQLite") for f in root.rglob("*") if f.is_file())


def test_names_that_differ_only_in_case_are_never_made_and_are_flagged(cli, root):
    paths = [cli.json("remember", title, "--text", title)["path"] for title in ("Router", "router")]
    assert len({path.casefold() for path in paths}) == 2

    if not write(root, "Modem.md", "").with_name("modem.md").exists():
        write(root, "modem.md", "")
        assert codes(cli, 1) == [("name-clash", "modem.md", None)]


def test_any_title_gets_a_legal_visible_name_of_its_own_and_stays_whole(cli):
    titles = [
        "Why retry?",
        "Standup 09:30",
        "CON",
        "etc.",
        "备份计划",
        "Резервная копия",
        "🚀",
        "🎉",
        "plan.sync-conflict-20270105-091500-ABCDEFG",
    ]

    paths = [cli.json("remember", title)["path"] for title in [*titles, "长" * 1000]]

    assert len(set(paths)) == len(paths)
    assert not any("/." in path or len(os.path.basename(path).encode()) > 120 for path in paths)
    assert [cli.json("show", path)["title"] for path in paths[:-1]] == titles
    assert codes(cli) == []


@pytest.mark.parametrize("command", [["init"], ["remember", "A"], ["task", "add", "A"]])
def test_a_windows_path_is_a_clear_error_and_makes_no_folder(cli, home, monkeypatch, command):
    monkeypatch.setenv("BASE_DIL", "D:\\My Vault")

    assert "is a Windows path" in cli(*command, code=2).err
    assert not list(home.glob("D*"))


def test_a_notes_own_status_and_underlined_title_survive_our_edits(cli, root):
    note = write(root, "laptop/codex/a.md", "---\ntitle: Plan\nstatus: draft\n---\nPlan\n====\nOld")

    cli("amend", note, "--text", "New")
    cli("forget", note, "--reason", "by mistake")
    cli("restore", "Plan")

    assert note.read_text().startswith("---\ntitle: Plan\nstatus: draft\nupdated: ")
    assert note.read_text().endswith("\n---\nPlan\n====\n\nNew\n")


def test_stray_spaces_in_a_registry_do_not_part_a_machine_from_its_agents(cli, root):
    cli("registry", "register")
    edit(
        root, "_shared/_meta/machine_registry.json", '"machine": "laptop"', '"machine": " laptop "'
    )

    [machine] = cli.json("registry", "machines")["machines"]

    assert (machine["machine"], machine["agents"]) == ("laptop", ["codex"])
