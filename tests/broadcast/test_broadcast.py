"""`dil broadcast` and `update_memory.py`, on real folders."""

import hashlib
import json
import multiprocessing
import os
import sys
from pathlib import Path

import pytest

from dil.memory.broadcast.hosts import Target
from dil.memory.broadcast.message import Message
from dil.memory.broadcast.send import broadcast
from dil.vault import identity
from tests.helpers import SCRIPTS, Cli, snapshot, spawn, write

CONTENT = "## Deploy day\nThursday."
SEND = ("broadcast", "--content", CONTENT)


@pytest.fixture
def dil(capsys):
    """`dil` for a user who has no vault."""
    return Cli(capsys)


@pytest.fixture
def agents(home):
    for name in ("a", "b", ".hidden"):
        (home / "agents" / name).mkdir(parents=True)
    return home / "agents"


def script(*args, **options):
    return spawn(SCRIPTS / "update_memory.py", *args, script=sys.executable, **options)


def paths(reply):
    return [Path(result["path"]) for result in reply["results"]]


def test_the_script_writes_the_good_targets_and_reports_the_bad(agents):
    targets = ("--target", f"{agents}/gone:MEMORY.md", "--target", f"{agents}/a:MEMORY.md")

    ran = script(*targets, "--key", "deploy", "--content", CONTENT, code=1)

    assert ran.out.splitlines() == [
        "Broadcast to 2 target(s):",
        f"  ❌ [error]    {agents}/gone → MEMORY.md — workspace not found",
        f"  ✅ [appended] {agents}/a → MEMORY.md",
    ]
    assert snapshot(agents) == {"a/MEMORY.md": f"{CONTENT}\n".encode()}


def test_the_receipt_proves_each_file_that_was_reached(dil, agents):
    write(agents, "a/MEMORY.md", "## Other\nkept\n")
    send = (*SEND, "--discover-under", agents, "--workspace", agents / "gone", "--yes")

    first, second = (dil.json(*send, code=1)["receipt"] for _ in range(2))

    assert [p["action"] for p in first + second] == ["update", "create", "unchanged", "unchanged"]
    for proof in first + second:
        assert proof["sha256"] == hashlib.sha256(Path(proof["path"]).read_bytes()).hexdigest()
        assert proof["excerpt"] == "## Deploy day Thursday."


def test_a_dry_run_of_the_script_takes_targets_from_the_environment_and_writes_nothing(
    agents, home
):
    write(agents, "a/M.md", "## Deploy day\nTuesday.\n")
    before = snapshot(home)
    env = {"COLLECTIVE_MEMORY_TARGETS": f"{agents}/a:M.md, {agents}/b:M.md,"}

    reply = json.loads(script("--content", CONTENT, "--dry-run", "--json", env=env).out)

    assert reply == {
        "dry_run": True,
        "results": [
            {
                "workspace": f"{agents}/{n}",
                "file": "M.md",
                "status": s,
                "path": f"{agents}/{n}/M.md",
            }
            for n, s in (("a", "would_update"), ("b", "would_append"))
        ],
    }
    assert snapshot(home) == before


def test_the_script_guesses_neither_targets_nor_a_file(agents, home):
    (home / ".claude/projects/p").mkdir(parents=True)
    assert "no targets" in script("--content", CONTENT, code=2).err
    assert "--file" in script("--content", CONTENT, "--workspace", agents / "a", code=2).err


def test_the_replaced_text_is_saved_and_a_repeat_leaves_the_file_untouched(dil, agents, home):
    file = write(agents, "a/MEMORY.md", "## Deploy day\nTuesday.\n")
    file.chmod(0o600)

    [first] = dil.json(*SEND, "--workspace", agents / "a")["results"]
    written = file.stat()
    [second] = dil.json(*SEND, "--workspace", agents / "a")["results"]

    assert Path(first["backup"]).read_text() == "## Deploy day\nTuesday.\n"
    assert Path(first["backup"]).is_relative_to(home / ".local/state/dil")
    assert (second["status"], "backup" in second) == ("updated", False)
    assert (file.stat().st_ino, file.stat().st_mode & 0o777) == (written.st_ino, 0o600)


def test_one_file_with_two_names_is_written_once_and_stays_linked(dil, agents):
    file = write(agents, "a/MEMORY.md", "# Memory\n")
    (agents / "b/MEMORY.md").symlink_to(file)

    assert paths(dil.json(*SEND, "--discover-under", agents)) == [file]
    assert (agents / "b/MEMORY.md").is_symlink()


def test_two_targets_need_a_yes_to_a_plan_that_warns_of_sensitive_words(dil, agents):
    content = "## Access\nThe API_KEY and the token are in the keychain. " + "x" * 80
    send = ("broadcast", "--discover-under", agents, "--key", "login", "--content", content)

    plan = dil(*send, code=1).err

    for part in (f"{agents}/a → MEMORY.md", "login", "xx…", "mentions api_key, token", "--yes"):
        assert part in plan
    assert "x" * 80 not in plan
    assert snapshot(agents) == {}
    assert "mentions api_key, token" in dil(*send, "--yes").err
    assert list(snapshot(agents)) == ["a/MEMORY.md", "b/MEMORY.md"]


@pytest.mark.parametrize(("answer", "code", "written"), [("y\n", 0, 2), ("\n", 1, 0)])
def test_a_person_at_a_terminal_is_asked(dil, agents, monkeypatch, answer, code, written):
    monkeypatch.setattr(identity, "at_terminal", lambda: True)
    with write(agents.parent, "typed", answer).open() as typed:
        monkeypatch.setattr(sys, "stdin", typed)
        assert "[y/N]" in dil(*SEND, "--discover-under", agents, code=code).err
    assert len(snapshot(agents)) == written


def test_both_refuse_a_real_credential_without_repeating_it(dil, agents):
    token = "ghp_" + "a1B2" * 9
    send = ("--target", f"{agents}/a:MEMORY.md", "--content", f"## Access\n{token}")
    for ran in (dil("broadcast", *send, code=1), script(*send, code=1)):
        assert "GitHub token" in ran.err
        assert token not in ran.out + ran.err
    assert snapshot(agents) == {}


@pytest.mark.parametrize(
    ("kind", "file"),
    [("fact", "MEMORY.md"), ("workflow", "AGENTS.md"), ("tool", "TOOLS.md"), ("user", "USER.md")],
)
def test_the_kind_picks_the_file(dil, agents, kind, file):
    dil(*SEND, "--workspace", agents / "a", "--kind", kind)
    assert list(snapshot(agents)) == [f"a/{file}"]


@pytest.mark.parametrize("file", ["../b/MEMORY.md", "latin.md", "folder"])
def test_a_file_that_cannot_be_written_truly_is_an_error_and_is_left_alone(dil, agents, file):
    write(agents, "a/latin.md", b"caf\xe9")
    (agents / "a/folder").mkdir()

    reply = dil.json(*SEND, "--target", f"{agents}/a:{file}", code=1)

    assert (reply["ok"], reply["results"][0]["status"]) == (False, "error")
    assert snapshot(agents) == {"a/latin.md": b"caf\xe9"}


def test_a_note_is_sent_as_one_section(cli, agents):
    cli("remember", "Deploys", "--text", "Thursdays.\n\n## Steps\n```sh\n# migrate\n```")
    for _ in range(2):
        cli("broadcast", "--note", "Deploys", "--workspace", agents / "a")
    expected = "## Deploys\n\nThursdays.\n\n### Steps\n```sh\n# migrate\n```\n"
    assert (agents / "a/MEMORY.md").read_text() == expected


def test_with_no_targets_claude_comes_before_openclaw_and_that_before_siblings(
    dil, agents, home, monkeypatch
):
    def found():
        return paths(dil.json(*SEND, "--kind", "tool", "--dry-run"))

    assert dil.json(*SEND, "--dry-run", code=2)["error"]["code"] == "no-targets"
    monkeypatch.chdir(agents / "a")
    assert found() == [agents / "b/TOOLS.md"]

    claw = home / ".openclaw"
    for folder in ("agents/main", "agents/ops", "agents/web", "workspace", "workspace-ops"):
        (claw / folder).mkdir(parents=True)
    settings = {"agents": {"entries": {"web": {"workspace": "~/agents/b"}}}}
    write(claw, "openclaw.json", json.dumps(settings))
    folders = [claw / "workspace", claw / "workspace-ops", agents / "b"]
    assert found() == [folder / "AGENTS.md" for folder in folders]

    (home / ".claude/projects/shop").mkdir(parents=True)
    assert found() == [home / ".claude/projects/shop/memory/MEMORY.md"]
    write(home, ".claude/settings.json", '{"autoMemoryDirectory": "~/agents/a"}')
    assert found() == [agents / "a/MEMORY.md"]


@pytest.mark.parametrize(
    ("file", "text", "warning"),
    [
        (".claude/projects/p/memory/MEMORY.md", "line\n" * 197, None),
        (".claude/projects/p/memory/MEMORY.md", "line\n" * 198, "200 lines"),
        (".claude/projects/p/memory/MEMORY.md", "é" * 13_000, "25 KB"),
        (".claude/projects/p/memory/MEMORY.md", "## Deploy day\n## B\n" + "line\n" * 300, None),
        (".openclaw/workspace/USER.md", "x" * 4000, "4,000 characters"),
    ],
    ids=["last-line", "lines", "bytes", "near-the-top", "openclaw"],
)
def test_a_section_past_what_the_host_loads_gets_a_warning(dil, home, file, text, warning):
    (home / ".openclaw/agents/main").mkdir(parents=True)
    write(home, file, text)

    out = dil(*SEND, "--kind", "user").out

    assert CONTENT in (home / file).read_text()
    assert warning in out if warning else "warning" not in out


def send_twenty(workspace, writer):
    for number in range(20):
        message = Message(f"## Fact {writer}x{number}\ntext")
        if not broadcast(message, [Target(workspace, "MEMORY.md")]).ok:
            os._exit(1)


def test_none_of_160_concurrent_writes_is_lost(agents):
    (agents / "alias").symlink_to(agents / "a")
    fork = multiprocessing.get_context("fork").Process
    names = [str(agents / name) for name in ("a", "alias")] * 4
    writers = [fork(target=send_twenty, args=(name, n)) for n, name in enumerate(names)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()

    assert [writer.exitcode for writer in writers] == [0] * 8
    assert (agents / "a/MEMORY.md").read_text().count("## Fact ") == 160
