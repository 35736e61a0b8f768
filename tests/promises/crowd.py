"""Many processes write through `dil`, the scripts and MCP, beside readers and an editor."""

import json
import os
import random
import re
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, cycle, islice

from tests.helpers import ACTIVE, SCRIPTS, snapshot, spawn, write
from tests.promises.stocked import run

BUSY_TASK = "DIL-1100"
KINDS = ("task", "note", "memory", "field")
# The refusals that a crowd may rightly cause. They must leave nothing of their write.
TOO_BUSY = "Could not acquire .*lock|kept changing"


@contextmanager
def through_dil(agent):
    commands = {
        "task": lambda mark: ["task", "add", mark],
        "note": lambda mark: ["task", "note", BUSY_TASK, mark],
        "memory": lambda mark: ["remember", "Crowd", "--text", mark, "--shared"],
        "field": lambda mark: ["task", "set", BUSY_TASK, "--subcategory", mark],
    }
    yield lambda kind, mark: _succeeds("dil", [*commands[kind](mark), "--assistant", agent])


@contextmanager
def through_scripts(agent):
    commands = {
        "task": "create_task.sh --domain personal --project general --title {}",
        "note": f"append_task_execution_note.sh --task-id {BUSY_TASK} --text {{}}",
        "memory": "create_memory.sh --type lesson --title {}",
        "field": f"assign_task.sh --task-id {BUSY_TASK} --owner {{}}",
    }

    def send(kind, mark):
        script, *args = commands[kind].format(mark).split()
        return _succeeds(script, [*args, "--assistant", agent])

    yield send


def _succeeds(script, args):
    ran = spawn(*args, script=script, code=None)
    assert ran.code == 0 or re.search(TOO_BUSY, ran.err), ran
    return ran.code == 0


@contextmanager
def through_mcp(agent):
    calls = {
        "task": lambda mark: ("task_add", {"title": mark}),
        "note": lambda mark: ("task_update", {"id": BUSY_TASK, "note": mark}),
        "memory": lambda mark: ("remember", {"title": "Crowd", "text": mark, "shared": True}),
        "field": lambda mark: ("task_update", {"id": BUSY_TASK, "due": mark}),
    }
    command, numbers = [SCRIPTS / "dil", "mcp", "--assistant", agent], count()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as mcp:

        def tell(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=mcp.stdin, flush=True)

        def ask(method, **params):
            tell(id=next(numbers), method=method, params=params)
            return json.loads(mcp.stdout.readline())["result"]

        def send(kind, mark):
            name, arguments = calls[kind](mark)
            reply = ask("tools/call", name=name, arguments=arguments)
            assert not reply.get("isError") or re.search(TOO_BUSY, str(reply)), reply
            return not reply.get("isError")

        client = {"name": "crowd", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        tell(method="notifications/initialized")
        yield send


def _write(number, interface, writes):
    """Returns the kind and the mark of each write, and whether it was acknowledged."""
    kinds = list(islice(cycle(KINDS), writes))
    random.Random(number).shuffle(kinds)
    with interface(f"agent{number}") as send:
        marked = [(kind, f"mark-{number}-{turn}-end") for turn, kind in enumerate(kinds)]
        return [(kind, mark, send(kind, mark)) for kind, mark in marked]


def _read(commands, done):
    for turns, command in enumerate(cycle(commands), 1):
        _succeeds("dil", command)
        if done.is_set():
            return turns
    raise AssertionError


def _edit(root, done):
    """Save the busy task in place. Returns the saves that landed before a writer's last check."""
    path, landed = root / ACTIVE / f"{BUSY_TASK}.md", []
    for turn in count():
        mark = f"saved-{turn}-end"
        with path.open("a") as file:
            print(f"- {mark}", file=file, flush=True)
            # A writer checks and replaces while its journal exists. With no journal now and the
            # same file still in place, every check that is yet to replace it sees this save.
            is_idle = not any(root.glob(".dil/*/journal.json"))
            if is_idle and os.path.samestat(os.fstat(file.fileno()), path.stat()):
                landed.append(mark)
        write(root, "diary.md", f"# Diary\n\n{mark}\n")
        if done.wait(0.25):
            return landed
    raise AssertionError


def crowd(root, processes, writes_each):
    """Run the crowd on the default vault, check every promise, and give the counts."""
    run("task", "add", "Everyone writes here")
    done = threading.Event()
    interfaces = zip(range(processes), cycle([through_dil, through_scripts, through_mcp]))
    with ThreadPoolExecutor(processes + 3) as pool:
        editor = pool.submit(_edit, root, done)
        reads = [["validate"]], [["task", "list"], ["recall", "crowd"], ["doctor"], ["context"]]
        readers = [pool.submit(_read, commands, done) for commands in reads]
        writers = [pool.submit(_write, *writer, writes_each) for writer in interfaces]
        try:
            writes = [each for writer in writers for each in writer.result()]
        finally:
            done.set()
    _check(root, writes, editor.result())
    acknowledged = sum(is_acknowledged for _, _, is_acknowledged in writes)
    return {
        "acknowledged": acknowledged,
        "refused as too busy": len(writes) - acknowledged,
        "editor's saves": len(editor.result()),
        "reads": sum(reader.result() for reader in readers),
    }


def _check(root, writes, saves):
    files = {path: content.decode() for path, content in snapshot(root).items()}
    busy, log = files[f"{ACTIVE}/{BUSY_TASK}.md"], files["_shared/tasks/_meta/change_log.md"]
    notes = "".join(text for path, text in files.items() if "/lessons/" in path or "/crowd" in path)
    tasks = run("task", "list", "--limit", "0")["tasks"]
    titles = Counter(task["title"] for task in tasks)
    for kind, mark, is_acknowledged in writes:
        times = {
            "task": titles[mark],
            "note": busy.count(f"  {mark}\n"),
            "memory": notes.count(f"{mark}\n"),
            "field": log.count(f"->{mark}"),
        }
        assert times[kind] == is_acknowledged, (kind, mark)
    assert [mark for mark in saves if mark not in busy] == []
    added = sum(is_acknowledged for kind, _, is_acknowledged in writes if kind == "task")
    assert len({task["id"] for task in tasks}) == len(tasks) == added + 1
    assert run("doctor")["findings"] == []
