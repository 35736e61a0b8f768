import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import dil
from dil.sync import git_commit, git_repo
from dil.sync.git_sync import sync
from tests.engines.story import PLAN, add, dil_command, files_of, machine, text
from tests.helpers import ACTIVE, SCRIPTS, edit, snapshot, spawn, write


def pushed(git, remote):
    return git(remote, "ls-tree", "-r", "--name-only", "HEAD").split("\n")


def test_without_a_remote_it_says_how_to_get_one_and_spares_a_repository_around(cli, tmp_path, git):
    git(tmp_path, "init")
    git(tmp_path, "remote", "add", "origin", tmp_path / "other.git")

    error = cli.json("sync", code=4)["error"]

    assert "--remote" in error["remedy"]
    assert git(tmp_path, "ls-files") == ""


def test_edits_to_different_parts_of_a_note_are_merged_by_their_ancestor(laptop, desk):
    edit(laptop.root, PLAN, "Paint", "Mend")
    edit(desk.root, PLAN, "Rake", "Sweep")

    results = [sync(vault) for vault in (laptop, desk, laptop)]

    assert "Mend the fence.\n\n## Autumn\nSweep.\n" in text(laptop, PLAN)
    assert [result.unresolved for result in results] == [[], [], []]


def test_two_vaults_made_apart_become_one(laptop, remote, tmp_path):
    dil.init(tmp_path / "desk", machine="desk")
    desk = machine(tmp_path / "desk", "desk")
    assert add(desk, "Oil the lock") == "DIL-1100"

    sync(desk, str(remote))
    sync(laptop)

    assert files_of(laptop) == files_of(desk)
    assert len({task.id for task in dil.list_tasks(laptop).tasks}) == 2
    assert dil.validate(laptop).ok


def test_offline_it_says_so_and_the_work_goes_out_later(cli, laptop, remote, git):
    away = remote.rename(remote.with_name("away"))
    add(laptop, "Made offline")

    assert "Offline" in cli("sync", code=4).err

    away.rename(remote)
    cli("sync")
    assert f"{ACTIVE}/DIL-1101.md" in pushed(git, remote)


def test_a_silent_remote_is_given_up_on(laptop, root, git, monkeypatch):
    git(root, "config", "remote.origin.uploadpack", "sleep 60 #")
    monkeypatch.setattr(git_repo, "SILENT_SECONDS", 0.1)

    with pytest.raises(dil.Missing, match="no answer"):
        sync(laptop)


def test_a_lost_race_is_run_again_and_agents_write_meanwhile(laptop, desk, root, hook):
    for vault in (laptop, desk):
        dil.note_task(vault, "DIL-1100", f"From {vault.machine}")
    meanwhile = [dil_command(laptop, "task", "add", "Meanwhile"), dil_command(desk, "sync")]
    hook(root / ".git", "pre-push", " && ".join(['rm "$0"', *meanwhile]))

    sync(laptop)
    sync(desk)

    assert files_of(laptop) == files_of(desk)
    assert text(desk, f"{ACTIVE}/DIL-1100.md").count("From ") == 2
    assert "Meanwhile" in text(desk, f"{ACTIVE}/DIL-1101.md")


def test_a_save_during_the_fetch_is_merged_not_overwritten(laptop, desk, root, git):
    edit(desk.root, PLAN, "Rake", "Sweep")
    sync(desk)
    saved = write(root.parent, "saved.md", text(laptop, PLAN).replace("Paint", "Mend"))
    git(root, "config", "remote.origin.uploadpack", f"cp {saved} {root / PLAN}; git-upload-pack")

    sync(laptop)

    assert "Mend the fence.\n\n## Autumn\nSweep.\n" in text(laptop, PLAN)


def test_a_kill_between_the_merge_and_its_commit_leaves_nothing_to_mend(laptop, desk, root, git):
    edit(desk.root, PLAN, "Rake", "Sweep")
    sync(desk)
    add(laptop, "Oil the lock")
    script = f"""if True:
        import os, dil
        from dil.sync import git_merge, git_sync
        merge = git_merge.merge
        git_merge.merge = lambda *args: (merge(*args), os.kill(os.getpid(), 9))
        git_sync.sync(dil.open_vault({str(root)!r}))
    """
    spawn("-c", script, script=sys.executable, code=-9, cwd=SCRIPTS.parent)
    assert "Sweep" in text(laptop, PLAN)
    assert dil.validate(laptop).ok
    edit(desk.root, PLAN, "Sweep", "Mulch")
    sync(desk)
    os.utime(write(root, ".git/HEAD.lock", ""), (0, 0))

    assert sync(laptop).unresolved == []

    assert text(laptop, PLAN) == text(desk, PLAN)
    assert not (root / git_commit.merge_marker(laptop)).exists()
    assert git(root, "status", "--porcelain") == ""


def test_a_refused_push_gives_the_remotes_reason(laptop, remote, hook):
    hook(remote, "pre-receive", "echo over quota >&2; exit 1")
    add(laptop, "Oil the lock")

    with pytest.raises(dil.Refused, match="over quota"):
        sync(laptop)


def test_only_the_vaults_files_are_pushed(laptop, root, remote, git):
    for path in ("_shared/x.md", "READ_THIS_DIL_FIRST.md", "dil/vault/locate.py"):
        write(root, f"tools/dil/{path}", "")
    for path in ("code/main.c", ".env", ".obsidian/workspace.json", "_shared/~syncthing~a.md.tmp"):
        write(root, path, "")
    git(root / "code", "init")
    for path in (wanted := ["notes/.md", "notes/été [1]*.txt"]):
        write(root, path, "Text\n")

    assert [path for path in sync(laptop).sent if path != "_shared/_meta/vault_index.md"] == wanted


def test_attachments_links_modes_and_line_ends_arrive_as_they_are(laptop, desk, root, home):
    write(home, ".gitconfig", "[core]\nautocrlf = input\n")
    for path, data in {"a.png": b"\x89\0", "old.md": b"caf\xe9", "crlf.md": b"a\r\n"}.items():
        write(root, path, data)
    write(root, "run.sh", "true\n").chmod(0o755)
    (root / "link.md").symlink_to(PLAN)
    sync(laptop)

    sync(desk)

    assert files_of(desk) == files_of(laptop)
    assert os.access(desk.path("run.sh"), os.X_OK)
    assert os.readlink(desk.path("link.md")) == PLAN


def test_of_an_attachment_changed_twice_both_versions_are_kept(laptop, desk):
    for vault in (laptop, desk):
        write(vault.root, "a.png", f"\0{vault.machine}")
    sync(laptop)

    [finding] = sync(desk).unresolved

    assert (text(desk, "a.png"), text(desk, finding.path)) == ("\0laptop", "\0desk")


def test_a_file_may_become_a_folder_and_back(laptop, desk, root):
    for path in ("ideas", "ideas/one.md", "ideas"):
        shutil.rmtree(root / "ideas", ignore_errors=True)
        (root / "ideas").unlink(missing_ok=True)
        write(root, path, "Text\n")
        sync(laptop)
        sync(desk)

        assert text(desk, path) == "Text\n"


def test_nothing_is_written_through_a_link(laptop, desk, home):
    write(laptop.root, "elsewhere/a.md", "Text\n")
    sync(laptop)
    Path(desk.path("elsewhere")).symlink_to(home)

    with pytest.raises(dil.Conflict, match="elsewhere"):
        sync(desk)

    assert not (home / "a.md").exists()


def test_a_dry_run_tells_what_would_move_and_changes_nothing(cli, laptop, desk, root, remote):
    write(desk.root, "theirs.md", "Text\n")
    sync(desk)
    write(root, "ours.md", "Text\n")
    before = [snapshot(folder) for folder in (root, root / ".git", remote)]

    plan = cli.json("sync", "--dry-run")

    assert (plan["received"], plan["sent"]) == (["theirs.md"], ["ours.md"])
    assert [snapshot(folder) for folder in (root, root / ".git", remote)] == before


def test_a_merge_begun_by_hand_is_left_alone(cli, laptop, desk, root, git):
    edit(desk.root, PLAN, "Rake", "Sweep")
    sync(desk)
    edit(root, PLAN, "Rake", "Mulch")
    git(root, "commit", "-am", "Plan")
    git(root, "pull", "--no-rebase", check=False)

    assert "git merge --abort" in cli("sync", code=1).err


def test_a_repository_of_something_else_is_refused(cli, root, remote, tmp_path, git):
    git(tmp_path, "clone", remote, "code")
    write(tmp_path, "code/main.c", "")
    for args in (("add", "."), ("commit", "-m", "Start"), ("push",)):
        git(tmp_path / "code", *args)

    assert cli.json("sync", "--remote", remote, code=1)["error"]["code"] == "not-a-vault"
    assert not (root / ".git").exists()


def test_the_remote_can_move(laptop, tmp_path, git):
    git(tmp_path, "init", "--bare", "-b", "trunk", "new.git")

    sync(laptop, str(tmp_path / "new.git"))

    assert PLAN in pushed(git, tmp_path / "new.git")


def test_joining_finds_the_branch_that_the_remotes_head_does_not_name(cli, laptop, remote, git):
    git(remote, "symbolic-ref", "HEAD", "refs/heads/unborn")

    joined = cli.json("init", "new/desk", "--from", remote, "--machine", "desk")

    desk = machine(joined["path"], "desk")
    assert files_of(desk) == files_of(laptop)
    assert sync(desk).sent == []


def test_a_failed_join_leaves_nothing(cli, root, remote, home):
    before = os.listdir(home)

    cli("init", "desk", "--from", remote, code=4)
    cli("init", "desk", "--from", "nowhere", code=4)
    cli("init", "desk", "--from=--help", code=2)
    cli("init", root, "--from", remote, code=3)

    assert os.listdir(home) == before


def test_a_copy_whose_agents_were_not_mended_yet_joins_with_no_conflict(vault, remote, tmp_path):
    task = f"{ACTIVE}/{add(vault, 'Oil the lock')}.md"
    # The original's scripts change the owner, and leave the list of agents as it was.
    file = Path(vault.path(task))
    file.write_text(re.sub(r"(?m)^owner: .*", "owner: gemini", file.read_text()))
    shutil.copytree(vault.root, tmp_path / "desk")
    desk = machine(tmp_path / "desk", "desk")
    sync(vault, str(remote))

    assert sync(desk, str(remote)).unresolved == []

    assert Path(desk.path(task)).read_text() == file.read_text()
