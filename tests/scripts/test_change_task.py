"""Status, owner and execution notes."""

import os
import shutil
import subprocess

import pytest

from dil import process
from dil.vault import layout
from tests.helpers import ACTIVE, SCRIPTS, snapshot, write

TASK = f"{ACTIVE}/DIL-1100.md"
NOT_ONE = "ERR | 2 | Expected exactly one active task file for {}, found {}"


@pytest.fixture(autouse=True)
def task(add):
    return add()


def test_a_status_change_prints_the_owner_only_if_that_changed(script, root):
    first = script("set_task_status", "--task-id", "DIL-1100", "--status", "in_progress")
    second = script("task_tool", "status", "DIL-1100", "blocked", "--owner", "carol")
    third = script("set_task_status", "DIL-1100", "blocked")

    assert first.out == "Updated task: DIL-1100\nStatus: todo -> in_progress\n"
    assert second.out == (
        "Updated task: DIL-1100\nStatus: in_progress -> blocked\nOwner: alice -> carol\n"
    )
    assert third.out == "No changes required for DIL-1100\n"
    change = "| status: in_progress->blocked; owner: alice->carol | task_tool status |"
    assert change in (root / layout.TASK_LOG).read_text()


def test_dry_runs_describe_a_status_change_and_say_nothing_of_an_assignment(script, root):
    before = snapshot(root)

    status = script("set_task_status", "DIL-1100", "blocked", "--owner", "bob", "--dry-run")
    assignment = script("assign_task", "DIL-1100", "bob", "--dry-run")

    assert status.out == (
        f"DRY RUN\nTask: DIL-1100\nFile: {root}/{TASK}\n"
        "Change: status: todo->blocked; owner: alice->bob\n"
    )
    assert (assignment.out, snapshot(root)) == ("", before)


def test_the_new_owner_becomes_the_accountable_agent_once(script, root):
    for _ in range(2):
        ran = script("assign_task", "--task-id", "DIL-1100", "--owner", "codex", "--reason", "r")
        assert ran.out == "Assigned DIL-1100 to codex\n"

    text = (root / TASK).read_text()
    assert 'agents:\n  - id: "codex"\n    role: accountable\n' in text
    assert (text.count('"codex"'), "\nstatus: todo\n" in text) == (1, True)
    script("validate_tasks")


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        (("DIL-1100", "done"), 1, "ERR | 1 | Invalid status transition: todo -> done"),
        (("DIL-1100", "odd"), 2, "ERR | 2 | Invalid --status: odd"),
        (("DIL-7", "blocked"), 2, NOT_ONE.format("DIL-7", 0)),
        (("nonsense", "blocked"), 2, NOT_ONE.format("nonsense", 0)),
        (("DIL-1100",), 2, "ERR | 2 | Missing required args: --task-id, --status"),
        (("DIL-1100", "blocked", "-x"), 2, "ERR | 2 | Unknown arg: -x"),
    ],
)
def test_a_refused_status_change(refused, args, code, message):
    assert refused("set_task_status", *args, code=code) == message


def test_a_task_with_two_files_or_only_an_archived_one_is_not_changed(refused, root):
    copy = shutil.copy(root / TASK, root / "_shared/domains/work/tasks/active")
    assert refused("assign_task", "DIL-1100", "bob", code=2) == NOT_ONE.format("DIL-1100", 2)

    os.renames(copy, root / ACTIVE / "../archived/2026/DIL-1100.md")
    (root / TASK).unlink()
    assert refused("assign_task", "DIL-1100", "bob", code=2) == NOT_ONE.format("DIL-1100", 0)


def test_a_fault_in_another_task_does_not_fail_a_change(script, root):
    write(root, f"{ACTIVE}/DIL-7.md", "no header")

    assert script("set_task_status", "DIL-1100", "blocked").err == ""


def test_a_note_comes_from_stdin_a_file_or_a_word(script, root, home):
    for path in (layout.TASK_INDEX, layout.TASK_LOG):
        (root / path).unlink()
    at = ("--timestamp", "2026-05-01T09:30:00Z")

    ran = script("append_task_note", "--task-id", "DIL-1100", *at, stdin="one\ntwo\n")
    content = write(home, "note.txt", "\ufeffthree\r\n")
    script("task_tool", "append-note", "--file", root / TASK, "--content-file", content, *at)
    script("append_task_execution_note", "DIL-1100", "- four", *at)

    assert ran.out == f"Appended execution note to: {root}/{TASK}\n"
    heading = "\n- 2026-05-01T09:30:00Z Execution detail:\n"
    assert (
        (root / TASK)
        .read_text()
        .endswith(f"create.\n{heading}  one\n  two\n{heading}  three\n{heading}  - four\n")
    )


def test_a_dry_run_prints_the_whole_file_as_it_will_be(script, root):
    args = ("append_task_note", "DIL-1100", "Seen.", "--timestamp", "noon")
    before = snapshot(root)

    preview = script(*args, "--dry-run").out

    assert snapshot(root) == before
    script(*args)
    assert preview == (root / TASK).read_text()


def test_a_dry_run_shows_a_windows_file_as_plain_lines(script, root):
    write(root, TASK, (root / TASK).read_text().replace("\n", "\r\n"))

    assert script("append_task_note", "DIL-1100", "Seen.", "--dry-run").out.endswith("  Seen.\n")


def test_tee_passes_its_input_on_untouched(script, root):
    output = "\x1b[32mok\x1b[0m\r\n\nno line end"

    assert script("tee_task_note", "--task-id", "DIL-1100", stdin=output).out == output
    assert (root / TASK).read_text().endswith("  no line end\n")


def test_tee_passes_on_even_what_cannot_be_a_note(root):
    output, before = "café\n".encode("latin-1"), snapshot(root)

    command = [SCRIPTS / "bin/tee_task_note", "DIL-1100"]
    ran = subprocess.run(command, input=output, capture_output=True, timeout=200)

    assert (ran.returncode, ran.stdout, snapshot(root)) == (2, output, before)
    assert b"stdin is not UTF-8" in ran.stderr


@pytest.mark.parametrize("folder", ["domains/personal/tasks/archived/2020", "tasks/_archive"])
def test_a_file_takes_a_note_wherever_in_the_vault_it_lies(script, root, folder):
    os.renames(root / TASK, file := root / "_shared" / folder / "DIL-1100.md")
    args = ("--file", file, "--timestamp", "noon")

    preview = script("append_task_note", *args, "--dry-run", stdin="one").out
    ran = script("append_task_note", *args, stdin="one")

    assert (ran.out, file.read_text()) == (f"Appended execution note to: {file}\n", preview)
    assert script("tee_task_note", *args, stdin="two").out == "two"
    assert file.read_text() == f"{preview}\n- noon Execution detail:\n  two\n"


def test_a_file_that_is_not_ours_to_write_takes_no_note(script, refused, root, home):
    script("create_memory", "--type", "lesson", "--title", "T", "--assistant", "bob")

    def note(file, code=2):
        return refused("append_task_note", "--file", file, code=code, stdin="x")

    assert "needs approval" in note("laptop/bob/lessons/t.md", code=1)
    assert "is not a task" in note(layout.TASK_INDEX)
    assert "is not a task" in note(layout.DOMAIN_REGISTRY)
    assert "outside the vault" in note(write(home, "outside.md", "text"))


def test_a_file_leads_to_its_vault_when_none_is_named(script, root, home, monkeypatch):
    shutil.rmtree(home / ".config", ignore_errors=True)
    monkeypatch.delenv("BASE_DIL", raising=False)
    script("append_task_note", "DIL-1100", "x", code=3)

    script("append_task_note", "--file", root / TASK, stdin="Found.")

    assert (root / TASK).read_text().endswith("  Found.\n")


@pytest.mark.parametrize(
    ("name", "args", "message"),
    [
        ("append_task_note", (), "Provide --task-id or --file"),
        (
            "tee_task_note",
            ("--task-id", "A-1", "--file", "x"),
            "Use only one of --task-id or --file",
        ),
        ("append_task_note", ("--file", "/no/x.md"), "Task file not found: /no/x.md"),
        ("append_task_note", ("DIL-1100",), "No content provided"),
        ("tee_task_note", ("DIL-1100",), "No stdin content"),
        ("append_task_note", ("DIL-1100", "--content-file", "x"), "Content file not found: x"),
        ("tee_task_note", ("DIL-7",), "Expected exactly one active task file for DIL-7, found 0"),
    ],
)
def test_a_refused_note(refused, name, args, message):
    assert refused(name, *args, code=2, stdin=" \n") == f"ERR | 2 | {message}"


@pytest.mark.parametrize(
    ("args", "code", "option"),
    [
        (("append_task_note", "DIL-1100"), 2, "--content-file"),
        (("create_memory", "--type", "lesson", "--title", "T"), 1, "--content-file"),
        (("hot_tool", "write"), 1, "--file"),
    ],
)
def test_a_stdin_that_stays_silent_is_given_up_on(refused, monkeypatch, args, code, option):
    monkeypatch.setattr(process.read_stdin, "__defaults__", (0.01,))
    reading, writing = os.pipe()

    message = refused(*args, code=code, stdin=reading)

    os.close(reading)
    os.close(writing)
    assert "Nothing arrived on stdin" in message
    assert option in message


def test_the_older_flat_layout_works_everywhere(script, add, root):
    os.renames(root / TASK, root / "_shared/tasks/personal/DIL-1100.md")
    shutil.rmtree(root / "_shared/domains")

    script("rebuild_task_index")
    script("set_task_status", "DIL-1100", "in_progress")
    script("assign_task", "DIL-1100", "bob")
    script("append_task_note", "DIL-1100", "Oiled the hinge.")
    add()

    assert sorted(os.listdir(root / "_shared/tasks/personal")) == ["DIL-1100.md", "DIL-1101.md"]
    assert "DIL-1100.md" in script("dil_search", "hinge", "--scope", "tasks").out
    assert script("validate_tasks").out == "Validation passed: 2 task(s), 0 warning(s)\n"
