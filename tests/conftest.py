"""Every test gets a home folder of its own, and an environment with no agent host in it."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from filelock import FileLock
from hypothesis import settings

import dil
from dil.vault import identity, locate
from tests.helpers import CHECKOUT, Cli

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

AMBIENT = [
    *locate.BASE_VARIABLES,
    *identity.ASSISTANT_VARIABLES,
    *(marker for host in identity.HOSTS for marker in (*host.markers, host.session_variable)),
    *("ACTOR", "MODEL", "AGENT_MODEL", "ASSISTANT_ALIAS_MAP", "COLLECTIVE_MEMORY_TARGETS"),
    *("NO_COLOR", "FORCE_COLOR", "CODEX_HOME", "GEMINI_CLI_HOME", "OPENCLAW_STATE_DIR"),
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name in AMBIENT or name.startswith(("DIL_", "XDG_", "JIRA_", "GIT_", "CLAUDE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("DIL_PYTHON", sys.executable)
    monkeypatch.setenv("DIL_MACHINE", "laptop")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def root(tmp_path, home):
    """The folder of a new vault, which is also the default one."""
    folder = tmp_path / "vault"
    dil.init(folder)
    return folder


@pytest.fixture
def vault(root):
    """That vault, as laptop/codex holds it."""
    return dil.open_vault(root, assistant="codex")


@pytest.fixture
def cli(root, monkeypatch, capsys):
    """`dil` on that vault, called by laptop/codex."""
    monkeypatch.setenv("ASSISTANT_ID", "codex")
    return Cli(capsys)


@pytest.fixture
def program():
    """The path of a program that a test needs. CI must have it; elsewhere the test is skipped."""

    def find(name):
        path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/sbin")
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The bin folder of an environment that has our wheel, and borrows the tests' dependencies."""
    top = tmp_path_factory.getbasetemp()
    folder = (top.parent if "PYTEST_XDIST_WORKER" in os.environ else top) / "installed"
    with FileLock(f"{folder}.lock"):
        if not (folder / "bin" / "dil").exists():
            python = [sys.executable, "-m"]
            build = [*python, "hatchling", "build", "--target", "wheel", "--directory", folder]
            subprocess.run([*python, "venv", "--without-pip", folder], check=True)
            subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
            install = [*python, "pip", "--python", folder / "bin" / "python", "install"]
            options = ["--quiet", "--no-deps", "--no-index", "--no-cache-dir"]
            subprocess.run([*install, *options, *folder.glob("*.whl")], check=True)
            [packages] = folder.glob("lib/*/site-packages")
            (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"
