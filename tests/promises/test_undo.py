import shutil

import pytest

from dil.vault import history
from dil.vault.transaction import mark_irreversible
from tests.helpers import ACTIVE, edit, snapshot
from tests.promises.stocked import NOTE, WRITES, timeless

TASK = f"{ACTIVE}/DIL-1101.md"
NOT_TO_THE_SAME_FILES = ("remember", "task add", "forget for good", "undo", "reconcile")


def records(root):
    """Notes and tasks by path, and each index as a set of rows. Logs only ever grow."""
    return {
        path: set(text.split("\n")) if path.endswith("index.md") else text
        for path, text in timeless(root).items()
        if not path.endswith("change_log.md")
    }


@pytest.mark.parametrize("kind", [k for k in WRITES if not k.startswith(NOT_TO_THE_SAME_FILES)])
def test_undo_brings_back_the_records_and_their_rows_and_is_logged(cli, stocked, kind):
    before = records(stocked)
    cli(*WRITES[kind])

    undone = cli.json("undo")

    after = records(stocked)
    assert {path: after[path] for path in before} == before
    assert all(path.endswith("index.md") for path in after.keys() - before.keys())
    assert f"undo {undone['operation']}" in cli("history").out
    assert {finding["code"] for finding in cli.json("doctor")["findings"]} == {
        "not-indexed",
        "note-header",
    }


def test_an_undone_note_is_out_of_search_but_can_be_restored(cli):
    cli("remember", "Wrong", "--text", "The moon is cheese.")
    cli("undo")

    assert cli.json("recall", "cheese")["results"] == []
    assert cli.json("doctor")["findings"] == []
    cli("restore", "Wrong")
    assert len(cli.json("recall", "cheese")["results"]) == 1


def test_repeated_undo_steps_back_to_a_cancelled_task_whose_id_stays_taken(cli):
    def state():
        cli("validate")
        shown = cli.json("show", "DIL-1100")
        return shown["fields"]["status"], shown["fields"]["priority"], "hinges" in shown["body"]

    cli("task", "add", "Fix the gate")
    states = [state()]
    for command in (["note", "hinges"], ["set", "--priority", "high"], ["claim"], ["done"]):
        cli("task", command[0], "DIL-1100", *command[1:])
        states.append(state())
        cli("brief")

    for earlier in reversed(states[:-1]):
        cli("undo")
        assert state() == earlier
    cli("undo")
    assert state()[0] == "cancelled"
    assert cli.json("task", "add", "Next")["id"] == "DIL-1101"


def test_a_record_that_changed_since_is_left_alone(cli, stocked):
    cli("amend", NOTE, "--text", "We deploy on Thursdays.")
    edit(stocked, NOTE, "Thursdays", "Fridays")
    before = snapshot(stocked)

    assert cli.json("undo", code=3)["error"]["path"] == NOTE
    assert snapshot(stocked) == before


def test_other_callers_rows_do_not_count_and_their_writes_are_not_undone(cli, stocked, monkeypatch):
    monkeypatch.setenv("DIL_SESSION", "mine")
    cli("task", "set", "DIL-1101", "--priority", "high")
    cli("task", "add", "By another assistant", "--assistant", "gemini")
    monkeypatch.setenv("DIL_SESSION", "theirs")
    cli("task", "add", "By another session")
    monkeypatch.setenv("DIL_SESSION", "mine")

    assert cli.json("undo")["records"] == [{"path": TASK, "outcome": "restored"}]
    assert cli.json("task", "list")["total"] == 4


@pytest.mark.parametrize("kind", ["forget for good", "reconcile"])
def test_what_cannot_be_undone_says_so_and_is_not_stepped_over(cli, stocked, kind):
    cli(*WRITES[kind])
    for _ in range(2):
        assert "cannot be undone" in cli("undo", code=1).err


def test_an_action_outside_the_vault_cannot_be_undone(cli, vault, stocked):
    mark_irreversible(vault, "install")
    assert "`install`" in cli("undo", code=1).err


def test_what_needed_approval_needs_it_again(cli):
    cli("remember", "Rule", "--text", "Old.", "--shared")
    cli("amend", "Rule", "--text", "New.", "--approved-by", "ana")

    assert cli.json("undo", code=1)["error"]["code"] == "approval-needed"
    cli("undo", "--approved-by", "ana")
    assert "Old." in cli("show", "Rule").out
    cli("undo")


def test_a_dry_run_changes_nothing_and_uses_up_no_step(cli, stocked):
    before = snapshot(stocked)
    planned = cli.json("undo", "--dry-run")

    assert snapshot(stocked) == before
    assert cli.json("undo")["records"] == planned["records"]


def test_a_copy_of_the_vault_does_not_take_over_the_history(cli, stocked, tmp_path):
    copy = shutil.copytree(stocked, tmp_path / "copy")
    assert cli.json("undo", "--base", copy, code=1)["error"]["code"] == "nothing-to-undo"

    cli("amend", NOTE, "--text", "Private words.")
    cli("amend", NOTE, "--text", "Other words.")
    copy = shutil.copytree(stocked, tmp_path / "later copy")
    cli("forget", NOTE, "--reason", "private", "--permanent", "--base", copy)
    assert not any(b"Private words" in file.read_bytes() for file in copy.rglob("*.json"))


def test_the_history_is_bounded(cli, root, monkeypatch):
    monkeypatch.setattr(history, "MAX_ENTRIES", 3)
    for number in range(5):
        cli("remember", f"Note {number}")

    for _ in range(2):
        cli("undo")
    assert len(list(root.glob(".dil/*/history/*"))) == 3
    assert "no write left" in cli("undo", code=1).err
