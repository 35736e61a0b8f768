"""create_task, with the original's wording."""

import errno
import json
import shutil

import pytest
from filelock import FileLock

from dil import clock
from dil.vault import layout
from tests.helpers import ACTIVE, edit, snapshot, write

PERSONAL = ("--domain", "personal", "--title", "T", "--project", "p")
WORK = ("--domain", "work", "--title", "T")


def test_a_task_gets_its_file_its_row_and_three_log_rows(script, root):
    ran = script("create_task", *PERSONAL, "--owner", "alice", "--model", "m1")

    assert ran.out == f"OK | DIL-1100 | personal | created | {root}/{ACTIVE}/DIL-1100.md\n"
    assert ran.err == ""
    row = f"| DIL-1100 | personal | todo | normal | alice |  | p | {ACTIVE}/DIL-1100.md |"
    assert (root / layout.TASK_INDEX).read_text().endswith(f"{row} {clock.utc_today()} |\n")
    logged = [
        row.split(" | ", 1)[1] for row in (root / layout.TASK_LOG).read_text().splitlines()[-3:]
    ]
    assert logged == [
        "codex | m1 | DIL-1100 | create | created canonical personal task | task_tool create |",
        "codex | m1 | N/A | update | task_index appended DIL-1100 | task_tool create |",
        "codex | m1 | DIL-1100 | update | counter DIL next_id: 1100->1101 | task_tool create |",
    ]


def test_an_external_task_needs_no_project(script, root):
    script("task_tool", "--base", root, "create", *WORK, "--task-id", "ACME-12")

    text = (root / "_shared/domains/work/tasks/active/ACME-12.md").read_text()
    assert "\nproject: \n" in text
    assert "\nwork_type: feature\n" in text


def test_a_dry_run_shows_32_lines_of_the_original_format(script, root):
    before = snapshot(root)

    lines = script("create_task", *PERSONAL, "--owner", "codex", "--dry-run").out.splitlines()

    assert lines[:4] == [
        "DRY RUN",
        f"Would create: {root}/{ACTIVE}/DIL-1100.md",
        "---",
        'title: "T"',
    ]
    assert lines[30:34] == ["    responsibility_order: 1", "subcategory: ", "---", ""]
    assert lines[34].startswith("Would append to index: | DIL-1100 | personal | todo | normal |")
    assert lines[35:] == ["Would update counter DIL next_id: 1100 -> 1101"]
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        (("--domain", "personal"), 2, "Missing required args: --domain, --title"),
        (PERSONAL[:4], 2, "Missing required arg: --project (required for auto-ID domains)"),
        ((*PERSONAL, "--colour", "red"), 2, "Unknown arg: --colour"),
        ((*PERSONAL, "--summary=--"), 2, "-- alone cannot be a value"),
        ((*PERSONAL, "stray"), 2, "Unknown arg: stray"),
        *(
            ((*PERSONAL, flag, "odd"), 2, f"Invalid {flag}: odd")
            for flag in ("--status", "--priority", "--work-type", "--task-type", "--effort-type")
        ),
        (WORK, 2, "--task-id is required for external-ID domain 'work'"),
        ((*WORK, "--task-id", "../x"), 2, "Invalid task id format for external domain: ../x"),
        (
            (*PERSONAL, "--task-id", "DIL-5"),
            2,
            "Do not pass --task-id for auto-ID domain 'personal'; it is allocated automatically",
        ),
        ((*PERSONAL, "--parent-task-id", "x"), 2, "Invalid --parent-task-id format: x"),
        (
            (*PERSONAL, "--parent-task-id", "DIL-9"),
            2,
            "--parent-task-id not found in canonical tasks: DIL-9",
        ),
        (
            (*WORK, "--task-id", "A-1", "--parent-task-id", "A-1"),
            2,
            "--parent-task-id cannot equal task_id (A-1)",
        ),
        (("--domain", "moon", *PERSONAL[2:]), 4, "Unknown domain: moon"),
        (("json", "nowhere.json"), 4, "Manifest file not found: nowhere.json"),
        (("json",), 4, "json mode requires a manifest file path"),
    ],
)
def test_bad_input_is_refused_in_the_original_words(refused, args, code, message):
    assert refused("create_task", *args, code=code) == f"ERR | {code} | {message}"


def test_a_duplicate_is_found_by_its_file_first_and_then_by_its_row(script, refused, root):
    args = ("create_task", *WORK, "--task-id", "ACME-12")
    path = script(*args).out.split(" | ")[-1].strip()

    assert refused(*args, code=3) == f"ERR | 3 | Task file already exists: {path}"
    (root / path).unlink()
    assert refused(*args, code=3) == "ERR | 3 | Task ID already present in index: ACME-12"


def test_a_missing_registry_and_a_broken_counter_exit_4(refused, root):
    edit(root, layout.TASK_COUNTER, "next_id: 1100", "next_id: soon")
    message = f"ERR | 4 | Invalid next_id for prefix DIL in {root}/{layout.TASK_COUNTER}"
    assert refused("create_task", *PERSONAL, code=4) == message

    (root / layout.DOMAIN_REGISTRY).unlink()
    message = f"ERR | 4 | Missing domain registry: {root}/{layout.DOMAIN_REGISTRY}"
    assert refused("create_task", *PERSONAL, code=4) == message


def test_a_held_lock_exits_4(add, refused, root, monkeypatch):
    add()
    monkeypatch.setattr("dil.vault.handle.WAIT_SECONDS", 0.05)

    with FileLock(root / ".dil/lock"):
        creating = refused("create_task", *PERSONAL, code=4)
        changing = refused("set_task_status", "DIL-1100", "blocked", code=4)

    assert creating == "ERR | 4 | Could not acquire create_task lock after 5 attempts"
    assert changing == f"ERR | 4 | Could not acquire lock: {root}/.dil/lock"


def test_a_disk_without_locks_refuses_writes_at_once_and_can_be_checked(cli, root, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    cli("task", "add", "A")
    (root / layout.TASK_INDEX).write_text("")
    monkeypatch.setattr("fcntl.flock", refuse)

    assert "No locks available" in cli.json("task", "add", "B", code=4)["error"]["message"]
    assert cli.json("validate", code=1)["tasks"] == 1


def test_options_override_a_manifest_and_its_empty_keys_are_ignored(script, root, home):
    values = {"domain": "personal", "title": "From JSON", "project": "p", "priority": "low"}
    others = {"owner": None, "due": "", "colour": "red", "actor": "bob", "model": "m2"}
    manifest = write(home, "task.json", "\ufeff" + json.dumps(values | others))

    script("create_task", "json", manifest)
    script("task_tool", "create", "--json-manifest", manifest, "--priority", "high")

    first, second = ((root / ACTIVE / f"DIL-{n}.md").read_text() for n in (1100, 1101))
    assert {'title: "From JSON"', "priority: low", "created_by: bob", "model: m2"} <= set(
        first.split("\n")
    )
    assert "\npriority: high\n" in second


@pytest.mark.parametrize("content", ["[1]", "{", '{"title": ["a", "b"]}'])
def test_a_manifest_that_is_no_object_of_values_is_named(refused, home, content):
    manifest = write(home, "task.json", content)

    assert str(manifest) in refused("create_task", "json", manifest, code=2)


def test_a_value_may_start_with_a_dash(add, root):
    add("--summary", "--force is needed", title="-v")

    assert (
        "# -v\n\n## Summary\n- --force is needed\n" in (root / ACTIVE / "DIL-1100.md").read_text()
    )


def test_the_actor_comes_from_the_option_then_actor_then_the_assistant(add, root, monkeypatch):
    add()
    monkeypatch.setenv("ACTOR", "cron")
    add()
    add("--actor", "bob")
    monkeypatch.delenv("ACTOR")
    monkeypatch.delenv("ASSISTANT_ID")
    add()

    for number, actor in enumerate(("codex", "cron", "bob", "unknown"), 1100):
        assert f"\ncreated_by: {actor}\n" in (root / ACTIVE / f"DIL-{number}.md").read_text()


@pytest.mark.parametrize(
    "counter",
    [
        "## DIL\nnext_id: 9002\n",
        "### DIL (personal)\n- next_id: 9002\n",
        "- prefix: DIL\n- next_id: 9002\n",
    ],
)
def test_every_shape_of_counter_allocates_and_validates(script, add, root, counter):
    write(root, layout.TASK_COUNTER, counter)

    assert add() == "DIL-9002"
    assert (root / layout.TASK_COUNTER).read_text() == counter.replace("9002", "9003")
    script("validate_tasks")


def test_base_decides_where_every_file_goes(script, root, tmp_path, monkeypatch):
    other = shutil.copytree(root, tmp_path / "other")
    monkeypatch.setenv("BASE_DIL", str(root))
    before = snapshot(root)

    script("create_task", *PERSONAL, "--base", other)

    assert snapshot(root) == before
    assert script("validate_tasks", other).out == "Validation passed: 1 task(s), 0 warning(s)\n"


def test_a_missing_index_counter_log_and_folder_are_made(script, add, root):
    for path in (layout.TASK_INDEX, layout.TASK_COUNTER, layout.TASK_LOG):
        (root / path).unlink()
    shutil.rmtree(root / "_shared/domains")

    assert add() == "DIL-1100"
    script("validate_tasks")


def test_text_cannot_break_out_of_its_line_or_cell(script, add, refused, root):
    assert "line break" in refused("create_task", *PERSONAL, "--title", "a\nowner: x", code=2)
    assert "holds a |" in refused("create_task", *PERSONAL, "--owner", "a|b", code=2)
    task = add(title='Say "hi" \\ now')

    script("assign_task", task, "corp\\1bob")

    data = json.loads(script("task_tool", "review", task, "--json").out)["data"]
    assert (data["title"], data["owner"]) == ('Say "hi" \\ now', "corp\\1bob")
    assert data["body"].startswith('\n# Say "hi" \\ now\n')
    script("validate_tasks")
