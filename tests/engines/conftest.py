import subprocess

import pytest

from dil.sync.git_sync import sync
from tests.engines.story import begin, machine


@pytest.fixture
def git(program):
    """Git as a person runs it. Only this has an identity; the product's git has none."""
    command = [program("git"), "-c", "user.name=Tester", "-c", "user.email=tester@example.com"]

    def run(folder, *args, check=True):
        done = subprocess.run([*command, "-C", folder, *args], capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def remote(tmp_path, git):
    git(tmp_path, "init", "--bare", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def laptop(vault, remote):
    """A vault with the task DIL-1100 and a plan, pushed to the remote."""
    begin(vault)
    sync(vault, str(remote))
    return vault


@pytest.fixture
def desk(laptop, remote, tmp_path, git):
    git(tmp_path, "clone", remote, "desk")
    return machine(tmp_path / "desk", "desk")


@pytest.fixture
def hook():
    """Install a shell script as a git hook."""

    def install(git_dir, name, script):
        path = git_dir / "hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    return install
