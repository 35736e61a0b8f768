import json
import shutil
import time

import dil
from dil.sync.reconcile import reconcile
from dil.sync.setup_checks import findings
from dil.vault import layout
from tests.engines.story import add, machine
from tests.helpers import ACTIVE, write


def codes(vault):
    return [finding.code for finding in findings(vault)]


def test_a_sound_set_up_has_no_warning_even_after_a_move(laptop, root, tmp_path):
    add(machine(root, "desk"), "Made on another machine")
    moved = machine(shutil.copytree(root, tmp_path / "moved"), "laptop")
    add(moved, "Made after the move")

    assert codes(laptop) == codes(moved) == []


def test_a_task_from_a_namesake_is_noticed(cli, vault, root, tmp_path, monkeypatch):
    twin = machine(shutil.copytree(root, tmp_path / "twin"), "laptop")
    later = time.gmtime(time.time() + 60)
    with monkeypatch.context() as patch:
        patch.setattr(time, "gmtime", lambda _seconds: later)
        made = dil.add_task(twin, dil.NewTask("From the twin"))
    shutil.copy(twin.path(made.path), root / made.path)

    assert codes(vault) == ["shared-machine-name"]
    assert "Two machines seem to be named laptop" in cli("doctor", code=1).out


def test_one_id_made_twice_under_one_name_is_noticed_after_its_repair(vault, root, tmp_path):
    twin = machine(shutil.copytree(root, tmp_path / "twin"), "laptop")
    add(vault, "Ours")
    add(dil.open_vault(twin.root, assistant="gemini"), "Theirs")
    copy = root / ACTIVE / "DIL-1100.sync-conflict-20270105-091500-ABCDEFG.md"
    shutil.copy(twin.path(f"{ACTIVE}/DIL-1100.md"), copy)
    reconcile(vault, settled=True)

    assert codes(machine(root, "desk")) == ["shared-machine-name"]


def test_a_conflict_copy_of_a_machines_own_file_is_noticed(vault, root):
    write(root, "desk/_meta/task_numbers (Conflicted copy).md", "")

    assert codes(vault) == ["shared-machine-name"]


def test_syncthing_around_the_vault_must_ignore_local_state(laptop, tmp_path):
    (tmp_path / ".stfolder").mkdir()
    assert [finding.path for finding in findings(laptop)] == [".dil", ".git"]

    write(tmp_path, ".stignore", "#include common\n/vault/.dil\n")
    write(tmp_path, "common", "(?d).git/\n")
    assert codes(laptop) == []


def test_git_in_a_cloud_folder_is_warned_of(tmp_path, git):
    dil.init(folder := tmp_path / "Dropbox (Personal)" / "vault")
    git(folder, "init")

    assert codes(machine(folder, "laptop")) == ["two-engines"]


def test_what_git_would_garble_or_leave_out_is_warned_of(laptop, root, tmp_path):
    write(root, ".gitattributes", "*.md merge=union\n")
    write(root, ".gitignore", "secret*\n")
    write(root, "_shared/secret-santa.md", "")
    registry = json.loads((root / layout.DOMAIN_REGISTRY).read_text())
    registry["domains"]["work"]["task_dir"] = str(tmp_path / "work")
    write(root, layout.DOMAIN_REGISTRY, json.dumps(registry))

    assert codes(laptop) == ["git-merge-driver", "git-ignored", "tasks-outside"]
