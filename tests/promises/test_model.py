"""A state machine over the operations agrees with a simple model, with and without the cache."""

import copy
import tempfile

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import dil
from dil.overview.doctor import doctor
from dil.overview.undo import undo
from dil.sync.reconcile import reconcile
from dil.tasks import claims, handoffs, lifecycle
from dil.vault import cache

TITLES = st.sampled_from(["Alpha", "Beta: two", "伽马"])
WORDS = st.sampled_from(["walnut", "pebble", "lantern"])
PICK = st.integers(0, 5)


class Ledger(RuleBasedStateMachine):
    """The model is two dictionaries, and for undo a stack of their earlier values."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        dil.init(self.folder.name)
        self.vault = dil.open_vault(self.folder.name, assistant="codex", approved_by="ana")
        self.notes = {}  # title: its word, its scope, and whether it is in the trash
        self.tasks = {}  # id: its status and its count of notes
        self.earlier = []

    def teardown(self):
        assert doctor(self.vault).findings == []
        assert reconcile(self.vault).changes == []
        self.folder.cleanup()

    def step(self, records, key, **values):
        """Note the effect of a write, unless it changes nothing."""
        if values != {name: records.get(key, {}).get(name) for name in values}:
            self.earlier.append((records, key, copy.copy(records.get(key))))
            records[key] = records.get(key, {}) | values

    def is_live(self, title):
        return title in self.notes and not self.notes[title]["trashed"]

    @rule(title=TITLES, word=WORDS)
    def remember_or_amend(self, title, word):
        if title not in self.notes:
            dil.remember(self.vault, dil.Draft(title, word))
            self.step(self.notes, title, word=word, scope="laptop/codex", trashed=False)
        elif self.is_live(title):
            dil.amend(self.vault, title, word)
            self.step(self.notes, title, word=word)

    @rule(title=TITLES)
    def promote(self, title):
        if self.is_live(title):
            dil.promote(self.vault, title)
            self.step(self.notes, title, scope="_shared")
        else:
            with pytest.raises(dil.BadInput):
                dil.promote(self.vault, title)

    @rule(title=TITLES)
    def forget_or_restore(self, title):
        if self.is_live(title):
            dil.forget(self.vault, title, "unused")
        elif title in self.notes:
            dil.restore(self.vault, title)
        else:
            return
        self.step(self.notes, title, trashed=self.is_live(title))

    @rule(title=TITLES)
    def forget_for_good(self, title):
        if self.notes.pop(title, None):
            dil.forget(self.vault, title, "private", permanent=True)
            self.earlier.clear()

    @rule()
    def add_task(self):
        added = dil.add_task(self.vault, dil.NewTask("Chore", owner="codex"))
        assert added.id == f"DIL-{1100 + len(self.tasks)}"
        self.step(self.tasks, added.id, status="todo", notes=0)

    def task(self, pick):
        task_id = list(self.tasks)[pick % len(self.tasks)]
        return task_id, self.tasks[task_id]["status"]

    @precondition(lambda self: self.tasks)
    @rule(pick=PICK, status=st.sampled_from(list(lifecycle.NEXT)))
    def set_status(self, pick, status):
        task_id, old = self.task(pick)
        if status in lifecycle.NEXT[old]:
            dil.set_task(self.vault, task_id, {"status": status})
            self.step(self.tasks, task_id, status=status)
        elif status != old:
            with pytest.raises(dil.Refused):
                dil.set_task(self.vault, task_id, {"status": status})

    @precondition(lambda self: self.tasks)
    @rule(pick=PICK)
    def note_task(self, pick):
        task_id, _ = self.task(pick)
        dil.note_task(self.vault, task_id, "progress made")
        self.step(self.tasks, task_id, notes=self.tasks[task_id]["notes"] + 1)

    @precondition(lambda self: self.tasks)
    @rule(pick=PICK, hand_off=st.booleans())
    def work_on(self, pick, hand_off):
        task_id, status = self.task(pick)
        if status == "assigned" and hand_off:
            handoffs.handoff(self.vault, task_id, handoffs.Handoff(to_assistant="gemini"))
        elif status == "todo":
            claims.claim(self.vault, task_id)
        elif status == "in_progress":
            claims.release(self.vault, task_id)
        elif status in ("assigned", "blocked"):
            dil.finish_task(self.vault, task_id)
            return self.step(self.tasks, task_id, status="done")
        else:
            return None
        new = "assigned" if status == "in_progress" else "in_progress"
        return self.step(self.tasks, task_id, status=new)

    @rule()
    def undo(self):
        if not self.earlier:
            with pytest.raises(dil.Refused):
                undo(self.vault)
            return
        undone = undo(self.vault)
        records, key, old = self.earlier.pop()
        if old is None and records is self.tasks:
            records[key]["status"] = "cancelled"
        elif old is None:
            records[key]["trashed"] = True
        else:
            records[key] = old
        assert undone.records

    def seen(self):
        tasks = {
            task.id: {
                "status": task.status,
                "notes": dil.show(self.vault, task.id).body.count("progress made"),
            }
            for task in dil.list_tasks(self.vault, dil.TaskFilters(include_all=True), limit=0).tasks
        }
        hits = dil.recall(self.vault, "walnut pebble lantern", limit=0).results
        return tasks, {hit.title: (hit.excerpt, hit.scope) for hit in hits}

    @invariant()
    def agrees_with_the_model(self):
        live = {t: (n["word"], n["scope"]) for t, n in self.notes.items() if not n["trashed"]}
        assert self.seen() == (self.tasks, live)
        assert dil.validate(self.vault).ok

    @rule()
    def lose_the_cache(self):
        cache.discard(self.vault)


TestLedger = Ledger.TestCase
TestLedger.settings = settings(max_examples=settings().max_examples // 10, stateful_step_count=25)
