"""A vault in which every kind of write has something to do, and one command for each kind."""

import io
import json
import re
from contextlib import redirect_stderr, redirect_stdout

from dil.cli.main import main
from tests.helpers import ACTIVE, edit, snapshot, write

NOTE = "laptop/codex/observations/deploy-day.md"

WRITES = {
    "remember": ["remember", "Backups", "--text", "They run at night."],
    "remember in a new scope": ["remember", "Hello", "--text", "First.", "--assistant", "gemini"],
    "amend": ["amend", NOTE, "--text", "We deploy on Thursdays."],
    "promote": ["promote", NOTE],
    "forget": ["forget", NOTE, "--reason", "outdated"],
    "forget for good": ["forget", NOTE, "--reason", "private", "--permanent"],
    "restore": ["restore", "Old plan"],
    "task add": ["task", "add", "Paint the gate"],
    "task set": ["task", "set", "DIL-1101", "--status", "blocked", "--priority", "high"],
    "task note": ["task", "note", "DIL-1101", "Bought the hinges."],
    "task done": ["task", "done", "DIL-1101"],
    "task claim": ["task", "claim", "DIL-1101"],
    "task release": ["task", "release", "DIL-1102"],
    "task handoff": ["task", "handoff", "DIL-1102", "--to", "server/gemini"],
    "task archive": ["task", "archive"],
    "converge apply": ["converge", "apply", "--file", "proposal.json"],
    "undo": ["undo"],
    "reconcile": ["reconcile"],
    "project add": ["project", "add", "garden", "--name", "Garden", "--domain", "personal"],
}


def run(*args, code=0):
    """Run `dil` in this process, and give its JSON."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()):
        returned = main([*args, "--json"])
    assert code in (None, returned), out.getvalue()
    return json.loads(out.getvalue())


def stock(root):
    """Fill the default vault as laptop/codex. The proposal goes to the working directory."""
    run("remember", "Old plan", "--text", "It was never used.")
    run("forget", "Old plan", "--reason", "unused")
    run("remember", "Deploy day", "--text", "We deploy on Tuesdays.")
    run("task", "add", "Long done", "--status", "done")
    run("task", "add", "Fix the gate")
    run("task", "add", "Oil the lock")
    today = run("show", "DIL-1100")["fields"]["updated"]
    edit(root, f"{ACTIVE}/DIL-1100.md", f"updated: {today}", "updated: 2020-01-01")
    edit(root, "_shared/_meta/task_index.md", f"DIL-1100.md | {today}", "DIL-1100.md | 2020-01-01")
    run("task", "claim", "DIL-1102")
    plan = run("converge", "plan")
    text = "- We deploy on Tuesdays. [[deploy-day]]"
    proposal = {
        "profiles": [{"path": plan["core_path"], "based_on": None, "text": text}],
        "archive": [{"path": note["path"], "based_on": note["digest"]} for note in plan["notes"]],
    }
    write(".", "proposal.json", json.dumps(proposal))
    write(root, "laptop/codex/by-hand.md", "---\nmemoryType: rule\n---\nFor reconcile to list.\n")


def timeless(root):
    """The vault's files without the times in them, so that two runs of a write compare equal."""
    times = r"\d{4}-\d\d-\d\d(T[\d:.]+Z)?|\d{8}T\d{6}Z"
    return {
        re.sub(times, "TIME", path): re.sub(times, "TIME", content.decode())
        for path, content in snapshot(root).items()
    }
