"""A reconcile leaves sound files unread, and that must never change what it does."""

import random
import re
from unittest import mock

import pytest

from dil.memory.promote import promote
from dil.memory.remember import Draft, remember
from dil.sync import reconcile as reconciling
from dil.sync.survey import survey
from dil.tasks.change import set_task
from dil.tasks.create import NewTask, add_task
from dil.vault import cache, layout
from tests.helpers import ACTIVE, edit
from tests.sync.engines import put, texts
from tests.sync.machines import MARK, assert_settled, at

A, B, C = (f"{ACTIVE}/DIL-{number}.md" for number in (1100, 1101, 1102))
# A file, a pattern in it, what takes its place, and the file that the result is saved as.
SWAPPED = (layout.TASK_LOG, "(.*->in_progress.*\n)((?s:.*))", r"\2\1", layout.TASK_LOG)
DAMAGE = [
    (A, "status: todo", "status: done", A),
    (A, "status: todo", "status: tdnoe", A),
    (A, "priority: normal", "priority: high", A),
    (A, "owner: .*", "owner: gemini", A),
    (A, "source: .*\n", "", A),
    (A, "role: accountable", "role: responsible", A),
    (A, "domain: personal", "domain: work", A),
    (A, "changed_at: .*", "changed_at: 20277", A),
    (A, "subcategory:", "blocked_by: [DIL-1102]\nsubcategory:", A),
    (B, "subcategory:", "blocked_by: [DIL-1100]\nsubcategory:", B),
    (A, "DIL-1100", "DIL-1200", f"{ACTIVE}/DIL-1200.md"),
    (A, "", "", A.replace("active", "archived/2026")),
    (A, "created_by: .*", "created_by: gemini", A.replace(".md", f"{MARK}.md")),
    (A, "created_at: 2027", "created_at: 2026", f"{ACTIVE}/copy.md"),
    (layout.TASK_INDEX, r"\| DIL-1100 .*\n", "", layout.TASK_INDEX),
    (layout.TASK_INDEX, "DIL-1102.md", "DIL-1101.md", layout.TASK_INDEX),
    (layout.TASK_INDEX, r"\| todo", "| done", layout.TASK_INDEX.replace(".md", f"{MARK}.md")),
    (layout.TASK_LOG, ".*DIL-1100.*\n", "", layout.TASK_LOG),
    (layout.TASK_LOG, ".*->done.*\n", "", layout.TASK_LOG),
    SWAPPED,
    (layout.TASK_LOG, "DIL-1101 . update", "DIL-1100 | update", f"{layout.TASK_LOG[:-3]}{MARK}.md"),
]
# The file and the index agree with the log's last row, until the log is put in order.
OVERTAKEN = [
    (B, "status: done", "status: in_progress", B),
    (layout.TASK_INDEX, r"\| done", "| in_progress", layout.TASK_INDEX),
    SWAPPED,
    (layout.TASK_LOG, "", "", f"{layout.TASK_LOG[:-3]}{MARK}.md"),
]


@pytest.fixture
def sound(vault):
    for minute, new in enumerate(
        [NewTask("A"), NewTask("B", summary="[[DIL-1100]]"), NewTask("C", blocked_by=["DIL-1101"])]
    ):
        with at(minute):
            add_task(vault, new)
    for minute, status in enumerate(["in_progress", "done"], 5):
        with at(minute):
            set_task(vault, "DIL-1101", {"status": status})
    remember(vault, Draft("Plan", "See [[DIL-1100]]."))
    return texts(vault.root)


def with_all_awake(*args):
    plan = survey(*args)
    plan.wake(plan.resting)
    return plan


def test_only_the_files_that_may_need_a_repair_are_loaded(vault, sound, monkeypatch):
    promote(vault, "Plan")
    reconciling.prepare(vault)
    loaded, record = [], cache.record
    monkeypatch.setattr(cache, "record", lambda *args: loaded.append(record(*args)) or loaded[-1])

    assert reconciling.reconcile(vault).changes == []
    assert [each.path for each in loaded] == [C]


@pytest.mark.parametrize("settled", [False, True])
def test_the_repairs_are_those_that_reading_every_file_gives(vault, root, sound, settled):
    (root / ".obsidian").mkdir()
    vault.dry_run = True
    chance = random.Random(settled)
    mixed = [chance.sample(DAMAGE, 3) for _ in range(30)]
    for damage in [*([each] for each in DAMAGE), OVERTAKEN, *mixed]:
        wanted = dict.fromkeys(texts(root)) | sound
        for source, pattern, new, target in damage:
            wanted[target] = re.sub(pattern, new, wanted[source])
        for path, text in wanted.items():
            put(root, path, text)

        found = reconciling.reconcile(vault, settled=settled)

        with mock.patch.object(reconciling, "survey", with_all_awake):
            assert found == reconciling.reconcile(vault, settled=settled), damage


def test_a_file_named_like_a_column_gets_no_row(vault, root, sound):
    put(root, f"{ACTIVE}/task_id.md", "")

    assert reconciling.reconcile(vault).changes == []


def test_a_save_while_the_repair_is_planned_is_kept(vault, root, sound, monkeypatch):
    edit(root, A, "owner: ", "owner: not-")

    def then_save(*args):
        monkeypatch.setattr(reconciling, "survey", survey)
        plan = survey(*args)
        edit(root, A, "## Links", "By hand.\n\n## Links")
        return plan

    monkeypatch.setattr(reconciling, "survey", then_save)
    reconciling.reconcile(vault)

    assert "By hand." in vault.read(A)
    assert_settled(vault)
