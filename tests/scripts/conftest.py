import os
import tempfile

import pytest

from dil.scripts.main import main
from tests.helpers import Ran, snapshot


@pytest.fixture
def script(root, monkeypatch, capsys):
    """Runs one of the original's names inside the test's process, as laptop/codex."""
    monkeypatch.setenv("ASSISTANT_ID", "codex")

    def run(name, *args, code=0, stdin=""):
        capsys.readouterr()
        saved = os.dup(0)
        with tempfile.TemporaryFile() as file:
            file.write(stdin.encode() if isinstance(stdin, str) else b"")
            file.seek(0)
            os.dup2(file.fileno() if isinstance(stdin, str) else stdin, 0)
            try:
                ran = Ran(main(name, list(map(str, args))), *capsys.readouterr())
            finally:
                os.dup2(saved, 0)
                os.close(saved)
        assert ran.code == code, ran
        return ran

    return run


@pytest.fixture
def add(script):
    """Creates a task of alice's, and gives its id."""

    def create(*args, title="Fix the gate"):
        base = ("--domain", "personal", "--project", "house", "--owner", "alice")
        return script("create_task", *base, "--title", title, *args).out.split(" | ")[1]

    return create


@pytest.fixture
def refused(script, root):
    """Runs a script that must fail, print nothing and change nothing. Gives its message."""

    def run(name, *args, code, stdin=""):
        before = snapshot(root)
        ran = script(name, *args, code=code, stdin=stdin)
        assert (ran.out, snapshot(root)) == ("", before)
        return ran.err.removesuffix("\n")

    return run
