import json
from concurrent.futures import ThreadPoolExecutor

import dil
from dil.sync.git_sync import sync
from dil.vault import layout
from tests.engines.story import add, dil_command, machine, text
from tests.helpers import ACTIVE, snapshot, spawn

TASK = f"{ACTIVE}/DIL-1100.md"


def test_of_eight_clones_that_race_for_a_task_exactly_one_wins(laptop, remote, tmp_path, git, hook):
    names = [f"m{number}" for number in range(8)]
    (gate := tmp_path / "gate").mkdir()
    for name in names:
        git(tmp_path, "clone", remote, name)
        # No clone pushes until all eight have seen the task free.
        wait = f'for _ in $(seq 600); do [ "$(ls {gate} | wc -l)" -eq 8 ] && exit; sleep 0.1; done'
        hook(tmp_path / name / ".git", "pre-push", f"touch {gate}/{name}; {wait}; exit 1")

    def race(name):
        who = ("--base", tmp_path / name, "--machine", name, "--assistant", "codex")
        return spawn("task", "claim", "DIL-1100", "--sync", "--json", *who, code=None)

    with ThreadPoolExecutor(8) as pool:
        outcomes = dict(zip(names, pool.map(race, names), strict=True))

    assert sorted(ran.code for ran in outcomes.values()) == [0] + [3] * 7
    [winner] = [name for name, ran in outcomes.items() if ran.code == 0]
    for name, ran in outcomes.items():
        assert snapshot(tmp_path / name) == snapshot(tmp_path / winner)
        assert name == winner or f"{winner}/codex" in json.loads(ran.out)["error"]["message"]
    won = machine(tmp_path / winner, winner)
    assert text(won, layout.TASK_LOG).count("claimed_by:") == 1
    assert dil.validate(won).ok


def test_the_loser_of_the_first_ready_task_takes_the_next(cli, laptop, desk, root, hook):
    add(laptop, "Oil the lock")
    sync(laptop)
    rival = dil_command(desk, "task", "claim", "--sync")
    hook(root / ".git", "pre-push", f'rm "$0"; {rival}')

    claimed = cli.json("task", "claim", "--sync")

    assert claimed["id"] == "DIL-1101"
    assert claimed["path"] in [proof["path"] for proof in claimed["receipt"]]
    assert "desk/codex" in text(laptop, TASK)
    assert dil.validate(laptop).ok


def test_a_claim_that_is_not_pushed_is_not_made(cli, laptop, root, remote, hook):
    before = snapshot(root), snapshot(remote)
    cli("task", "claim", "DIL-1100", "--sync", "--dry-run")
    assert snapshot(remote) == before[1]
    hook(remote, "pre-receive", "exit 1")
    cli("task", "claim", "DIL-1100", "--sync", code=1)
    remote.rename(remote.with_name("away"))
    cli("task", "claim", "DIL-1100", "--sync", code=4)

    assert snapshot(root) == before[0]


def test_a_claim_on_the_remote_beats_an_earlier_one_made_offline(cli, laptop, desk):
    cli("task", "claim", "DIL-1100")
    cli("task", "claim", "DIL-1100", "--sync", "--base", desk.root, "--machine", "desk")

    sync(laptop)

    assert dil.list_tasks(laptop).tasks[0].claimed_by == "desk/codex"
    assert dil.validate(laptop).ok
