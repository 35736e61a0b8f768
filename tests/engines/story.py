"""Two machines work apart and then meet. Every engine must bring this story to the same end."""

import shlex
from pathlib import Path

import dil
from tests.helpers import ACTIVE, SCRIPTS, edit, snapshot, write

PLAN = "_shared/plan.md"


def machine(folder, name):
    return dil.open_vault(folder, machine=name, assistant="codex")


def add(vault, title, **fields):
    return dil.add_task(vault, dil.NewTask(title, **fields)).id


def text(vault, path):
    return Path(vault.path(path)).read_text()


def files_of(vault):
    """What must be equal on all machines."""
    return {path: data for path, data in snapshot(vault.root).items() if ".st" not in path[:3]}


def dil_command(vault, *args):
    """For a hook's script."""
    who = ["--base", vault.root, "--machine", vault.machine, "--assistant", "codex"]
    return shlex.join([str(SCRIPTS / "dil"), *args, *who])


def begin(laptop):
    write(laptop.root, PLAN, "# Plan\n\n## Spring\nPaint the fence.\n\n## Autumn\nRake.\n")
    return add(laptop, "Fix the gate")


def work_apart(laptop, desk, shared):
    for vault in (laptop, desk):
        first = add(vault, f"Buy hinges on {vault.machine}")
        add(vault, f"Fit hinges on {vault.machine}", blocked_by=[first])
        dil.note_task(vault, shared, f"Measured from {vault.machine}")
        dil.remember(vault, dil.Draft(f"Hinge size on {vault.machine}", "They are 80 mm."))
    dil.set_task(laptop, shared, {"priority": "high"})
    dil.set_task(desk, shared, {"status": "in_progress"})
    edit(desk.root, PLAN, "Rake.", "Rake, and clear the gutters.")


def check_ending(laptop, desk, shared):
    assert files_of(laptop) == files_of(desk)
    assert not [path for path in files_of(laptop) if "conflict" in path]
    for vault in (laptop, desk):
        assert dil.validate(vault).findings == []
    tasks = {task.title: task for task in dil.list_tasks(desk, limit=0).tasks}
    assert len({task.id for task in tasks.values()}) == len(tasks) == 5
    gate = tasks["Fix the gate"]
    assert (gate.id, gate.priority, gate.status) == (shared, "high", "in_progress")
    for name in ("laptop", "desk"):
        assert tasks[f"Fit hinges on {name}"].blocked_by == [tasks[f"Buy hinges on {name}"].id]
        assert text(desk, f"{ACTIVE}/{shared}.md").count(f"Measured from {name}") == 1
        assert [path for path in files_of(desk) if path.endswith(f"/hinge-size-on-{name}.md")]
    assert "clear the gutters" in text(laptop, PLAN)
