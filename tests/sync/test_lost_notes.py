"""Obsidian Sync's merge drops an execution note, and the person gets it back."""

import pytest

from dil.overview.undo import undo
from dil.sync.reconcile import reconcile
from dil.tasks.change import note_task
from dil.tasks.create import NewTask, add_task
from dil.vault import layout
from tests.helpers import edit, write
from tests.sync.engines import put, texts
from tests.sync.machines import assert_settled, at, forget_home


@pytest.fixture
def path(vault):
    write(vault.root, ".obsidian/app.json", "{}")
    with at(0):
        return add_task(vault, NewTask("Move the database")).path


def test_a_dropped_note_is_listed_then_put_back_once(vault, path):
    without = vault.read(path)
    note_task(vault, path, 'ran `a \\| b | c`\n\n  - "größer" than C:\\new')
    whole = vault.read(path)
    put(vault.root, path, without)

    assert [finding.code for finding in reconcile(vault).unresolved] == ["lost-note"]
    assert vault.read(path) == without

    reconcile(vault, settled=True)
    assert vault.read(path) == whole
    assert_settled(vault)

    put(vault.root, path, without)
    result = reconcile(vault, settled=True)
    assert (result.changes, result.unresolved) == ([], [])


def test_of_two_notes_in_one_second_the_reworded_one_is_not_missing(vault, path):
    with at(1):
        note_task(vault, path, "the dump is done")
        first_only = vault.read(path)
        note_task(vault, path, "replica lags")
    put(vault.root, path, first_only.replace("dump is done", "dump is complete"))

    reconcile(vault, settled=True)

    assert "replica lags" in vault.read(path)
    assert "dump is done" not in vault.read(path)


def test_a_time_line_that_lost_its_text_counts_as_missing(vault, path):
    note_task(vault, path, "replica lags")
    edit(vault.root, path, "  replica lags\n", "")

    reconcile(vault, settled=True)

    assert "replica lags" in vault.read(path)


def test_an_undone_note_does_not_return(vault, path):
    note_task(vault, path, "wrong task,\nsorry")
    undo(vault)

    assert reconcile(vault).unresolved == []
    assert reconcile(vault, settled=True).changes == []


def test_a_note_returns_to_its_own_task_after_a_renumbering(vault, path, pair):
    forget_home(vault)
    two = pair()
    with at(1):
        older = add_task(two.here, NewTask("Older"))
    with at(2):
        younger = add_task(two.there, NewTask("Younger"))
    assert older.id == younger.id
    without = two.there.read(younger.path)
    note_task(two.there, younger.id, "replica lags")
    put(two.there.root, younger.path, without)
    two.deliver()

    reconcile(two.here, settled=True)

    [holder] = (t for t in texts(vault.root).values() if "\n  replica lags\n" in t)
    assert "# Younger" in holder
    assert_settled(two.here)


def test_other_vaults_keep_no_copies(vault):
    note_task(vault, add_task(vault, NewTask("Move the database")).id, "replica lags")

    assert not [path for path in texts(vault.root) if path.endswith(layout.KEPT_NOTES)]
