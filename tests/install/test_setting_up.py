import os
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from shutil import copytree

import pytest

from tests.helpers import CHECKOUT, spawn, write


def test_installed_from_a_wheel_dil_makes_a_vault_and_finds_the_note(installed, home):
    def dil(*args):
        return spawn(*args, "--assistant", "me", script=installed / "dil").out

    assert "sha256:" in dil("remember", "Deploy day", "--text", "We deploy on Tuesdays.")
    assert "We deploy on Tuesdays." in dil("recall", "when do we deploy?")
    assert "DIL-1100" in dil("task", "add", "First")
    assert "Validation passed: 1 task(s), 0 warning(s)" in dil("validate")
    assert (home / "DIL/READ_THIS_DIL_FIRST.md").exists()


def test_launchers_that_start_at_once_set_up_once_and_again_when_the_pins_change(tmp_path, home):
    clone = tmp_path / "clone"
    for name in ("dil", "scripts"):
        copytree(CHECKOUT / name, clone / name)
    # With no pins to fetch, the set-up needs no network, and --version needs no library.
    write(clone, "requirements/run.txt", "# checksum 1\n")
    environment = {"DIL_PYTHON": "", "PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin"}

    def start(_=None, code=0):
        return spawn("--version", script=clone / "scripts/dil", env=environment, code=code)

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(start, range(3)))
    assert all(run.out.startswith("dil ") for run in runs)
    assert sum("setting up" in run.err for run in runs) == 1
    assert start().err == ""

    write(clone, "requirements/run.txt", "# checksum 2\n")
    write(home, ".cache/dil/run-2", "a file where the folder must go")
    assert "DIL_PYTHON" in start(code=4).err


@pytest.mark.parametrize("name", ["run", "dev"])
def test_the_pins_carry_their_own_checksum_and_no_address(name):
    first, pins = (CHECKOUT / f"requirements/{name}.txt").read_text().split("\n", 1)
    assert int(first.split()[2]) == zlib.crc32(pins.encode())
    assert "://" not in pins


def test_a_python_without_our_libraries_is_named_with_the_remedy(root, tmp_path):
    spawn("-m", "venv", "--without-pip", tmp_path / "bare", script=sys.executable)
    bare = {"DIL_PYTHON": str(tmp_path / "bare/bin/python")}
    refusal = spawn("remember", "T", "--assistant", "me", env=bare, code=4).err
    assert "unset DIL_PYTHON" in refusal and "Traceback" not in refusal
