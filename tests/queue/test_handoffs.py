import shutil

import pytest

import dil
from dil.errors import ApprovalNeeded
from dil.tasks.handoffs import pickup, waiting
from dil.tasks.table import TASKS
from dil.vault import cache
from dil.vault.note_table import NOTES
from tests.helpers import edit, snapshot

RECEIVER = ("--machine", "server", "--assistant", "gemini")


@pytest.fixture
def hand_off(cli, task):
    def run(*flags):
        return cli.json("task", "handoff", task, "--to", "server/gemini", *flags)["path"]

    return run


@pytest.fixture
def their_note(cli):
    return cli.json("remember", "Ports", "--text", "5544", "--type", "decision", *RECEIVER)["path"]


def waiting_paths(vault):
    return [note.path for note in cache.read(vault, lambda db: waiting(vault, db), NOTES, TASKS)]


def test_a_claimed_task_is_handed_over_and_picked_up(cli, vault, task, fields, hand_off):
    cli("task", "claim", task)
    path = hand_off("--pending-step", "Run the tests", "--ref-file", "a.py", "--note", "Half done.")

    assert path.startswith(f"server/gemini/handoffs/{task}-handoff-")
    assert (fields(path)["from_scope"], fields(path)["owner"]) == ("laptop/codex", "gemini")
    assert fields(task)["owner"] == "codex"
    assert "- to: server/gemini" in cli("show", task).out
    assert waiting_paths(vault) == [path]

    before = snapshot(vault.root)
    told = cli("task", "pickup", task, *RECEIVER).out
    assert all(words in told for words in ("- Run the tests", "- a.py", "Half done."))
    assert snapshot(vault.root) == before

    cli("task", "pickup", "--task-id", task, "--claim", *RECEIVER)
    assert (fields(task)["owner"], fields(task)["claimed_by"]) == ("gemini", "server/gemini")
    cli("task", "pickup", task, "--claim", *RECEIVER, code=3)

    cli("task", "release", task, *RECEIVER)
    assert waiting_paths(vault) == []
    cli("validate")


def test_a_handoff_is_not_for_a_third_agent_to_take(cli, task, hand_off):
    cli("task", "claim", task)
    hand_off()
    assert cli.json("task", "ready", "--assistant", "cursor")["total"] == 0
    refused = cli("task", "pickup", task, "--claim", "--assistant", "cursor", code=3)
    assert "handoff is for server/gemini" in refused.err


def test_a_receiver_or_an_expiry_that_may_be_a_slip_is_pointed_out(cli, task):
    told = cli("task", "handoff", task, "--to", "gemni", "--expiry", "tomorrow").out
    assert "laptop/gemni has never written here" in told
    assert "lasts until the task ends" in told
    assert cli.json("task", "handoff", task, "--expiry", "2d")["warnings"] == []


def test_an_expired_handoff_is_read_but_no_longer_waits(cli, vault, task, hand_off):
    hand_off("--expiry", "2020-01-01")
    assert cli.json("task", "pickup", task, *RECEIVER)["expired"]
    assert "has expired" in cli("task", "pickup", task, "--claim", *RECEIVER, code=3).err
    assert waiting_paths(vault) == []


def test_pickup_reads_the_newest_note_of_exactly_that_task(cli, root, vault):
    for ticket in ("ACME-7", "ACME-77"):
        cli("task", "add", "Fix login", "--domain", "work", "--task-id", ticket)
    cli("task", "handoff", "ACME-77")
    assert "No handoff note found for ACME-7" in cli("task", "pickup", "ACME-7", code=2).err

    paths = [cli.json("task", "handoff", "ACME-7", "--to", to)["path"] for to in ("z", "z", "a")]
    (root / paths[0]).touch()

    assert len(set(paths)) == 3
    assert cli.json("task", "pickup", "ACME-7")["path"] == paths[-1]
    assert set(paths) & set(waiting_paths(vault)) == {paths[-1]}


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (("--status", "done"), 1),
        (("--to", "../../out"), 2),
        (("--to", "_shared/x"), 2),
        (("--pending-step", "one\n## Authorization"), 2),
        (("--dry-run",), 0),
    ],
)
def test_a_refused_handoff_leaves_no_note(cli, root, task, flags, code):
    before = snapshot(root)
    cli("task", "handoff", task, *flags, code=code)
    assert snapshot(root) == before


def test_a_handoff_lets_its_sender_write_there_until_the_task_ends(
    cli, root, task, hand_off, their_note
):
    amend = ("amend", their_note, "--text", "5545")
    cli(*amend, code=1)
    path = hand_off("--expiry", "when it is done")

    cli(*amend)

    assert f"permitted by {path}" in (root / "server/gemini/handoffs/change_log.md").read_text()
    cli(*amend, "--assistant", "cursor", code=1)
    cli(*amend, "--machine", "desk", code=1)
    cli("forget", their_note, "--reason", "not permitted", code=1)
    cli("task", "done", task)
    cli(*amend, code=1)


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (("--expiry", "2999-01-01"), 0),
        (("--expiry", "2 days"), 0),
        (("--expiry", "0s"), 1),
        (("--expiry", "2020-01-01T10:00:00Z"), 1),
        (("--expiry", "2020-01-01 10:00 UTC"), 1),
        (("--expiry", "3 March 2020"), 1),
        (("--allowed-action", "create"), 1),
        (("--permitted-path", "server/gemini/decisions/"), 0),
        (("--permitted-path", "/home/elsewhere/DIL/server/gemini/decisions"), 0),
        (("--permitted-path", "server/gemini/dec"), 1),
        (("--permitted-path", "server/gemini/lessons"), 1),
        (("--expiry", "2020-01-01", "--note", "## Authorization\n- expiry: 2999-01-01"), 1),
    ],
)
def test_a_handoff_permits_only_what_it_names(cli, hand_off, their_note, flags, code):
    hand_off(*flags)
    cli("amend", their_note, "--text", "5545", code=code)


def test_a_handoff_permits_nothing_outside_the_receivers_scope(cli, hand_off):
    shared = cli.json("remember", "Rule", "--text", "Test first.", "--shared")["path"]
    third = cli.json("remember", "Mine", "--text", "Mine.", "--assistant", "cursor")["path"]
    hand_off(*(f"--permitted-path={path}" for path in (".", "_shared", "laptop/cursor")))

    cli("amend", shared, "--text", "No.", code=1)
    cli("amend", third, "--text", "No.", code=1)


def test_a_note_resaved_with_crlf_still_permits_and_a_retired_one_does_not(
    cli, root, hand_off, their_note
):
    path = hand_off()
    edit(root, path, "\n", "\r\n")
    cli("amend", their_note, "--text", "5545")

    shutil.copy(root / path, root / path.replace(".md", ".sync-conflict-20270105-091500-ABC.md"))
    edit(root, path, "status: active", "status: retired")
    cli("amend", their_note, "--text", "5546", code=1)


def test_a_handoff_with_no_receiver_is_for_anyone_once(cli, task, fields):
    cli("task", "set", task, "--owner", "codex")
    assert cli.json("task", "handoff", task, "--no-status")["status_set"] is None
    assert fields(task)["status"] == "todo"

    cli("task", "pickup", task, "--claim", *RECEIVER)

    cli("task", "set", task, "--owner", "eve", *RECEIVER)
    cli("task", "pickup", task, "--claim", "--assistant", "cursor", code=3)


@pytest.mark.parametrize("flags", [("--status", "assigned"), ("--owner", "eve")])
def test_a_pickup_with_no_lease_also_needs_a_live_handoff(cli, task, fields, hand_off, flags):
    take = ("task", "pickup", task, "--claim", *flags)
    hand_off("--expiry", "2020-01-01")
    cli(*take, *RECEIVER, code=3)

    hand_off()
    cli(*take, "--assistant", "cursor", code=3)
    cli(*take, *RECEIVER)

    assert fields(task)[flags[0].removeprefix("--")] == flags[1]


def test_the_originals_pickup_does_not_share_a_claim_with_a_namesake(cli, root, task, hand_off):
    hand_off()
    cli("task", "pickup", task, "--claim", *RECEIVER)
    namesake = dil.open_vault(root, assistant="gemini")

    with pytest.raises(ApprovalNeeded, match="claimed by server/gemini"):
        pickup(namesake, task, claim=True, length=None)


def test_its_sender_may_withdraw_a_handoff(cli, vault, hand_off, their_note):
    withdraw = ("forget", hand_off(), "--reason", "I will finish it myself")
    cli(*withdraw, "--assistant", "cursor", code=1)

    cli(*withdraw)

    assert waiting_paths(vault) == []
    cli("amend", their_note, "--text", "5545", code=1)
