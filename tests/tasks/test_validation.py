import pytest

import dil
from tests.helpers import ACTIVE, edit, snapshot, write

TASK = f"{ACTIVE}/DIL-1100.md"
INDEX = "_shared/_meta/task_index.md"
COUNTER = "_shared/_meta/task_id_counter.md"
LOG = "_shared/tasks/_meta/change_log.md"
NO_ROW = f"{INDEX} missing exact row for DIL-1100"


def messages(vault):
    return [finding.message for finding in dil.validate(vault).findings]


@pytest.fixture
def ledger(vault):
    dil.add_task(vault, dil.NewTask("A task", owner="codex"))
    return vault


def test_a_new_vault_passes_with_one_warning(cli):
    assert cli("validate").out.endswith("Validation passed: 0 task(s), 1 warning(s)\n")


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (
            TASK,
            "---\ntitle",
            "title",
            [
                f"{TASK} has malformed or missing frontmatter (no valid --- boundaries);"
                " skipping file"
            ],
        ),
        (
            TASK,
            "source: internal\n",
            "",
            [f"{TASK} missing required key: source", f"{TASK} has empty required value: source"],
        ),
        (TASK, "due: \n", "", [f"{TASK} missing required key: due"]),
        (
            TASK,
            "task_id: DIL-1100",
            "task_id:",
            [
                f"{TASK} has empty required value: task_id",
                f"{TASK} has empty task_id; cannot complete validation",
            ],
        ),
        (
            TASK,
            "domain: personal",
            "domain: work",
            [f"{TASK} domain 'work' does not match directory domain 'personal'", NO_ROW],
        ),
        (TASK, "status: todo", "status: soon", [f"{TASK} has invalid status 'soon'", NO_ROW]),
        (TASK, "work_type: chore", "work_type: x", [f"{TASK} has invalid work_type 'x'"]),
        (TASK, "task_schema: v1", "task_schema: v2", [f"{TASK} task_schema must be v1, got 'v2'"]),
        (
            TASK,
            "agents:\n",
            "agents:\nothers:\n",
            [f"{TASK} must include at least one agent in agents list"],
        ),
        (
            TASK,
            "role: accountable",
            "role: reviewer",
            [f"{TASK} first agent role must be accountable (got 'reviewer')"],
        ),
        (
            TASK,
            "order: 1",
            "order: 2",
            [f"{TASK} first agent responsibility_order must be 1 (got '2')"],
        ),
        (
            TASK,
            'id: "codex"',
            "id: gemini",
            [f"{TASK} owner must match accountable agent id (owner='codex', accountable='gemini')"],
        ),
        (
            TASK,
            'task_id: ""',
            "task_id: DIL-1100",
            [
                f"{TASK} parent_task_id cannot self-reference (DIL-1100)",
                "Cycle detected in parent_task_id chain starting at DIL-1100",
            ],
        ),
        (
            TASK,
            'task_id: ""',
            "task_id: x1",
            [
                f"{TASK} invalid parent_task_id format 'x1'",
                "Task DIL-1100 references missing parent_task_id x1",
            ],
        ),
        (TASK, "due: \n", "due: \ndue: soon\n", [f"{TASK} gives 'due' two values"]),
        (
            INDEX,
            "| DIL-1100 |",
            "| DIL-7 |",
            [
                NO_ROW,
                f"{INDEX} should contain exactly one row for DIL-1100 (found 0)",
                f"{INDEX} has a row for DIL-7, which has no file",
            ],
        ),
        (COUNTER, "1101", "1200", [f"Counter mismatch in {COUNTER}: next_id=1200 expected=1101"]),
        (COUNTER, "1101", "1100", [f"Counter mismatch in {COUNTER}: next_id=1100 expected=1101"]),
        (COUNTER, "1101", "many", [f"Invalid or missing next_id in {COUNTER}"]),
        (LOG, "| model ", "", [f"Change log header must include model column: {LOG}"]),
        (
            LOG,
            "created canonical personal task",
            "status: todo->done",
            ["Invalid status transition in log for 'DIL-1100': todo->done"],
        ),
        (
            LOG,
            "created canonical personal task",
            "status: todo->blocked",
            ["Status mismatch for DIL-1100: file=todo log_last=blocked"],
        ),
    ],
)
def test_each_fault_is_reported_in_the_originals_words(ledger, root, path, old, new, expected):
    edit(root, path, old, new)
    before = snapshot(root)

    result = dil.validate(ledger)

    assert [finding.message for finding in result.findings] == expected
    assert not result.ok and all(finding.remedy for finding in result.findings)
    assert snapshot(root) == before


def test_a_copied_task_is_a_duplicate_and_an_id_must_fit_its_domain(ledger, root):
    text, copy = (root / TASK).read_text(), f"{ACTIVE}/copy.md"
    write(root, copy, text)
    assert f"Duplicate task_id 'DIL-1100' in {copy} and {TASK}" in messages(ledger)
    assert f"{copy} is not named after its task_id 'DIL-1100'" in messages(ledger)

    write(root, copy, text.replace("DIL-1100", "LAB-1"))
    assert f"{copy} personal task_id must match ^DIL-[0-9]+$: got 'LAB-1'" in messages(ledger)


def test_missing_ledger_files_are_named(ledger, root):
    registry = "_shared/_meta/project_registry.md"
    for path in (COUNTER, LOG, registry, "_shared/_meta/domain_registry.json"):
        (root / path).unlink()
    assert messages(ledger) == [
        f"Project registry not found: {registry}",
        f"Missing counter file: {COUNTER}",
        f"Missing change log: {LOG}",
    ]


def test_an_unregistered_project_is_a_warning_once_the_registry_has_rows(ledger, root):
    dil.set_task(ledger, "DIL-1100", {"project": "garden"})
    assert messages(ledger) == []
    edit(root, "_shared/_meta/project_registry.md", "--- |\n", "--- |\n| house |\n")
    assert messages(ledger) == [f"{TASK} project 'garden' not in project registry"]
    assert dil.validate(ledger).ok


def test_deleting_the_newest_task_leaves_a_sound_counter(ledger, root):
    (root / dil.add_task(ledger, dil.NewTask("Second")).path).unlink()
    assert dil.validate(ledger).ok


def test_what_editors_and_formatters_do_is_no_fault(ledger, root):
    dil.set_task(ledger, "DIL-1100", {"status": "in_progress", "due": "2031-01-25"})
    edit(root, TASK, "status: in_progress", "status: In Progress")
    edit(root, TASK, "due: 2031-01-25", "due: 25/01/2031")
    for path in (INDEX, LOG):
        edit(root, path, " | ", "   |  ")
    for path in (TASK, INDEX, LOG, COUNTER):
        write(root, path, "\ufeff" + (root / path).read_text().replace("\n", "\r\n"))
    assert messages(ledger) == []


def test_a_growing_log_is_judged_as_a_whole_each_time(ledger, root):
    dil.finish_task(ledger, "DIL-1100", reason="a long story " * 3000)
    assert messages(ledger) == []
    edit(root, LOG, "in_progress->done", "in_progress->todo")
    assert len(messages(ledger)) == 2
    edit(root, LOG, "in_progress->todo", "in_progress->done")
    dil.set_task(ledger, "DIL-1100", {"status": "retired"})
    assert messages(ledger) == []


def test_of_two_files_with_one_id_only_the_one_that_the_index_misses_is_blamed(ledger, root):
    write(root, f"{ACTIVE}/A copy.md", (root / TASK).read_text().replace("due: ", "due: soon"))

    blamed = [each.path for each in dil.validate(ledger).findings if each.code == "index-row"]

    assert blamed == [f"{ACTIVE}/A copy.md"]


def test_every_row_of_a_long_log_counts_wherever_it_stands(ledger, root):
    start = "| 2020-01-01T00:00:00Z | codex | model |"
    rows = [
        f"{start} DIL-{n} | create | made | {'é' * (n % 90)} |\n" for n in range(5000, 2000, -1)
    ]
    rows[1500] = f"{start} DIL-1100 | update | status: todo->blocked | - |\n"
    rows[2000] = f"{start} DIL-7000 | create | made | - |\n"
    write(root, LOG, (root / LOG).read_text() + "".join(rows))
    assert messages(ledger) == ["Status mismatch for DIL-1100: file=todo log_last=blocked"]

    edit(root, LOG, "DIL-1100 | update | status", "DIL-1099 | update | status")
    assert messages(ledger) == []
    assert dil.add_task(ledger, dil.NewTask("Next")).id == "DIL-7001"


@pytest.mark.parametrize("escape", [r"\t", r"\0"])
def test_an_id_with_a_control_character_is_checked_like_any_other(ledger, root, escape):
    edit(root, TASK, "task_id: DIL-1100", f'task_id: "DIL-9{escape}x"')
    write(root, f"{ACTIVE}/Copy.md", (root / TASK).read_text())

    codes = {finding.code for finding in dil.validate(ledger).findings}

    assert codes >= {"bad-id", "duplicate-id", "index-row", "index-count"}
