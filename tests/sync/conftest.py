import shutil

import pytest

import dil
from tests.helpers import spawn
from tests.sync.machines import Pair


@pytest.fixture
def pair(root, tmp_path):
    """Makes a second machine from the vault as it is at that moment."""

    def part(assistant="gemini", machine="desk"):
        other = shutil.copytree(root, tmp_path / "other", ignore=shutil.ignore_patterns(".dil"))
        return Pair(
            dil.open_vault(root, assistant="codex"),
            dil.open_vault(other, machine=machine, assistant=assistant),
        )

    return part


@pytest.fixture(params=["copies", "git", "markers", "diff3-markers"])
def meet(request, program):
    """Brings a pair's files together in one of the ways that keep both versions whole."""

    def git(*args):
        spawn(*args, script=program("git"), code=None)

    return {
        "copies": Pair.by_copies,
        "git": Pair.by_git,
        "markers": lambda pair: pair.by_merge_file(git),
        "diff3-markers": lambda pair: pair.by_merge_file(git, "--diff3"),
    }[request.param]
