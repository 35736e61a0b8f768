from collections import Counter

import pytest

from dil.sync.claims import lost_claims
from dil.sync.reconcile import reconcile
from dil.tasks.archive import archive_tasks
from dil.tasks.change import finish_task, note_task, set_task
from dil.tasks.claims import claim, release
from dil.tasks.create import NewTask, add_task
from dil.tasks.table import TASKS
from dil.vault import cache, layout
from tests.helpers import ACTIVE, edit, spawn, write
from tests.sync.engines import put
from tests.sync.machines import assert_settled, at, log_rows, task

ID = "DIL-1100"
PATH = f"{ACTIVE}/{ID}.md"


@pytest.fixture
def two(vault, pair):
    with at(0):
        add_task(vault, NewTask("Fix the gate", tags=["garden"]))
        add_task(vault, NewTask("Buy hinges"))
    return pair()


def told(vault):
    with at(600):
        return cache.read(vault, lambda db: lost_claims(vault, db), TASKS)


def test_both_machines_keep_their_fields_notes_tags_and_log_rows(two, meet):
    with at(1):
        set_task(two.here, ID, {"priority": "high"}, add_tags=["wood"], remove_tags=["garden"])
        note_task(two.here, ID, "The post is rotten")
    with at(2):
        set_task(two.there, ID, {"title": "Fix the side gate", "owner": "ann"}, add_tags=["iron"])
        note_task(two.there, ID, "Hinges are 8 cm\n\nand rusty")
    rows = Counter(log_rows(two.here)) | Counter(log_rows(two.there))

    assert meet(two).unresolved == []

    merged = task(two.here, ID)
    assert (merged.get("priority"), merged.get("owner")) == ("high", "ann")
    assert sorted(merged.fields["tags"]) == ["iron", "personal", "task", "wood"]
    assert merged.body.startswith("\n# Fix the side gate\n")
    assert merged.body.index("The post is rotten") < merged.body.index("8 cm\n  \n  and rusty")
    assert Counter(log_rows(two.here)) == rows
    assert [row[0] for row in log_rows(two.here)] == sorted(row[0] for row in rows.elements())


@pytest.mark.parametrize("later", ["here", "there"])
def test_the_later_change_of_a_field_wins_whatever_else_came_after(two, meet, later):
    first, second = (two.there, two.here) if later == "here" else (two.here, two.there)
    with at(1):
        set_task(first, ID, {"status": "in_progress"})
    with at(2):
        set_task(second, ID, {"status": "blocked"})
    with at(3):
        set_task(first, ID, {"priority": "low"})

    meet(two)

    assert task(two.here, ID).get("status") == "blocked"
    assert task(two.here, ID).get("priority") == "low"


def test_a_slow_clock_does_not_lose_to_a_change_that_it_had_seen(vault, pair):
    with at(500):
        add_task(vault, NewTask("Fix the gate"))
        set_task(vault, ID, {"status": "in_progress"})
    two = pair()
    with at(0):
        finish_task(two.there, ID)
    note_task(two.here, ID, "Still at it")

    two.by_copies()

    assert task(vault, ID).get("status") == "done"


def test_a_silent_merge_that_repeats_keys_is_decided_by_the_log(two, program):
    with at(2):
        set_task(two.here, ID, {"status": "blocked", "title": "Later"})
    with at(1):
        set_task(two.there, ID, {"status": "in_progress", "title": "Earlier"})
        note_task(two.there, ID, "Said once")
        note_task(two.there, ID, "Said once")

    two.by_merge_file(lambda *args: spawn(*args, script=program("git")), "--union")

    assert task(two.here, ID).text.count("\nstatus:") == 1
    assert task(two.here, ID).get("status") == "blocked"
    assert task(two.here, ID).body.startswith("\n# Later\n\n")
    assert task(two.here, ID).body.count("Said once") == 1
    assert "reconcile" not in two.here.read(layout.TASK_LOG)


@pytest.mark.parametrize(("found", "is_kept"), [("in_prblocked", False), ("waiting", True)])
def test_two_statuses_blended_by_characters_are_restored_from_the_log(two, found, is_kept):
    with at(1):
        set_task(two.here, ID, {"status": "blocked"})
    with at(2):
        set_task(two.there, ID, {"status": "in_progress"})
    two.deliver(layout.TASK_LOG)
    edit(two.here.root, PATH, "status: blocked", f"status: {found}")

    reconcile(two.here)

    assert task(two.here, ID).get("status") == "in_progress"
    assert (found in task(two.here, ID).body) == is_kept
    assert_settled(two.here)


def test_a_header_that_obsidian_sync_garbled_is_mended_once_settled(two):
    with at(1):
        set_task(two.here, ID, {}, blocked_by=["DIL-1101"])
    write(two.here.root, ".obsidian/app.json", "{}")
    edit(two.here.root, PATH, "blocked_by: [DIL-1101]\n---\n", "-blocked_by: [DIL-110101]\n--\n")
    edit(two.here.root, PATH, "changed_at: 2027-01-15", "changed_at: 2027-01-1615")

    reconcile(two.here, settled=True)

    assert task(two.here, ID).fields["blocked_by"] == ["DIL-1101"]
    assert task(two.here, ID).get("changed_at") == "2027-01-15T08:01:00Z"
    assert_settled(two.here)


def test_a_value_typed_on_both_machines_is_kept_until_a_person_settles_it(two):
    edit(two.here.root, PATH, "due: \n", "due: 2027-03-01\n")
    edit(two.there.root, PATH, "due: \n", "due: 2027-04-01\n")

    two.by_copies()

    text = task(two.here, ID).text
    assert "due: 2027-03-01" in text
    assert "due: 2027-04-01" in text
    assert [finding.path for finding in reconcile(two.here).unresolved] == [PATH]
    put(two.here.root, PATH, text.partition("## Unresolved conflict")[0])
    assert reconcile(two.here).unresolved == []


def test_a_status_typed_on_one_machine_meets_a_note_from_the_other(two):
    edit(two.here.root, PATH, "status: todo", "status: cancelled")
    note_task(two.there, ID, "Measured it")

    assert two.by_copies().unresolved == []

    assert task(two.here, ID).get("status") == "cancelled"


def test_a_copy_waits_for_the_log_that_explains_it(two):
    with at(1):
        set_task(two.here, ID, {"priority": "high"})
    with at(2):
        set_task(two.there, ID, {"owner": "ann"})
    two.deliver(PATH)

    [waiting] = reconcile(two.here).unresolved
    two.deliver(layout.TASK_LOG)
    reconcile(two.here)

    assert "waits for the log rows" in waiting.message
    assert (task(two.here, ID).get("priority"), task(two.here, ID).get("owner")) == ("high", "ann")


def test_an_edit_beats_a_deletion(two):
    put(two.here.root, PATH, None)
    note_task(two.there, ID, "Do not drop this")

    two.by_git()

    assert "Do not drop this" in task(two.here, ID).body


@pytest.mark.parametrize("way", ["by_copies", "by_git"])
def test_an_edit_follows_a_move_to_the_archive(two, way):
    with at(1):
        finish_task(two.here, ID)
    with at(400 * 24 * 60):
        set_task(two.here, "DIL-1101", {"priority": "low"})
        [move] = archive_tasks(two.here).archived
    note_task(two.there, ID, "Paint it too")

    getattr(two, way)()

    assert two.here.read(PATH) is None
    assert "Paint it too" in two.here.read(move.path)
    assert "status: done" in two.here.read(move.path)


def test_links_that_make_a_cycle_only_together_lose_the_earlier(two, meet):
    with at(1):
        set_task(two.here, ID, {}, blocked_by=["DIL-1101"])
    with at(2):
        set_task(two.there, "DIL-1101", {}, blocked_by=[ID])

    [finding] = meet(two).unresolved

    assert finding.path == PATH
    assert task(two.here, ID).fields["blocked_by"] == []
    assert task(two.here, "DIL-1101").fields["blocked_by"] == [ID]


def test_the_earlier_claim_wins_and_the_loser_is_told(two):
    with at(1):
        won = claim(two.here, ID)
    with at(2):
        claim(two.there, ID, length="9h")

    two.by_copies()

    merged = task(two.here, ID)
    assert (merged.get("owner"), merged.get("claimed_by")) == ("codex", "laptop/codex")
    assert (merged.get("claimed_until"), merged.get("claimed_for")) == (won.claimed_until, "")
    assert told(two.here) == []
    assert told(two.there) == [
        "You lost your claim on DIL-1100 (Fix the gate) in a merge: laptop/codex holds it. Stop."
    ]


def test_a_claim_that_had_expired_loses_to_the_later(two):
    with at(1):
        claim(two.here, ID, length="30m")
    with at(60):
        claim(two.there, ID)

    two.by_copies()

    assert task(two.here, ID).get("claimed_by") == "desk/gemini"


def test_the_claim_on_the_remote_wins_although_it_is_later(two):
    with at(1):
        claim(two.here, ID)
    with at(2):
        claim(two.there, ID)

    two.by_git()

    assert task(two.here, ID).get("owner") == "gemini"
    assert len(told(two.here)) == 1


def test_a_later_claim_does_not_reopen_what_the_earlier_has_finished(two):
    with at(1):
        claim(two.here, ID)
        finish_task(two.here, ID)
    with at(2):
        claim(two.there, ID)

    two.by_copies()

    assert (task(two.here, ID).get("status"), task(two.here, ID).get("claimed_by")) == ("done", "")
    assert "it is done" in told(two.there)[0]


def test_a_claim_that_was_released_does_not_come_back(vault, pair):
    with at(0):
        add_task(vault, NewTask("Fix the gate"))
        claim(vault, ID)
    two = pair()
    with at(1):
        release(vault, ID)
        claim(vault, ID)
        release(vault, ID)
        note_task(two.there, ID, "Looks fine to me")

    two.by_copies()

    assert (task(vault, ID).get("status"), task(vault, ID).get("claimed_by")) == ("assigned", "")
    assert told(vault) == []


def test_one_ticket_entered_on_two_machines_is_one_task(pair, meet):
    two = pair()
    for minute, vault in enumerate([two.here, two.there]):
        with at(minute):
            add_task(vault, NewTask("Fix login", domain="work", task_id="ACME-12"))
            note_task(vault, "ACME-12", f"Seen on {vault.machine}")

    meet(two)

    text = two.here.read("_shared/domains/work/tasks/active/ACME-12.md")
    assert "Seen on laptop" in text
    assert "Seen on desk" in text
    assert "created_on: laptop" in text
