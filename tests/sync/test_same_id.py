import pytest

from dil.memory.remember import Draft, remember
from dil.sync.reconcile import reconcile
from dil.tasks.change import note_task, set_task
from dil.tasks.create import NewTask, add_task
from dil.tasks.handoffs import Handoff, handoff, pickup
from dil.vault import layout
from dil.vault.numbering import REPAIRED
from tests.helpers import ACTIVE, edit, spawn
from tests.sync.engines import put, texts
from tests.sync.machines import assert_settled, at, by_title, forget_home, log_rows, task

ID = "DIL-1100"


@pytest.fixture
def two(vault, pair):
    """Each machine has made a DIL-1100, this one first."""
    forget_home(vault)
    two = pair()
    with at(0):
        add_task(two.here, NewTask("Older"))
    with at(1):
        add_task(two.there, NewTask("Younger"))
    return two


def younger(vault):
    return by_title(vault)["Younger"].get("task_id")


@pytest.mark.parametrize(
    ("minutes_apart", "assistant", "machine"),
    [(1, "gemini", "desk"), (-1, "codex", "laptop"), (0, "codex", "desk")],
)
def test_each_dependency_means_what_its_author_meant(
    vault, pair, meet, minutes_apart, assistant, machine
):
    forget_home(vault)
    two = pair(assistant, machine)
    for minute, own, name in ((5, two.here, "A"), (5 + minutes_apart, two.there, "B")):
        with at(minute):
            first = add_task(own, NewTask(name)).id
            add_task(own, NewTask(f"After {name}", blocked_by=[first], parent_task_id=first))

    assert meet(two).unresolved == []

    tasks = by_title(vault)
    assert len({document.get("task_id") for document in tasks.values()}) == 4
    for name in "AB":
        first = tasks[name].get("task_id")
        assert tasks[f"After {name}"].fields["blocked_by"] == [first]
        assert tasks[f"After {name}"].get("parent_task_id") == first


def test_the_older_keeps_the_id_and_log_rows_follow_the_other(two, meet):
    with at(2):
        set_task(two.there, ID, {"status": "blocked"})

    meet(two)

    new_id = younger(two.here)
    assert task(two.here, ID).get("title") == "Older"
    assert int(new_id.removeprefix("DIL-")) in REPAIRED
    assert task(two.here, new_id).fields["previous_ids"] == [ID]
    assert [row[3] for row in log_rows(two.here) if "->blocked" in row[5]] == [new_id]


def test_rows_that_a_union_merge_mixed_follow_their_own_task(two, program):
    with at(2):
        set_task(two.there, ID, {"status": "blocked"})
    log, base = layout.TASK_LOG, two.there.path("base")
    with open(base, "w") as file:
        file.write(two.base[log])
    files = two.here.path(log), base, two.there.path(log)
    spawn("merge-file", "--union", *files, script=program("git"))
    two.deliver(f"{ACTIVE}/{ID}.md")

    reconcile(two.here)

    assert [row[3] for row in log_rows(two.here) if "->blocked" in row[5]] == [younger(two.here)]
    assert_settled(two.here)


def test_links_and_handoffs_follow(two, meet):
    with at(2):
        theirs = remember(two.there, Draft("Plan", "See [[DIL-1100|it]], not `[[DIL-1100]]`.")).path
        ours = remember(two.here, Draft("Plan", "See [[DIL-1100]].")).path
        handoff(two.there, ID, Handoff("laptop", "codex"))

    assert meet(two).unresolved == []

    new_id = younger(two.here)
    assert f"See [[{new_id}|it]], not `[[DIL-1100]]`." in two.here.read(theirs)
    assert "See [[DIL-1100]]." in two.here.read(ours)
    with at(3):
        assert new_id in pickup(two.here, new_id).path


def test_a_link_that_could_mean_either_is_reported_and_left(two):
    path = remember(two.there, Draft("Plan", "See [[DIL-1100]].", shared=True)).path

    [finding] = two.by_copies().unresolved

    assert "See [[DIL-1100]]." in two.here.read(path)
    assert path in two.here.read(finding.path)
    assert path in finding.message


def test_work_that_arrives_after_the_repair_follows_too(two):
    two.deliver()
    reconcile(two.here)
    with at(5):
        set_task(two.there, ID, {"status": "in_progress"})
        note_task(two.there, ID, "Late news")
        add_task(two.there, NewTask("Late child", parent_task_id=ID))

    two.deliver()
    reconcile(two.here)

    tasks = by_title(two.here)
    assert (tasks["Older"].get("status"), tasks["Younger"].get("status")) == ("todo", "in_progress")
    assert "Late news" in tasks["Younger"].body
    assert tasks["Late child"].get("parent_task_id") == younger(two.here)
    assert [row[4] for row in log_rows(two.here)].count("create") == 3
    assert_settled(two.here)


def test_a_task_that_arrives_after_its_log_rows_follows(two):
    with at(2):
        child = add_task(two.there, NewTask("Child", blocked_by=[ID]))
    two.deliver(layout.TASK_LOG, f"{ACTIVE}/{ID}.md")
    reconcile(two.here)

    two.deliver(child.path)
    reconcile(two.here)

    assert task(two.here, child.id).fields["blocked_by"] == [younger(two.here)]


def test_a_task_that_is_here_and_names_no_other_gets_no_row_from_the_repair(two):
    with at(2):
        bystander = add_task(two.there, NewTask("Bystander")).id

    two.by_copies()

    assert [row[4] for row in log_rows(two.here) if row[3] == bystander] == ["create", "update"]


def test_a_late_edit_to_a_handoff_joins_the_note_that_the_repair_renamed(two):
    with at(2):
        old_path = handoff(two.there, ID, Handoff("laptop", "codex")).path
    two.deliver()
    reconcile(two.here)
    new_path = old_path.replace(ID, younger(two.here))
    edit(two.here.root, new_path, "\n## ", "\nWritten here.\n\n## ")
    put(two.there.root, old_path, f"{two.there.read(old_path)}\nWritten there.\n")
    with at(5):
        note_task(two.there, ID, "Late news")

    two.deliver()
    reconcile(two.here)

    assert "Written here." in two.here.read(new_path)
    assert "Written there." in two.here.read(new_path)
    assert_settled(two.here)


def test_after_the_repair_the_old_id_means_the_task_that_kept_it(two):
    two.by_copies()
    with at(1):
        child = add_task(two.there, NewTask("Child", blocked_by=[ID]))
        remember(two.there, Draft("Plan", "See [[DIL-1100]]."))

    assert reconcile(two.there).changes == []
    assert task(two.there, child.id).fields["blocked_by"] == [ID]


def test_logs_that_show_two_tasks_wait_for_the_second(two):
    two.deliver(layout.TASK_LOG)
    before = texts(two.here.root)

    [waiting] = reconcile(two.here).unresolved

    assert "the second task with the id DIL-1100" in waiting.message
    assert texts(two.here.root) == before


def test_without_renumbering_the_clash_is_only_reported(two):
    two.deliver()

    [finding] = reconcile(two.here, renumber=False).unresolved

    assert finding.code == "duplicate-id"
    assert len(two.here.names(ACTIVE)) == 3
    reconcile(two.here)
    assert sorted(by_title(two.here)) == ["Older", "Younger"]
    assert_settled(two.here)
