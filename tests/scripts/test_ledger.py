"""Validating, searching, archiving, rebuilding and the briefing."""

import json
import re
from datetime import date, timedelta

import pytest

from dil import clock
from dil.vault import layout
from tests.helpers import ACTIVE, edit, snapshot, write

ARCHIVE = "_shared/domains/personal/tasks/archived/2020"


def backdate(root, task, day):
    edit(root, f"{ACTIVE}/{task}.md", f"updated: {clock.utc_today()}", f"updated: {day}")


@pytest.fixture
def old(script, add, root):
    """DIL-1100 ended in 2020, and DIL-1101 is open."""
    backdate(root, add("--status", "done", title='Old "router"'), "2020-01-01")
    add()
    script("rebuild_task_index")


def test_a_new_vault_passes_with_a_warning(script):
    assert script("validate_tasks").out == (
        "WARNING: No canonical task files found in any registered domain directory\n"
        "Validation passed: 0 task(s), 1 warning(s)\n"
    )


def test_findings_go_to_stdout_as_text_or_as_json(script, add, root):
    add()
    edit(root, f"{ACTIVE}/DIL-1100.md", "task_schema: v1", "task_schema: v2")
    (root / layout.PROJECT_REGISTRY).unlink()
    error = f"{root}/{ACTIVE}/DIL-1100.md task_schema must be v1, got 'v2'"
    warning = f"Project registry not found: {root}/{layout.PROJECT_REGISTRY}"

    text, data = (
        script("validate_tasks", root, code=1),
        script("task_tool", "--json", "validate", code=1),
    )

    verdict = "Validation failed: 1 error(s), 1 warning(s)"
    assert (text.out, text.err) == (f"WARNING: {warning}\nERROR: {error}\n{verdict}\n", "")
    counts = {"ok": False, "tasks": 1, "errors": 1, "warnings": 1, "skipped_files": []}
    messages = {"error_messages": [error], "warning_messages": [warning]}
    assert data.out == json.dumps(counts | messages, indent=2) + "\n"


def test_json_lists_the_files_that_were_skipped(script, root):
    (file := root / ACTIVE / "DIL-7.md").write_text("No header.\n")

    assert json.loads(script("validate_tasks", "--json", code=1).out)["skipped_files"] == [
        str(file)
    ]


def test_every_bad_log_row_is_reported_and_strays_are_warnings(script, add, root):
    add()
    (root / ACTIVE / "DIL-1100.md").rename(root / ACTIVE / "gate.md")
    script("rebuild_task_index")
    with (root / layout.TASK_LOG).open("a") as log:
        log.write("| t | a | m | DIL-1100 | update | status: todo->done | r |\n")
        log.write("| t | a | m | DIL-1100 | update | status: done->todo | r |\n")
    with (root / layout.TASK_INDEX).open("a") as index:
        index.write("| OPS-1 | work | todo | low | a |  |  | gone.md | 2026-01-01 |\n")

    lines = script("validate_tasks", code=1).out.splitlines()

    assert [line for line in lines if line.startswith("ERROR")] == [
        "ERROR: Invalid status transition in log for 'DIL-1100': todo->done",
        "ERROR: Invalid status transition in log for 'DIL-1100': done->todo",
    ]
    assert lines[-1] == "Validation failed: 2 error(s), 2 warning(s)"


def test_the_last_root_given_wins(script, root):
    script("validate_tasks", "--base", "/nowhere", root)

    assert "dil init" in script("validate_tasks", root, "--base", "/nowhere", code=4).err


def test_search_filters_the_index_and_puts_the_newest_first(script, add, old):
    add("--status", "blocked", "--project", "garden", "--due", "soon")

    def ids(*args):
        return re.findall(r"(?m)^\S+", script("task_tool", "search", *args).out)

    assert ids() == ["DIL-1101", "DIL-1102", "DIL-1100"]
    assert ids("--status", "done,blocked") == ["DIL-1102", "DIL-1100"]
    assert ids("--latest", "1") == ["DIL-1101"]
    assert ids("--domain", "work") == []
    assert ids("--latest", "2", "--count") == ["2"]
    assert script("task_tool", "search", "--project", "garden").out == (
        "DIL-1102 | personal | blocked | normal | alice | soon | garden"
        f" | {ACTIVE}/DIL-1102.md | {clock.utc_today()}\n"
    )


def test_search_as_json(script, refused, old):
    assert script("task_tool", "--json", "search", "--count").out == '{"ok": true, "count": 2}\n'
    out = script("task_tool", "search", "--json", "--status", "done").out
    row = {"task_id": "DIL-1100", "domain": "personal", "status": "done", "priority": "normal"}
    row |= {"owner": "alice", "due": "", "project": "house", "path": f"{ACTIVE}/DIL-1100.md"}
    data = [row | {"updated": "2020-01-01"}]
    assert out == json.dumps({"ok": True, "count": 1, "data": data}, indent=2) + "\n"
    assert refused("task_tool", "search", "--domain", "x", code=2) == "ERR | 2 | unknown domain: x"


def test_search_finds_a_row_with_a_bar_and_reads_files_if_there_is_no_index(script, add, root):
    add()
    edit(root, layout.TASK_INDEX, "| house |", "| a|b |")
    assert script("task_tool", "search", "--project", "a|b", "--count").out == "1\n"

    (root / layout.TASK_INDEX).unlink()
    assert script("task_tool", "search", "--project", "house", "--count").out == "1\n"


def test_review_prints_16_fields_and_the_body(script, add, refused, root):
    add()
    body = (root / ACTIVE / "DIL-1100.md").read_text().partition("\n---\n")[2]

    header, _, rest = script("task_tool", "review", "DIL-1100").out.partition("---\n")

    lines = header.splitlines()
    assert (len(lines), rest) == (16, body)
    assert lines[:2] + lines[-2:] == [
        "task_id: DIL-1100", "title: Fix the gate", "parent_task_id: ", "subcategory: "
    ]  # fmt: skip
    data = json.loads(script("task_tool", "--json", "review", "DIL-1100").out)["data"]
    assert list(data) == [*(line.partition(":")[0] for line in lines), "body"]
    assert refused("task_tool", "review", "DIL-7", code=2).endswith("for DIL-7, found 0")


def test_archiving_is_previewed_and_then_done(script, old, root):
    before = snapshot(root)
    age = (date.fromisoformat(clock.utc_today()) - date(2020, 1, 1)).days * 86400
    summary = "\n=== Archive summary ===\nArchived: {}\nSkipped (missing date): 0\nErrors: 0\n"

    assert script("archive_tasks", "--dry-run", root).out == (
        f"[DRY RUN] ARCHIVE {root}/{ACTIVE}/DIL-1100.md -> {root}/{ARCHIVE}/DIL-1100.md"
        f" (status=done, updated=2020-01-01, age={age}s)\n"
        f"{summary.format(1)}\n[DRY RUN] No files were moved.\n"
    )
    assert snapshot(root) == before
    assert script("task_tool", "archive").out == (
        f"{summary.format(1)}\nRebuilding task index...\n"
        f"Rebuilt index: {root}/{layout.TASK_INDEX}\nUpdated counter next_id: 1102\n"
    )
    assert script("archive_tasks").out == summary.format(0)
    script("validate_tasks")


def test_archiving_overwrites_nothing_and_counts_what_it_left(script, add, old, root):
    taken = write(root, f"{ARCHIVE}/DIL-1100.md", (root / ACTIVE / "DIL-1100.md").read_text() + "x")
    backdate(root, add("--status", "cancelled"), "some day")

    ran = script("archive_tasks", code=1)

    assert ran.out.endswith("Archived: 0\nSkipped (missing date): 1\nErrors: 1\n")
    assert "DIL-1100.md" in ran.err
    assert taken.read_text().endswith("x")


def test_archived_dates_and_ids_are_kept(script, add, old, root):
    script("archive_tasks")
    edit(root, f"{ARCHIVE}/index.md", f"| {clock.utc_today()} |", "| 2021-02-03 |")
    backdate(root, add("--status", "done"), "2020-02-02")
    script("archive_tasks")
    for path in (layout.TASK_INDEX, layout.TASK_COUNTER, layout.TASK_LOG):
        (root / path).unlink()

    assert "| 2020-01-01 | 2021-02-03 |" in (root / ARCHIVE / "index.md").read_text()
    assert add("--parent-task-id", "DIL-1100") == "DIL-1103"


def test_listing_the_archive(script, refused, old):
    script("archive_tasks")
    row = '| DIL-1100 | personal | 2020 | done | Old "router" | 2020-01-01 |'

    matching = ("--domain", "personal", "--year", "2020", "--status", "done", "--grep", 'ROUTER" h')
    assert script("list_archived", *matching).out == f"{row}\n\n1 archived task(s) found.\n"
    for args in (("--year", "2021"), ("--grep", "o.d"), ("--status", "x"), ("--domain", "work")):
        assert script("list_archived", *args).out == "No archived tasks found matching filters.\n"
    assert json.loads(script("task_tool", "list-archived", "--json").out) == [
        {"task_id": "DIL-1100", "domain": "personal", "year": "2020", "status": "done"}
        | {"title": 'Old "router"', "project": "house", "updated": "2020-01-01"}
    ]
    assert refused("list_archived", "--domain", "x", code=2) == "ERR | 2 | Unknown domain: x"


def test_rebuilding_mends_only_the_counter_that_is_wrong(script, add, root):
    add()
    index = (root / layout.TASK_INDEX).read_text()
    edit(root, layout.TASK_INDEX, "| alice |", "| nobody |")
    write(root, layout.TASK_COUNTER, "## DIL\nnext_id: 7\n\n## LAB\nnext_id: 42\n")

    assert script("rebuild_task_index", "--dry-run").out.startswith("Would rebuild index: ")
    ran = script("rebuild_task_index", root)

    assert ran.out == f"Rebuilt index: {root}/{layout.TASK_INDEX}\nUpdated counter next_id: 1101\n"
    assert (root / layout.TASK_INDEX).read_text() == index
    counter = (root / layout.TASK_COUNTER).read_text()
    assert counter == "## DIL\nnext_id: 1101\n\n## LAB\nnext_id: 42\n"


def test_the_briefing_is_printed_by_a_dry_run_and_saved_by_a_real_one(script, add, root):
    add("--due", date.today() - timedelta(2))
    leads = "Lead times: low=3d med=14d high=30d"

    preview = script("morning_brief", "--dry-run").out

    assert re.sub(r"— [\d-]+ [\d:]+", "— NOW", preview) == (
        "## Morning Briefing — NOW\n\n### URGENT (1 items)\n"
        "- [ ] **DIL-1100** (normal) — Fix the gate [house] — **OVERDUE by 2 day(s)**\n\n"
        f"### Summary\nUrgent: 1 (0 carried) | {leads}\n\n---\n"
    )
    assert not (root / layout.REMINDERS).exists()
    assert script("morning_brief").out == (
        f"Briefing written to {root}/{layout.REMINDERS}\nUrgent: 1 | Carried: 0 | {leads}\n"
    )


def test_the_briefing_carries_a_line_once_and_drops_finished_tasks(script, add, root):
    add("--due", date.today(), "--status", "in_progress")
    table = (
        "| reminder | trigger_date | lead_days | last_completed | notes |\n|---|---|---|---|---|\n"
    )
    write(
        root,
        layout.RECURRING,
        f"{table}| Send the reminder | {date.today():%m-%d} | 3 | | mail |\n",
    )
    script("morning_brief")
    edit(root, layout.REMINDERS, "### Summary", "- [ ] Call the plumber\n\n### Summary")
    script("set_task_status", "DIL-1100", "done")
    script("morning_brief")

    assert re.findall(r"- \[ \] (.*)", script("morning_brief", "--dry-run").out) == [
        "**RECURRING** — Send the reminder — **DUE TODAY** [mail]",
        "Call the plumber *(carried)*",
    ]
