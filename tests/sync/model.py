"""Three machines with wrong clocks work at random and sync in part. In the end they must agree."""

import re
import shutil
import time
from contextlib import contextmanager, suppress
from random import Random
from unittest import mock

import dil
from dil.errors import DilError
from dil.memory.amend import amend
from dil.memory.forget import forget
from dil.memory.promote import promote
from dil.memory.remember import Draft, remember
from dil.sync.reconcile import reconcile
from dil.tasks import lifecycle
from dil.tasks.archive import archive_tasks
from dil.tasks.change import finish_task, note_task, set_task
from dil.tasks.claims import claim, release
from dil.tasks.create import NewTask, add_task
from dil.tasks.validate import validate
from dil.vault import layout
from tests.helpers import ACTIVE, edit
from tests.sync.engines import ENGINES, texts

MACHINES = {"desk": "codex", "laptop": "codex", "server": "gemini"}
START = 1_800_000_000
ROUNDS = 8


@contextmanager
def clock_at(seconds):
    gmtime = time.gmtime
    with (
        mock.patch("time.time", lambda: seconds),
        mock.patch("time.gmtime", lambda at=None: gmtime(seconds if at is None else at)),
    ):
        yield


class World:
    def __init__(self, folder, engine, seed):
        self.random = Random(seed)
        self.merges_silently = engine == "text-merge"
        self.vaults = self._join(folder)
        self.engine = ENGINES[engine](self.vaults, self.random)
        self.skew = {name: self.random.choice([0, 0, 40, -3600, 90_000]) for name in MACHINES}
        self.now, self.serial = START, 0
        # What an operation that succeeded has promised, each with a word that is unique to it.
        self.tasks, self.notes, self.execution_notes, self.parents = {}, [], [], {}

    def _join(self, folder):
        first = folder / "first"
        dil.init(first, machine="desk", assistant="codex")
        edit(first, layout.DOMAIN_REGISTRY, '"after_days": 180', '"after_days": 1')
        if self.merges_silently:
            # Obsidian Sync may drop one of two new files with one name, so home is fixed first.
            with clock_at(START):
                add_task(dil.open_vault(first, machine="desk"), NewTask("Set up sync"))
        else:
            # As in a vault of the original's: each machine will take itself for home.
            shutil.rmtree(first / "desk", ignore_errors=True)
        return [
            dil.open_vault(shutil.copytree(first, folder / name), machine=name, assistant=assistant)
            for name, assistant in MACHINES.items()
        ]

    def step(self):
        vault = self.random.choice(self.vaults)
        [act] = self.random.choices(list(ACTS), ACTS.values())
        act = act if self.tasks else World.add
        self.now += self.random.choice([1, 2, 30, 600, 9000])
        self.serial += 1
        with clock_at(self.now + self.skew[vault.machine]):
            if act in (World.sync_in_part, World.sync, World.reconcile):
                act(self, vault)
            else:
                # A refusal promises nothing.
                with suppress(DilError):
                    act(self, vault)

    @property
    def word(self):
        return f"w{self.serial}x"

    def _task(self, vault):
        names = sorted(name for name in vault.names(ACTIVE) if re.fullmatch(r"DIL-\d+\.md", name))
        # The oldest and the newest are picked often, so that machines meet on one task.
        near = names[:3] + names[-2:] if self.random.random() < 0.6 else names
        return self.random.choice(near or ["DIL-1.md"]).removesuffix(".md")

    def _note(self, vault):
        folders = (f"{vault.scope}/observations", "_shared/observations")
        paths = sorted(f"{folder}/{name}" for folder in folders for name in vault.names(folder))
        return self.random.choice(
            [p for p in paths if not layout.conflict_original(p)] or ["no.md"]
        )

    def add(self, vault):
        new = NewTask(f"Task {self.word}", summary=f"made as {self.word}")
        self.tasks[self.word] = add_task(vault, new).id

    def add_child(self, vault):
        parent = self._task(vault)
        text = vault.read(f"{ACTIVE}/{parent}.md") or ""
        # While a machine holds one task's file and another's log rows, its id names neither.
        logged = re.findall(rf"\| (\S+) \|.*\| {parent} \| create", vault.read(layout.TASK_LOG))
        new = NewTask(f"Task {self.word}", summary=f"made as {self.word}", parent_task_id=parent)
        self.tasks[self.word] = add_task(vault, new).id
        if logged == re.findall(r"created_at: (\S+)", text):
            self.parents[self.word] = re.findall(r"made as (\w+)", text)

    def set_status(self, vault):
        set_task(vault, self._task(vault), {"status": self.random.choice(list(lifecycle.NEXT))})

    def set_field(self, vault):
        key, *values = self.random.choice(
            [("priority", "low", "high"), ("owner", "ann", "bob"), ("title", f"Now {self.word}")]
        )
        set_task(vault, self._task(vault), {key: self.random.choice(values)})

    def set_list(self, vault):
        if self.random.random() < 0.5:
            set_task(vault, self._task(vault), {}, add_tags=[self.word])
        else:
            set_task(vault, self._task(vault), {}, blocked_by=[self._task(vault)])

    def note(self, vault):
        note_task(vault, self._task(vault), f"found {self.word}")
        self.execution_notes.append(f"found {self.word}")

    def claim(self, vault):
        self.random.choice([claim, claim, release, finish_task])(vault, self._task(vault))

    def archive(self, vault):
        archive_tasks(vault)

    def hand_edit(self, vault):
        path = f"{ACTIVE}/{self._task(vault)}.md"
        for line in re.findall(r"\nstatus: \w+\n", vault.read(path) or "")[:1]:
            edit(vault.root, path, line, f"\nstatus: {self.random.choice(['done', 'blocked'])}\n")

    def remember(self, vault):
        is_namesake = not self.merges_silently and self.random.random() < 0.3
        title = "Deploy day" if is_namesake else f"Note {self.serial}"
        text = f"## Fact\n\nknown as {self.word}\n\n## Status\n\nnew"
        remember(vault, Draft(title, text, shared=self.random.random() < 0.5))
        self.notes.append(f"known as {self.word}")

    def change_note(self, vault):
        vault.approved_by, path, luck = "ann", self._note(vault), self.random.random()
        try:
            if luck < 0.6:
                amend(vault, path, f"seen at {self.serial}", section="Status")
            elif luck < 0.9:
                promote(vault, path)
            else:
                forget(vault, path, "out of date")
        finally:
            vault.approved_by = None

    def sync_in_part(self, vault):
        self.engine.exchange(vault, whole=False)

    def sync(self, vault):
        self.engine.exchange(vault, whole=True)

    def reconcile(self, vault):
        reconcile(vault, renumber=self.random.random() < 0.7)

    def settle(self):
        """Sync and reconcile until nothing moves. Only then is it true that nothing will arrive."""
        for settled in (False, True):
            for _ in range(ROUNDS):
                for vault in self.vaults * 2:
                    self.engine.exchange(vault, whole=True)
                if not [v for v in self.vaults if reconcile(v, settled=settled).changes]:
                    break
            else:
                raise AssertionError("the machines never stop changing the files")

    def check(self):
        first, *others = (texts(vault.root) for vault in self.vaults)
        for other in others:
            assert first == other, [
                path for path in first | other if first.get(path) != other.get(path)
            ]
        errors = [f.message for f in validate(self.vaults[0]).findings if f.severity == "error"]
        assert not errors, errors
        assert not list(filter(layout.conflict_original, first))
        paths = [path for path in first if re.search(r"/DIL-\d+\.md$", path)]
        tasks = {re.search(r"\ntask_id: (\S+)", first[path])[1]: first[path] for path in paths}
        assert len(tasks) == len(paths), "an id is doubled"
        if self.merges_silently:
            # No id changes here, and the engine itself may overwrite a word of a summary.
            assert set(self.tasks.values()) <= set(tasks)
        else:
            self._check_by_words(tasks)
        in_tasks, anywhere = "".join(tasks.values()), "".join(first.values())
        lost = {line for line in self.execution_notes if line not in in_tasks}
        lost |= {line for line in self.notes if line not in anywhere}
        assert not lost, lost

    def _check_by_words(self, tasks):
        """Each task is there once, whatever its id is now, under the parent that it was given."""
        ids = [
            (word, i) for i, text in tasks.items() for word in re.findall(r"made as (\w+)", text)
        ]
        assert sorted(word for word, _ in ids) == sorted(self.tasks)
        id_of = dict(ids)
        for child, [parent] in self.parents.items():
            assert (
                f'\nparent_task_id: "{id_of[parent]}"' in tasks[id_of[child]].partition("\n---")[0]
            ), id_of[child]


ACTS = {
    World.add: 8,
    World.add_child: 4,
    World.set_status: 12,
    World.set_field: 8,
    World.set_list: 5,
    World.note: 12,
    World.claim: 10,
    World.archive: 1,
    World.hand_edit: 2,
    World.remember: 7,
    World.change_note: 6,
    World.sync_in_part: 10,
    World.sync: 5,
    World.reconcile: 10,
}


def run(folder, engine, seed, operations):
    world = World(folder, engine, seed)
    for _ in range(operations):
        world.step()
    world.settle()
    world.check()
    return world
