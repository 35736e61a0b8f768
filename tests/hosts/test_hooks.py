"""The start hook and the gate, as a host calls them."""

import json
import os
import subprocess
import sys

import pytest

from dil.vault import history
from dil.vault.lock import locked
from tests.helpers import ACTIVE, SCRIPTS, edit, spawn, write


@pytest.fixture
def hook(cli, monkeypatch):
    """Calls a hook with a payload on a stdin that is never closed."""
    monkeypatch.delenv("ASSISTANT_ID")

    def call(event, host="claude", **payload):
        kept, (reader, writer) = os.dup(0), os.pipe()
        os.write(writer, json.dumps({"session_id": "s1", **payload}).encode())
        os.dup2(reader, 0)
        try:
            return json.loads(cli("hook", event, "--host", host).out)
        finally:
            os.dup2(kept, 0)
            for descriptor in (kept, reader, writer):
                os.close(descriptor)

    return call


@pytest.fixture
def add(cli):
    def added(owner, *more):
        args = ("--owner", owner, "--priority", "low", "--assistant", "someone", *more)
        return cli.json("task", "add", "Fix the gate", *args)["id"]

    return added


def spoil(root, task_id):
    edit(root, f"{ACTIVE}/{task_id}.md", "\ntask_type: ", "\ntask_type: un")


def test_the_context_comes_in_each_hosts_shape(cli, hook):
    cli("remember", "Never force-push", "--pin", "--shared", "--assistant", "someone")

    for host, name in (("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini")):
        [(key, output)] = hook("session-start", host).items()
        assert (key, output["hookEventName"]) == ("hookSpecificOutput", "SessionStart")
        assert "Never force-push" in output["additionalContext"]
        assert f"laptop/{name}" in output["additionalContext"]
    assert "Never force-push" in hook("session-start", "cursor")["additional_context"]
    assert "laptop/cursor" in str(hook("session-start", "claude", cursor_version="2"))


def test_the_project_is_that_of_the_hosts_folder(cli, hook, home):
    (home / "shop").mkdir()
    cli("project", "add", "shop", "--repo-path", home / "shop", "--assistant", "someone")

    assert "project shop" in str(hook("session-start", cwd=str(home / "shop")))
    assert "project shop" in str(hook("session-start", "cursor", workspace_roots=[f"{home}/shop"]))


def test_a_new_error_in_the_agents_task_blocks_once(hook, add, root):
    mine, second = add("claude-code"), add("claude-code")
    hook("session-start")
    assert hook("stop") == {}
    spoil(root, mine)

    reply = hook("stop")

    assert reply["decision"] == "block" and mine in reply["reason"]
    assert hook("stop") == {}
    spoil(root, second)
    reason = hook("stop")["reason"]
    assert second in reason and mine not in reason


def test_old_errors_and_those_of_others_never_block(cli, hook, add, root):
    old, theirs, elsewhere = add("claude-code"), add("codex"), add("claude-code")
    cli("task", "claim", elsewhere, "--machine", "desk", "--assistant", "claude-code")
    spoil(root, old)
    hook("session-start")
    edit(root, f"{ACTIVE}/{old}.md", "\ntitle:", "\n# the error moves down a line\ntitle:")
    spoil(root, theirs)
    spoil(root, elsewhere)

    assert hook("stop") == {}


def test_a_task_that_the_agent_holds_changed_or_made_unreadable_is_its_own(cli, hook, add, root):
    held, noted, owned = add("claude-code"), add("codex"), add("claude-code")
    cli("task", "claim", held, "--assistant", "claude-code")
    hook("session-start")
    cli("task", "note", noted, "Had a look.", "--assistant", "claude-code")
    spoil(root, held)
    spoil(root, noted)
    write(root, f"{ACTIVE}/{owned}.md", "The header is gone.\n")

    reason = hook("stop")["reason"]

    assert held in reason and noted in reason and owned in reason


def test_a_task_stays_the_agents_when_a_hand_edit_breaks_its_owner(hook, add, root):
    mine = add("claude-code")
    hook("session-start")
    edit(root, f"{ACTIVE}/{mine}.md", "\nowner: claude-code", "\nowner: claud")

    assert mine in hook("stop")["reason"]


def test_a_copy_of_the_agents_task_blocks_it(hook, add, root):
    mine = add("claude-code")
    hook("session-start")
    text = (root / ACTIVE / f"{mine}.md").read_text()

    write(root, f"{ACTIVE}/{mine}.sync-conflict-20270105-091500-ABCDEFG.md", text)
    assert "conflict copy" in hook("stop")["reason"]

    write(root, f"{ACTIVE}/second.md", text.replace("claude-code", "codex"))
    assert "Duplicate task_id" in hook("stop")["reason"]


def test_a_change_is_remembered_after_the_history_has_dropped_it(cli, hook, add, root, monkeypatch):
    monkeypatch.setattr(history, "MAX_ENTRIES", 2)
    noted = add("codex")
    hook("session-start")
    cli("task", "note", noted, "Had a look.", "--assistant", "claude-code")
    assert hook("stop") == {}
    for _ in range(3):
        add("codex")
    spoil(root, noted)

    assert noted in hook("stop")["reason"]


def test_the_gate_never_loops_and_forgets_nothing_meanwhile(hook, add, root):
    mine = add("claude-code")
    hook("session-start")
    spoil(root, mine)

    assert hook("stop", stop_hook_active=True) == hook("stop", loop_count=1) == {}
    hook("session-start", source="compact")
    hook("session-start", session_id="s2")

    assert hook("stop", session_id="s2") == hook("stop", session_id="never started") == {}
    assert hook("stop")["decision"] == "block"


def test_cursor_is_sent_back_by_a_follow_up(hook, add, root):
    mine = add("cursor")
    hook("session-start", "cursor")
    spoil(root, mine)
    stopped = {"session_id": None, "conversation_id": "s1", "loop_count": 0}

    assert hook("stop", "cursor", status="aborted", **stopped) == {}
    assert mine in hook("stop", "cursor", status="completed", **stopped)["followup_message"]


def test_the_start_hook_adopts_a_hand_edit_once_the_lock_is_free(cli, hook, add, root, vault):
    edit(root, f"{ACTIVE}/{add('codex')}.md", "priority: low", "priority: high")

    with locked(vault.lock_path):
        assert "DIL context" in str(hook("session-start"))
    cli("validate", code=1)

    hook("session-start")
    cli("validate")


def test_a_writer_killed_with_the_lock_holds_nobody_up(cli, hook, vault):
    hold = f"""from dil.vault.lock import locked
with locked({vault.lock_path!r}): print(flush=True); input()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], cwd=SCRIPTS.parent, **pipes) as writer:
        assert writer.stdout.readline() == b"\n"
        writer.kill()

    assert "DIL context" in str(hook("session-start"))
    assert cli.json("remember", "Still works", "--assistant", "codex")["receipt"]


def test_a_silent_stdin_that_stays_open_does_not_hang_the_hook(root):
    command = [SCRIPTS / "dil", "hook", "session-start", "--host", "opencode"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        assert process.stdout.read().startswith(b"# DIL context")


@pytest.mark.parametrize(
    "args",
    [
        (),
        ("stop",),
        ("halt", "--host", "claude"),
        ("stop", "--host", "emacs"),
        ("stop", "--host", "claude", "--what"),
        ("stop", "--host", "gemini", "--base", "/no/such/vault"),
    ],
)
def test_our_own_failure_lets_the_host_go_on(cli, args):
    ran = cli("hook", *args)

    assert json.loads(ran.out) == {} and "dil hook:" in ran.err


def test_the_agent_is_told_why_there_is_no_context():
    ran = spawn("hook", "session-start", "--host", "codex", stdin="not JSON")

    assert "dil init" in json.loads(ran.out)["hookSpecificOutput"]["additionalContext"]


def test_with_no_cache_folder_there_is_context_and_no_block(hook, add, root, home, monkeypatch):
    mine = add("claude-code")
    monkeypatch.setenv("XDG_CACHE_HOME", str(write(home, "a file", "")))

    assert mine in str(hook("session-start"))
    spoil(root, mine)
    assert hook("stop") == {}
