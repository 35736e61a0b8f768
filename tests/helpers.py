"""Ways to run DIL and to look at a vault."""

import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from dil.cli.main import main

CHECKOUT = Path(__file__).resolve().parent.parent
SCRIPTS = CHECKOUT / "scripts"
ACTIVE = "_shared/domains/personal/tasks/active"


class Ran(NamedTuple):
    code: int
    out: str
    err: str


class Cli:
    """Runs `dil` inside the test's process, which is many times quicker than `spawn`."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *args, code=0):
        self.capsys.readouterr()
        ran = Ran(main([str(arg) for arg in args]), *self.capsys.readouterr())
        assert ran.code == code, ran
        return ran

    def json(self, *args, code=0):
        return json.loads(self(*args, "--json", code=code).out)


def spawn(*args, script="dil", code=0, stdin="", env=None, cwd=None):
    """Run a script of the checkout, or any program by its path, as a real process."""
    done = subprocess.run(
        [SCRIPTS / script, *map(str, args)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=200,
    )
    ran = Ran(done.returncode, done.stdout, done.stderr)
    assert code is None or ran.code == code, ran
    return ran


def snapshot(root):
    """The bytes of every file in a vault, by path, without this machine's own state."""
    paths = (path for path in sorted(Path(root).rglob("*")) if path.is_file())
    found = {str(path.relative_to(root)): path for path in paths}
    return {
        name: path.read_bytes()
        for name, path in found.items()
        if not name.startswith((".dil/", ".git/"))
    }


def write(root, path, content):
    """Save a file as a person's editor would."""
    file = Path(root) / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def edit(root, path, old, new):
    """Replace text in a file by hand."""
    text = (Path(root) / path).read_bytes().decode()
    assert old in text
    write(root, path, text.replace(old, new))
