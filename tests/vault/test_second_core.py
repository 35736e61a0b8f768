"""In a large vault a read looks at the task files in a second process."""

import json
import sys

import pytest

from dil.vault import layout, scan
from tests.helpers import ACTIVE, CHECKOUT, edit, spawn, write


def test_hand_edits_among_the_tasks_show_in_the_next_answer(cli, root):
    def found(word):
        results = json.loads(spawn("recall", word, "--json").out)["results"]
        return sorted(hit["path"] for hit in results)

    task = cli.json("task", "add", "Replace the router")["path"]
    write(root, f"{ACTIVE}/drafts/idea.md", "A spare router.")
    write(root, "shelf.md", "The router is here.")
    edit(root, layout.TASK_INDEX, "\n# ", "\n" * scan.LONG_INDEX + "# ")
    assert found("router") == [task, f"{ACTIVE}/drafts/idea.md", "shelf.md"]

    edit(root, task, "## Links", "Ask about the zeppelin.\n\n## Links")
    assert found("zeppelin") == [task]
    (root / task).unlink()
    assert found("zeppelin") == []


@pytest.mark.parametrize(
    ("setting", "is_forked"),
    [
        ("", True),
        ("second_core.is_allowed = False", False),
        ("threading.Thread(target=threading.Event().wait, daemon=True).start()", False),
        ("os.fork = lambda: os.close(-1)", False),
        ("work = lambda: me if os.getpid() == me else os.kill(os.getpid(), 9)", False),
    ],
    ids=["ours", "a library's user", "threads", "no fork", "a killed child"],
)
def test_the_work_is_done_here_unless_a_child_can_safely_do_it(setting, is_forked):
    script = f"""import os, threading; from dil import second_core
second_core.is_allowed, work, me = True, os.getpid, os.getpid()
{setting}
print(second_core.begin(work)() != me)"""

    done = spawn("-c", script, script=sys.executable, env={"PYTHONPATH": str(CHECKOUT)})

    assert (done.out, done.err) == (f"{is_forked}\n", "")
