"""An editor takes no lock, and may save at any moment of a write or after a crash."""

import os
import shutil
from itertools import count

import pytest

from dil.vault import files
from tests.helpers import ACTIVE, edit, snapshot
from tests.promises.crashes import kill, run_with_fault
from tests.promises.stocked import NOTE, WRITES

TASK = f"{ACTIVE}/DIL-1101.md"


def crash_after_commit(root, args):
    for step in count():
        run_with_fault(root, args, step, kill)
        if any(root.glob(".dil/*/journal.json")):
            return


@pytest.fixture
def save_while_staging(stocked, monkeypatch):
    """Makes an editor save, so many times, between a write's read and its last check."""

    def arrange(path, old, times):
        saves, flush = iter(range(times)), files.flush

        def save_then_flush(*paths):
            if any("/stage/" in flushed for flushed in paths) and next(saves, None) is not None:
                edit(stocked, path, old, f"{old} By hand.")
            flush(*paths)

        monkeypatch.setattr(files, "flush", save_then_flush)

    return arrange


@pytest.mark.parametrize(
    ("kind", "path", "old"), [("task done", TASK, "## Summary\n-"), ("promote", NOTE, "Tuesdays.")]
)
def test_a_save_before_the_last_check_is_kept_and_the_write_starts_again(
    cli, stocked, save_while_staging, kind, path, old
):
    save_while_staging(path, old, times=1)

    written = cli.json(*WRITES[kind])["path"]

    assert (stocked / written).read_text().count("By hand.") == 1
    assert cli.json("validate")["findings"] == []


def test_a_write_gives_up_on_a_file_that_never_rests(cli, stocked, save_while_staging):
    save_while_staging(TASK, "## Summary\n-", times=1000)

    assert cli.json(*WRITES["task done"], code=3)["error"]["code"] == "changed-meanwhile"
    assert "status: todo" in (stocked / TASK).read_text()


def test_a_save_after_a_crash_wins_and_doctor_names_the_text_that_was_kept(cli, stocked):
    crash_after_commit(stocked, WRITES["amend"])
    edit(stocked, NOTE, "Tuesdays", "Fridays")

    [finding] = [f for f in cli.json("doctor")["findings"] if f["code"] == "kept-text"]

    [kept] = stocked.glob(f".dil/*/kept/{NOTE}")
    assert (finding["path"], os.path.realpath(kept) in finding["remedy"]) == (NOTE, True)
    assert "Thursdays" in kept.read_text()
    assert "Fridays" in (stocked / NOTE).read_text()


def test_an_index_saved_after_a_crash_keeps_the_save_and_gains_the_row(cli, stocked):
    index = "_shared/_meta/task_index.md"
    crash_after_commit(stocked, WRITES["task add"])
    edit(stocked, index, "\n# ", "\nBy hand.\n\n# ")

    assert cli.json("validate")["tasks"] == 4
    assert "By hand." in (stocked / index).read_text()


def test_a_journal_that_was_copied_from_elsewhere_is_ignored(cli, stocked, tmp_path):
    crash_after_commit(stocked, WRITES["task add"])
    copy = shutil.copytree(stocked, tmp_path / "copy")
    before = snapshot(copy)

    assert cli.json("validate", "--base", copy)["tasks"] == 3
    assert snapshot(copy) == before


def test_a_damaged_journal_blocks_no_write_and_its_text_is_kept(cli, stocked):
    crash_after_commit(stocked, WRITES["amend"])
    next(stocked.glob(".dil/*/journal.json")).write_text("{")

    cli(*WRITES["task add"])

    assert "kept-text" in {finding["code"] for finding in cli.json("doctor")["findings"]}


def test_our_own_folder_is_kept_out_of_git_and_syncthing(cli, root):
    (root / ".stfolder").mkdir()
    (root / ".stignore").write_text("mine\n")

    for title in "AB":
        cli("remember", title)

    assert (root / ".stignore").read_text() == "/.dil\nmine\n"
    assert (root / ".dil/.gitignore").read_text() == "*\n"
