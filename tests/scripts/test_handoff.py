"""task_tool handoff and pickup."""

import json
import os
from pathlib import Path

from tests.helpers import ACTIVE, snapshot

TO_CAROL = ("--to-machine", "server", "--to-assistant", "carol")
RUN_KEYS = {"dry_run": False, "log_path": None, "data_path": None}


def hand_off(script, task, *args):
    out = script("task_tool", "handoff", "--task-id", task, *TO_CAROL, *args).out
    assert out.startswith(f"OK | {task} | handoff | /")
    return Path(out.split(" | ")[3].strip())


def test_a_task_is_handed_off_and_picked_up(script, add, root):
    note = hand_off(script, add(), "--pending-step", "run the tests", "--note", "Nearly done.")

    seen = script("task_tool", "pickup", "--task-id", "DIL-1100", "--claim", "--actor", "carol")

    assert note.parent == root / "server/carol/handoffs"
    assert "## Context\nNearly done.\n" in note.read_text()
    assert seen.out == (
        f"OK | DIL-1100 | pickup | {note}\nfrom: laptop/codex\nto: server/carol\n"
        "pending_steps:\n- run the tests\nreferenced_files:\n- (none)\n"
    )
    text = (root / ACTIVE / "DIL-1100.md").read_text()
    assert f"  Handoff created: {note}\n  - from: laptop/codex\n  - to: server/carol\n" in text
    assert f"  Pickup acknowledged from {note}\n  - claimed_by: carol\n" in text
    assert "\nstatus: in_progress\nowner: carol\n" in text
    script("validate_tasks")


def test_both_answer_in_json(script, add):
    task = add()
    sent = json.loads(script("task_tool", "--json", "handoff", task, *TO_CAROL, "--no-status").out)
    read = json.loads(script("task_tool", "pickup", task, "--json").out)

    common = ["ok", "timestamp_utc", "task_id", "domain", "actor", "model"]
    assert list(sent) == [
        *common,
        "handoff_path",
        "from_scope",
        "to_scope",
        "status_set",
        *RUN_KEYS,
    ]
    assert sent.items() >= {"status_set": None, "to_scope": "server/carol", **RUN_KEYS}.items()
    claim = {"claim_applied": False, "claim_owner": None, "claim_status": None}
    assert list(read) == [*common, "latest_handoff", *claim, *RUN_KEYS]
    assert read.items() >= claim.items()
    assert " ".join(read["latest_handoff"]) == (
        "task_id path from_scope to_scope created_at pending_steps referenced_files title"
    )
    assert read["latest_handoff"]["path"] == sent["handoff_path"]


def test_pickup_matches_the_whole_id_and_goes_by_created_at(script, add, refused):
    for task in ("ACME-7", "ACME-77"):
        add("--domain", "work", "--task-id", task)
    first = hand_off(script, "ACME-77")
    second = hand_off(script, "ACME-77", *(f"--pending-step=step {n}" for n in range(12)))
    os.utime(second, (0, 0))

    out = script("task_tool", "pickup", "ACME-77").out

    assert first.exists() and first != second
    assert out.startswith(f"OK | ACME-77 | pickup | {second}\n")
    assert out.count("- step") == 10
    message = "ERR | 2 | No handoff note found for ACME-7"
    assert refused("task_tool", "pickup", "ACME-7", code=2) == message


def test_a_refused_or_dry_handoff_leaves_no_note(script, add, refused, root):
    task = add()
    before = snapshot(root)

    hand_off(script, task, "--dry-run")

    assert snapshot(root) == before
    message = refused("task_tool", "handoff", task, "--status", "done", code=1)
    assert message == "ERR | 1 | Invalid status transition: todo -> done"
    refused("task_tool", "handoff", task, "--to-machine", "../..", code=2)
