import re
import time

import pytest

from dil import clock
from dil.vault.layout import TASK_LOG
from tests.helpers import ACTIVE, edit, snapshot, write

OTHER = ("--assistant", "gemini")
HOUR = 3600


@pytest.fixture
def end_lease_in(root, task):
    def move(seconds):
        path = f"{ACTIVE}/{task}.md"
        line = f"claimed_until: {clock.timestamp(time.time() + seconds)}"
        write(root, path, re.sub("claimed_until: .*", line, (root / path).read_text()))

    return move


def hours_left(header):
    return round((clock.seconds_of(header["claimed_until"]) - time.time()) / HOUR, 1)


def test_a_claim_sets_owner_status_and_lease_and_logs_each(cli, root, task, fields, monkeypatch):
    monkeypatch.setenv("DIL_SESSION", "s1")
    owner = fields(task)["owner"]

    assert cli.json("task", "claim")["id"] == task

    header = fields(task)
    assert (header["status"], header["owner"]) == ("in_progress", "codex")
    assert (header["claimed_by"], hours_left(header)) == ("laptop/codex/s1", 4)
    assert (
        f"status: todo->in_progress; owner: {owner}->codex; claimed_by: ->laptop/codex/s1;"
        f" claimed_until: ->{header['claimed_until']}"
    ) in (root / TASK_LOG).read_text()
    cli("validate")


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [("s1", "s1", 0), ("s1", "s2", 3), ("s1", "", 3), ("", "s1", 3), ("", "", 3)],
)
def test_only_the_same_session_may_claim_again(cli, task, monkeypatch, first, second, code):
    monkeypatch.setenv("DIL_SESSION", first)
    cli("task", "claim", task)
    monkeypatch.setenv("DIL_SESSION", second)

    assert ("claimed by laptop/codex" in cli("task", "claim", task, code=code).err) == bool(code)


def test_a_session_with_odd_characters_stays_one_value(cli, root, task, monkeypatch):
    monkeypatch.setenv("DIL_SESSION", "a|b; status: todo->done\nc")
    cli("task", "claim", task)
    cli("task", "claim", task)
    cli("validate")
    assert "status: todo->done" not in (root / TASK_LOG).read_text()


def test_an_empty_queue_exits_3_and_names_the_holders(cli, task):
    cli("task", "claim")
    error = cli.json("task", "claim", *OTHER, code=3)["error"]
    assert f"{task} is claimed by laptop/codex" in error["message"]


def test_another_session_of_the_holder_finishes_the_task(cli, task, fields, monkeypatch):
    monkeypatch.setenv("DIL_SESSION", "over-mcp")
    cli("task", "claim", task, "--lease", "30m")
    monkeypatch.delenv("DIL_SESSION")

    cli("task", "done", task)

    assert not [key for key in fields(task) if key.startswith("claimed")]


@pytest.mark.parametrize("who", [OTHER, ("--machine", "server")])
@pytest.mark.parametrize(
    "change",
    [("done",), ("release",), ("handoff",), ("set", "--status=blocked"), ("set", "--owner=eve")],
)
def test_changing_anothers_claimed_task_needs_approval(cli, root, task, who, change):
    cli("task", "claim", task)
    before = snapshot(root)

    assert "--approved-by" in cli("task", *change, task, *who, code=1).err
    assert snapshot(root) == before

    cli("task", *change, task, *who, "--approved-by", "the person")
    assert "(approved by the person)" in (root / TASK_LOG).read_text()
    cli("validate")


@pytest.mark.parametrize("write", [("note", "Ordered."), ("set", "--status=blocked")])
def test_only_the_holders_writes_renew_the_lease(cli, task, fields, end_lease_in, write):
    cli("task", "claim", task)
    end_lease_in(HOUR)

    cli("task", "note", task, "Anyone may add a note.", *OTHER)
    assert hours_left(fields(task)) == 1

    cli("task", write[0], task, write[1])
    assert hours_left(fields(task)) == 4


def test_a_renewal_keeps_the_length_of_the_lease(cli, task, fields, end_lease_in):
    cli("task", "claim", task, "--lease", "30m")
    end_lease_in(60)
    cli("task", "note", task, "Still at it.")
    assert hours_left(fields(task)) == 0.5


@pytest.mark.parametrize("length", ["4", "0h", "-1h", "soon", "99999w", ""])
def test_a_bad_lease_is_refused(cli, task, length):
    assert "30m, 4h or 2d" in cli("task", "claim", f"--lease={length}", code=2).err


def test_an_expired_lease_is_taken_over_and_that_is_logged(cli, root, task, end_lease_in):
    cli("task", "claim", task)
    assert cli.json("task", "ready", *OTHER)["total"] == 0
    end_lease_in(-1)

    assert cli.json("task", "claim", *OTHER)["taken_from"] == "laptop/codex"

    assert "took over the expired lease of laptop/codex" in (root / TASK_LOG).read_text()
    assert "claimed by laptop/gemini" in cli("task", "done", task, code=1).err


def test_a_task_that_its_holder_left_blocked_returns_when_the_lease_ends(cli, task, end_lease_in):
    cli("task", "claim", task)
    cli("task", "set", task, "--status", "blocked")
    assert cli.json("task", "ready", *OTHER)["total"] == 0
    end_lease_in(-1)

    assert cli.json("task", "claim", *OTHER)["id"] == task
    cli("validate")


def test_an_expired_lease_does_not_offer_what_was_reassigned(cli, root, task, end_lease_in):
    cli("task", "claim", task)
    end_lease_in(-1)
    edit(root, f"{ACTIVE}/{task}.md", "owner: codex", "owner: eve")
    assert cli.json("task", "ready", *OTHER)["total"] == 0


def test_a_released_task_is_back_in_the_queue(cli, task, fields):
    default_owner = fields(task)["owner"]
    cli("task", "claim", task)

    cli("task", "release", task, "--note", "I cannot reach the router.")

    header = fields(task)
    assert (header["status"], header["owner"]) == ("assigned", default_owner)
    assert "claimed_by" not in header
    assert cli.json("task", "claim", *OTHER)["id"] == task
    cli("validate")


def test_work_that_is_anothers_or_has_ended_cannot_be_claimed_or_released(cli, task):
    cli("task", "set", task, "--owner", "gemini")
    assert "belongs to gemini" in cli("task", "claim", task, code=3).err
    cli("task", "release", task, code=1)

    cli("task", "done", task)
    cli("task", "claim", task, *OTHER, code=1)
    cli("task", "release", task, *OTHER, code=1)


def test_a_broken_task_does_not_stop_the_queue(cli, root, task):
    sound = cli.json("task", "add", "Label the cables")["id"]
    edit(root, f"{ACTIVE}/{task}.md", "task_schema:", "due: 2030-01-01\ntask_schema:")

    ran = cli("task", "claim")

    assert sound in ran.out
    assert f"Passed over {task}" in ran.err
    cli("task", "claim", code=3)


def test_a_dry_run_or_a_nameless_caller_claims_nothing(cli, root, task, monkeypatch):
    before = snapshot(root)
    assert cli.json("task", "claim", "--dry-run")["id"] == task
    monkeypatch.delenv("ASSISTANT_ID")
    cli("task", "claim", code=4)
    assert snapshot(root) == before
