"""Input past a limit, paths that lead out, and files that are no files."""

import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from dil.cli.main import main
from dil.vault.files import MAX_FILE_BYTES
from tests.helpers import ACTIVE, SCRIPTS, edit, snapshot, spawn, write
from tests.promises.crashes import start, wait
from tests.promises.stocked import NOTE, WRITES, run, timeless

OWN = "laptop/codex"
LIMITS = {
    "a file": (["remember", "Big", "--file", "big"], "8 MB"),
    "an endless file": (["remember", "Big", "--file", "/dev/zero"], "8 MB"),
    "a note": (["amend", f"{OWN}/big.md", "--text", "Small."], "8 MB"),
    "a long header": (["amend", f"{OWN}/long.md", "--text", "Small."], "64 KB"),
    "a deep header": (["amend", f"{OWN}/deep.md", "--text", "Small."], "20 levels"),
    "a title": (["task", "add", "t" * 1001], "1,000"),
    "a query": (["recall", "q " * 5001], "10,000"),
}


def oversize(root, home):
    for file in (write(home, "big", ""), write(root, f"{OWN}/big.md", "")):
        os.truncate(file, 100 * MAX_FILE_BYTES)
    write(root, f"{OWN}/long.md", "---\n" + "key: value\n" * 100_000 + "---\n")
    write(root, f"{OWN}/deep.md", "---\nkey: " + "[" * 60_000 + "\n---\n")


def capped(*args):
    """Run `dil` with 512 MB of memory. The system kills it after two seconds of work."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))

    return subprocess.run([SCRIPTS / "dil", *args], preexec_fn=cap, capture_output=True, text=True)


@pytest.mark.parametrize("limit", LIMITS)
def test_input_past_a_limit_is_refused_quickly_in_little_memory(cli, root, home, limit):
    oversize(root, home)
    args, named = LIMITS[limit]

    done = capped(*args)

    assert (done.returncode, named in done.stderr) == (2, True), done.stderr


def test_doctor_names_each_file_past_a_limit_and_expands_no_alias(cli, root, home):
    oversize(root, home)
    levels = (f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 30))
    write(root, "laughs.md", f"---\nk0: &k0 [lol]\n{''.join(levels)}---\n")

    done = capped("doctor")

    assert done.returncode == 1
    assert all(f"{OWN}/{name}.md" in done.stdout for name in ("big", "long", "deep"))


@pytest.fixture
def outside(stocked, tmp_path):
    """A private folder beside the vault, with links that lead to it from within."""
    folder = tmp_path / "outside"
    secret = write(folder, "private.md", "---\ntask_id: DIL-7\n---\nwalnut")
    (stocked / OWN / "link.md").symlink_to(secret)
    (stocked / ACTIVE / "DIL-7.md").symlink_to(secret)
    (stocked / OWN / "lessons").symlink_to(folder)
    return folder


def test_no_path_leads_a_read_or_a_write_outside(cli, stocked, outside, tmp_path):
    refs = ["../outside/private.md", outside / "private.md", f"{OWN}/link.md", "DIL-7"]
    refs += [f"{OWN}/lessons/private.md", f"{OWN}/../../../outside/private"]
    commands = [["show"], ["promote"], ["restore"], ["amend", "--text", "x"]]
    commands += [["forget", "--reason", "x", "--permanent"], ["task", "done"]]
    attempts = [[*command, ref] for command in commands for ref in refs]
    attempts += [
        ["remember", "A", "--type", "lesson"],
        ["remember", "A", "--category", "../../../outside"],
        ["remember", "A", "--machine", "..", "--assistant", "outside"],
        ["task", "add", "A", "--domain", "work", "--task-id", "../../A-1"],
        ["task", "handoff", "DIL-1102", "--to", "../outside"],
    ]
    before = snapshot(stocked), snapshot(outside)

    for attempt in attempts:
        answer = run(*map(str, attempt), code=None)
        assert not answer["ok"], attempt
        assert "walnut" not in str(answer)

    assert cli.json("recall", "walnut", "--all")["results"] == []
    assert (snapshot(stocked), snapshot(outside)) == before


@pytest.mark.parametrize("place", ["_shared/tasks/_meta", "_shared/domains/personal", ".dil"])
def test_a_folder_of_the_ledger_that_leads_outside_is_not_written(cli, stocked, tmp_path, place):
    moved = shutil.move(stocked / place, tmp_path / "moved")
    (stocked / place).symlink_to(moved)
    before = snapshot(moved)

    assert cli.json(*WRITES["task add"], code=2)["error"]["code"] == "outside-vault"
    assert snapshot(moved) == before


def test_a_relative_task_folder_cannot_lead_outside(cli, root, tmp_path):
    edit(root, "_shared/_meta/domain_registry.json", "_shared/domains/personal/tasks", "../tasks")

    cli(*WRITES["task add"], code=2)
    assert not (tmp_path / "tasks").exists()


READS = [
    *(["recall", "gate"], ["context"], ["brief"], ["history"], ["doctor"], ["validate"]),
    *(["task", "list"], ["task", "ready"], ["show", "DIL-1101"], ["converge", "plan"]),
]


def test_control_characters_in_a_record_never_reach_the_terminal(cli, stocked):
    attack = "gate \x1b]0;owned\x07\x1b[2J\x9b31m\rover"
    edit(stocked, f"{ACTIVE}/DIL-1101.md", "Fix the gate", attack)
    edit(stocked, "_shared/tasks/_meta/change_log.md", "dil task add", attack)
    write(stocked, f"{OWN}/{attack}.md", f"---\npinned: true\n---\n{attack} [[{attack[:9]}]]")

    for command in READS:
        for flags in ([], ["--json"]):
            cli.capsys.readouterr()
            main([*command, *flags])
            printed = "".join(cli.capsys.readouterr())
            assert printed
            assert not set(printed) & set("\x1b\x07\x9b\r"), command


@pytest.mark.parametrize(
    "path",
    [
        f"{OWN}/odd.md",
        f"{ACTIVE}/DIL-1101.md",
        f"{OWN}/_meta/vault_index.md",
        "_shared/tasks/_meta/change_log.md",
        "_shared/_meta/project_registry.md",
    ],
)
@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to(path.name)])
def test_a_fifo_or_a_symlink_loop_hangs_nothing_and_is_named(stocked, path, make):
    (stocked / path).unlink(missing_ok=True)
    make(stocked / path)
    (stocked / OWN / "loop").symlink_to("..")

    def every_command():
        signal.alarm(60)
        for command in [*READS, *(WRITES[kind] for kind in ("task done", "forget", "reconcile"))]:
            run(*command, code=None)
        return int(path not in {f["path"] for f in run("doctor", code=1)["findings"]})

    assert wait(start(every_command)) == 0


def test_a_file_size_limit_tears_no_write(stocked):
    """Unlike an injected fault, this lets a write or an append get part of the way."""
    log = stocked / "_shared/tasks/_meta/change_log.md"
    write(stocked, log, log.read_text().replace("# Shared", "Padding. " * 1000 + "\n# Shared"))
    for size, has_landed in ((100, False), (log.stat().st_size + 30, True)):

        def limited(size=size):
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
            return int(run(*WRITES["task done"], code=4)["ok"])

        assert wait(start(limited)) == 0
        assert run("validate")["findings"] == []
        assert ("in_progress->done" in log.read_text()) == has_landed
    assert log.read_text().count("| DIL-1101 | update | status") == 2


def test_a_read_only_vault_is_read_and_a_write_to_it_changes_nothing(stocked, program):
    before = snapshot(stocked)
    # Root ignores modes, unless it gives that power up.
    as_user = [program("setpriv"), "--bounding-set", "-dac_override"] if os.getuid() == 0 else []
    command = [*as_user, SCRIPTS / "dil"]
    subprocess.run(["chmod", "-R", "a-w", stocked.parent], check=True)
    try:
        read = spawn(*command[1:], "show", NOTE, script=command[0])
        refused = spawn(*command[1:], *WRITES["task add"], script=command[0], code=4)
    finally:
        subprocess.run(["chmod", "-R", "u+w", stocked.parent], check=True)

    assert "Tuesdays" in read.out
    assert "permission" in refused.err.lower()
    assert snapshot(stocked) == before


@pytest.mark.parametrize(("title", "code"), [("Paint the gate", 0), ("", 2)])
def test_a_closed_pipe_changes_neither_the_write_nor_its_exit_code(cli, root, title, code):
    before = timeless(root)
    reader, writer = os.pipe()
    os.close(reader)

    done = subprocess.run([SCRIPTS / "dil", "task", "add", title], stdout=writer, stderr=writer)

    os.close(writer)
    assert (done.returncode, timeless(root) == before) == (code, bool(code))
    cli("validate")


def test_no_read_or_write_opens_a_socket(stocked):
    def every_command():
        sys.addaudithook(lambda event, _: event == "socket.__new__" and os._exit(1))
        for command in [*READS, *WRITES.values()]:
            run(*command, code=None)
        return 0

    assert wait(start(every_command)) == 0
