import pytest

from tests.helpers import ACTIVE, edit, snapshot, write


def add(cli, title, *flags):
    return cli.json("task", "add", title, *flags)["id"]


def ready(cli, *flags):
    return [task["title"] for task in cli.json("task", "ready", *flags)["tasks"]]


def test_the_queue_is_ordered_by_priority_then_due_day_then_age(cli):
    add(cli, "older")
    add(cli, "newer")
    add(cli, "due late", "--due", "2031-05-01")
    add(cli, "due soon", "--due", "2030-05-01")
    add(cli, "urgent", "--priority", "critical")

    assert ready(cli) == ["urgent", "due soon", "due late", "older", "newer"]
    assert cli.json("task", "ready", "--limit", 2)["total"] == 5
    assert "3 more not shown" in cli("task", "ready", "--limit", 2).out


def test_only_unstarted_work_of_the_caller_or_of_nobody_is_offered(cli):
    add(cli, "anyone's")
    add(cli, "mine", "--owner", "Codex", "--status", "assigned")
    add(cli, "gemini's", "--owner", "gemini")
    add(cli, "the person is at it", "--status", "in_progress")
    add(cli, "I am at it", "--owner", "codex", "--status", "in_progress")
    add(cli, "stuck", "--status", "blocked")

    assert ready(cli) == ["anyone's", "mine"]
    assert ready(cli, "--assistant", "gemini") == ["anyone's", "gemini's"]


@pytest.mark.parametrize("ending", ["cancelled", "retired"])
def test_a_task_waits_until_every_blocker_has_ended(cli, ending):
    first, second = add(cli, "first"), add(cli, "second")
    last = add(cli, "last", "--blocked-by", first, "--blocked-by", second)

    cli("task", "done", first)
    assert ready(cli) == ["second"]
    assert f"waits for {second} (todo)" in cli("task", "claim", last, code=1).err

    cli("task", "set", second, "--status", ending)
    assert ready(cli) == ["last"]


def test_an_archived_blocker_has_ended_and_a_missing_one_has_not(cli, root):
    done, lost = add(cli, "done"), add(cli, "lost")
    free, stuck = add(cli, "free", "--blocked-by", done), add(cli, "stuck", "--blocked-by", lost)
    cli("task", "done", done)
    file = root / ACTIVE / f"{done}.md"
    write(root, f"{ACTIVE}/../archived/2026/{file.name}", file.read_text())
    file.unlink()
    (root / ACTIVE / f"{lost}.md").unlink()

    assert ready(cli) == ["free"]
    cli("task", "claim", stuck, code=1)
    cli("task", "claim", free)


def test_cycles_and_unknown_blockers_are_refused_and_change_nothing(cli, root):
    a = add(cli, "a")
    b = add(cli, "b", "--blocked-by", a)
    c = add(cli, "c", "--blocked-by", b)
    before = snapshot(root)

    assert f"{a} -> {c} -> {b} -> {a}" in cli("task", "set", a, "--blocked-by", c, code=1).err
    cli("task", "set", a, "--blocked-by", a, code=2)
    assert "DIL-9999" in cli("task", "set", a, "--blocked-by", "DIL-9999", code=2).err
    cli("task", "add", "d", "--blocked-by", "DIL-9999", code=2)
    assert snapshot(root) == before


def test_validate_finds_a_cycle_and_an_unknown_blocker_made_by_hand(cli, root):
    a = add(cli, "a")
    b = add(cli, "b", "--blocked-by", a)
    edit(root, f"{ACTIVE}/{a}.md", "task_schema:", f"blocked_by: [{b}, DIL-9999]\ntask_schema:")

    codes = {finding["code"] for finding in cli.json("validate", code=1)["findings"]}

    assert codes == {"blocker-cycle", "missing-blocker"}
    assert ready(cli) == []
