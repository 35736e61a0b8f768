import json
import shutil

import pytest

from dil.tasks import lifecycle
from tests.helpers import ACTIVE, edit, snapshot, write

INDEX = "_shared/_meta/task_index.md"
COUNTER = "_shared/_meta/task_id_counter.md"
LOG = "_shared/tasks/_meta/change_log.md"
FIRST = f"{ACTIVE}/DIL-1100.md"


def add(cli, title="A task", *more):
    return cli.json("task", "add", title, *more)["id"]


def listed(cli, *more):
    return [task["id"] for task in cli.json("task", "list", *more)["tasks"]]


def test_a_task_goes_from_added_to_done_by_a_legal_and_logged_path(cli, root):
    assert add(cli) == "DIL-1100"
    assert "in_progress" in cli("task", "set", "DIL-1100", "--status", "done", code=1).err
    cli("task", "note", "DIL-1100", "first\n## not a section")
    cli("task", "done", "A task")

    log = (root / LOG).read_text()
    assert log.index("status: todo->in_progress") < log.index("status: in_progress->done")
    assert (root / FIRST).read_text().endswith("Execution detail:\n  first\n  ## not a section\n")
    assert (listed(cli), listed(cli, "--all")) == ([], ["DIL-1100"])
    assert cli.json("validate")["findings"] == []


def test_every_status_can_reach_every_other_by_legal_steps():
    for old in lifecycle.NEXT:
        for new in lifecycle.NEXT.keys() - {old}:
            path = [old, *lifecycle.path_between(old, new)]
            assert path[-1] == new and all(map(lifecycle.is_legal, path, path[1:]))


def test_an_external_id_is_required_checked_and_used_once(cli, root):
    work = ("task", "add", "Ticket", "--domain", "work")
    cli(*work, code=2)
    cli(*work, "--task-id", "../x", code=2)
    cli(*work, "--task-id", "DIL-2000", code=2)
    path = cli.json(*work, "--task-id", "ACME-12")["path"]
    cli(*work, "--task-id", "ACME-12", code=3)
    (root / path).unlink()
    cli(*work, "--task-id", "ACME-12", code=3)


@pytest.mark.parametrize("loss", ["deleted", "unreadable", "archived"])
def test_an_id_is_never_given_out_twice(cli, root, loss):
    before = snapshot(root)
    add(cli)
    text = (root / FIRST).read_bytes()
    (root / FIRST).unlink()
    for path in [INDEX, COUNTER] + ([] if loss == "deleted" else [LOG]):
        write(root, path, before[path])
    if loss == "unreadable":
        write(root, FIRST, b"\xff\xfe")
    if loss == "archived":
        write(root, FIRST.replace("active", "archived/2026"), text)

    assert add(cli) == "DIL-1101"


@pytest.mark.parametrize(
    "shape",
    [
        "## DIL\nnext_id: {}\n\n## LAB\nnext_id: 7\n",
        "### DIL (personal)\r\n- next_id: {}\r\n",
        "- prefix: DIL\n- next_id: {}\n",
    ],
)
def test_each_shape_of_the_counter_is_read_and_kept(cli, root, shape):
    write(root, COUNTER, shape.format(9002))
    assert add(cli) == "DIL-9002"
    assert (root / COUNTER).read_bytes().decode() == shape.format(9003)
    cli("validate")


def test_parents_must_exist_and_cannot_form_a_cycle(cli):
    parent = add(cli)
    child = add(cli, "Child", "--parent", parent)
    cli("task", "add", "Orphan", "--parent", "DIL-9", code=2)
    assert "cycle" in cli("task", "set", parent, "--parent", child, code=1).err
    assert listed(cli, "--parent", parent) == [child]


def test_a_new_owner_becomes_the_accountable_agent_and_is_listed_once(cli, root):
    add(cli, "A task", "--owner", "opencode")
    edit(root, FIRST, "owner: opencode", "owner: gemini")
    edit(root, INDEX, "opencode", "gemini")
    assert [f["code"] for f in cli.json("validate", code=1)["findings"]] == ["owner-mismatch"]

    cli("task", "set", "DIL-1100", "--owner", "codex")

    assert (root / FIRST).read_text().count("- id:") == 1
    cli("validate")


def test_a_title_cannot_forge_a_change_of_status(cli):
    add(cli)
    cli("task", "set", "DIL-1100", "--title", "x | y; status: todo->done")
    cli("validate")


def test_a_list_is_short_most_pressing_first_and_says_what_it_left_out(cli):
    plain, soon = add(cli), add(cli, "Soon", "--due", "5 Jan 2031")
    high = add(cli, "High", "--priority", "High")

    assert listed(cli) == [high, soon, plain]
    assert "2 more not shown; --limit 0" in cli("task", "list", "--limit", "1").out
    assert "Did you mean todo?" in cli("task", "list", "--status", "tood", code=2).err
    assert "2031-01-02 or 2031-02-01" in cli("task", "set", soon, "--due", "01/02/2031", code=2).err


def test_one_bad_file_hides_no_other_and_is_named(cli, root):
    add(cli)
    write(root, f"{ACTIVE}/DIL-7.md", b"caf\xe9")
    write(root, f"{ACTIVE}/DIL-8.md", "no header")
    ran = cli("task", "list")
    assert "DIL-1100" in ran.out
    assert "DIL-7.md:1 is not UTF-8" in ran.err and "DIL-8.md" in ran.err


def test_the_older_flat_layout_is_used_as_it_is(cli, root):
    shutil.rmtree(root / "_shared/domains")
    (root / "_shared/tasks/personal").mkdir()
    assert cli.json("task", "add", "Flat")["path"] == "_shared/tasks/personal/DIL-1100.md"
    cli("task", "done", "DIL-1100")
    cli("validate")


def test_a_domain_may_keep_its_tasks_outside_the_vault(cli, root, tmp_path):
    registry = root / "_shared/_meta/domain_registry.json"
    entries = json.loads(registry.read_text())
    entries["domains"]["work"]["task_dir"] = str(tmp_path / "office")
    registry.write_text(json.dumps(entries))

    add(cli, "Elsewhere", "--domain", "work", "--id", "ACME-1")
    cli("task", "done", "ACME-1")

    assert "status: done" in (tmp_path / "office/active/ACME-1.md").read_text()
    assert cli.json("recall", "elsewhere")["results"][0]["id"] == "ACME-1"
    cli("validate")


def test_archiving_trails_the_newest_task_and_keeps_content_rows_and_dates(cli, root):
    old, recent, _ = add(cli), add(cli), add(cli)
    for task in (old, recent):
        cli("task", "done", task)
    today = cli.json("show", old)["fields"]["updated"]
    edit(root, FIRST, f"updated: {today}", "updated: 2020-03-04")
    text = (root / FIRST).read_bytes()

    [move] = cli.json("task", "archive")["archived"]

    assert move["path"] == FIRST.replace("active", "archived/2020")
    assert (root / move["path"]).read_bytes() == text
    edit(root, move["path"].replace(old, "index"), f"| {today} |", "| 2021-01-01 |")
    before = snapshot(root)
    cli("task", "archive")
    assert snapshot(root) == before
    assert "archived" in cli("task", "note", old, "late", code=2).err
    cli("validate")
