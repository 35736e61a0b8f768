from itertools import permutations

import pytest

from dil.memory.remember import Draft, remember
from dil.sync.needed import is_needed
from dil.sync.reconcile import reconcile
from dil.tasks.change import set_task
from dil.tasks.create import NewTask, add_task
from dil.vault import layout
from tests.helpers import ACTIVE, edit, snapshot, write
from tests.sync.engines import put, texts
from tests.sync.machines import assert_settled, at, by_title, log_rows, task

ID = "DIL-1100"
PATH = f"{ACTIVE}/{ID}.md"


@pytest.fixture(autouse=True)
def first_task(vault):
    with at(0):
        add_task(vault, NewTask("Fix the gate"))


def adopted(vault):
    return [row[5] for row in log_rows(vault) if row[1] == "reconcile"]


def test_a_status_changed_in_an_editor_is_logged_by_a_legal_path(vault, root):
    edit(root, PATH, "status: todo", "status: Done")
    assert is_needed(vault)

    reconcile(vault)

    assert adopted(vault) == ["status: todo->in_progress", "status: in_progress->done"]
    assert not is_needed(vault)
    assert_settled(vault)


def test_a_status_set_back_in_an_editor_is_adopted(vault, root):
    set_task(vault, ID, {"status": "blocked"})
    set_task(vault, ID, {"status": "in_progress"})
    set_task(vault, ID, {"priority": "high"})
    edit(root, PATH, "status: in_progress", "status: blocked")

    reconcile(vault)

    assert adopted(vault) == ["status: in_progress->blocked"]


@pytest.mark.parametrize("order", list(permutations([PATH, layout.TASK_LOG, layout.TASK_INDEX])))
def test_files_that_arrive_one_by_one_are_not_repaired_into_damage(vault, pair, order):
    two = pair()
    with at(1):
        set_task(two.there, ID, {"status": "in_progress"})

    for path in order:
        put(vault.root, path, two.there.read(path))
        reconcile(vault)

    assert texts(vault.root) == texts(two.there.root)


def test_a_file_that_arrives_before_another_machines_change_does_not_undo_it(vault, pair):
    two = pair()
    with at(1):
        set_task(two.there, ID, {"status": "blocked"})
    with at(2):
        set_task(vault, ID, {"priority": "high"})

    two.deliver(layout.TASK_LOG)
    [waiting] = reconcile(vault).unresolved
    two.deliver(PATH)
    reconcile(vault)

    assert "became blocked on another machine" in waiting.message
    assert (task(vault, ID).get("status"), adopted(vault)) == ("blocked", [])


def test_settled_takes_the_files_as_they_are(vault, pair, cli):
    two = pair()
    set_task(two.there, ID, {"status": "blocked"})
    two.deliver(layout.TASK_LOG)

    assert "waits for its version of" in cli("reconcile").out
    cli("validate", code=1)
    assert cli.json("reconcile", "--settled")["unresolved"] == []

    assert task(vault, ID).get("status") == "todo"
    assert_settled(vault)


def test_a_new_task_that_arrives_before_its_log_rows_is_not_logged_twice(vault, pair):
    two = pair()
    with at(1):
        added = add_task(two.there, NewTask("Buy hinges"))
    two.deliver(added.path)

    [waiting] = reconcile(vault).unresolved

    assert (waiting.path, adopted(vault)) == (added.path, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("DIL-2000.md", "---\ntitle: Oil the lock\nstatus: blocked\n---\nSoon.\n"),
        ("DIL-2000.md", "# Oil the lock\n\nSoon.\n"),
        ("Oil the lock.md", "Soon.\n"),
        ("oil the lock.md", "---\ntitle: Oil the lock\nowner: ann\n---\nSoon.\n"),
    ],
)
def test_a_task_written_by_hand_gets_its_keys_and_rows(vault, root, name, text):
    write(root, f"{ACTIVE}/{name}", text)

    reconcile(vault)

    made = by_title(vault)["Oil the lock"]
    assert made.body.endswith("Soon.\n")
    assert made.get("created_at") == task(vault, ID).get("created_at")
    assert adopted(vault) == ["created canonical personal task"]
    assert f"{ACTIVE}/{name}" in vault.read(layout.TASK_INDEX)
    assert_settled(vault)


def test_a_task_made_by_copying_another_is_adopted(vault, root):
    write(root, f"{ACTIVE}/DIL-1200.md", vault.read(PATH).replace(ID, "DIL-1200"))

    assert reconcile(vault).unresolved == []

    assert "next_id: 1201" in vault.read(layout.TASK_COUNTER)
    assert adopted(vault) == ["created canonical personal task"]


def test_a_task_moved_by_hand_gets_its_rows(vault, root):
    target = "_shared/domains/work/tasks/active/DIL-1100.md"
    (root / PATH).rename(root / target)

    reconcile(vault)

    assert adopted(vault) == [f"path: {PATH}->{target}"]
    assert "domain: work" in vault.read(target)
    assert_settled(vault)


@pytest.mark.parametrize("path", [layout.TASK_INDEX, layout.TASK_COUNTER, layout.TASK_LOG])
@pytest.mark.parametrize("left", [None, ""])
def test_a_lost_index_counter_or_log_is_made_again(vault, root, path, left):
    put(root, path, left)

    reconcile(vault)

    assert_settled(vault)
    assert add_task(vault, NewTask("Next")).id == "DIL-1101"


def test_a_counter_that_is_no_number_is_derived(vault, root):
    edit(root, layout.TASK_COUNTER, "next_id: 1101", "next_id: soon")

    reconcile(vault)

    assert "next_id: 1101" in vault.read(layout.TASK_COUNTER)


def test_a_scope_index_follows_notes_added_and_removed_by_hand(vault, root):
    gone = remember(vault, Draft("Old news", "Gone soon")).path
    put(root, gone, None)
    write(root, "laptop/codex/lessons/by hand.md", "# Read | write\n")
    write(root, "Diary/monday.md", "Not in any scope\n")

    reconcile(vault)

    index = vault.read("laptop/codex/_meta/vault_index.md")
    assert "| laptop/codex/lessons/by hand.md | Read \\| write |" in index
    assert gone not in index
    assert "monday" not in vault.read("_shared/_meta/vault_index.md")


def test_a_file_that_cannot_be_read_is_named_and_keeps_its_row(vault, root):
    write(root, PATH, b"---\ntitle: caf\xe9\n---\n")
    before = snapshot(root)

    [finding] = reconcile(vault).unresolved

    assert (finding.code, finding.path) == ("not-utf8", PATH)
    assert snapshot(root) == before


RESAVED = {
    "as written": lambda text: text,
    "CRLF and BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "padded tables": lambda text: text.replace(" | ", "    |   "),
    "Obsidian": lambda text: (
        text.replace("tags: [task, personal]", "tags:\n  - task\n  - personal")
        .replace("status: in_progress\n", "status: In Progress\n")
        .replace('"', "")
    ),
}


@pytest.mark.parametrize("style", RESAVED)
def test_a_sound_vault_keeps_every_byte(vault, root, cli, style):
    set_task(vault, ID, {"status": "in_progress"})
    remember(vault, Draft("Use tabs", "In Makefiles"))
    for path, text in texts(root).items():
        if path.endswith(".md"):
            write(root, path, RESAVED[style](text))
    before = snapshot(root)

    assert not is_needed(vault)
    assert cli("reconcile", "--settled").out == "Nothing to reconcile.\n"
    assert snapshot(root) == before


def test_a_dry_run_shows_the_plan_and_writes_nothing(root, cli):
    edit(root, PATH, "status: todo", "status: blocked")
    before = snapshot(root)

    planned = cli.json("reconcile", "--dry-run")["changes"]

    assert snapshot(root) == before
    assert [change["action"] for change in planned] == ["adopt", "log", "index"]
    assert cli.json("reconcile")["changes"] == planned
