"""Run git on a vault: with no prompt, no need of an identity, and no credential in a message."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, NamedTuple

from dil.errors import Missing
from dil.vault import Vault

SILENT_SECONDS = 30
_SETTINGS = (
    "core.autocrlf=false",
    "core.safecrlf=false",
    "core.fsync=committed",
    "core.fsyncMethod=batch",
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
# Set for a git hook, and so for a `dil` that one calls. They name another repository.
_OF_ANOTHER_REPOSITORY = r"GIT_(\w*DIR\w*|WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|SHALLOW_FILE)"


class Ran(NamedTuple):
    ok: bool
    out: str
    cause: str  # of a failure, fit to be shown


class Entry(NamedTuple):
    """A path that differs between two trees. A mode of zeros stands for no file."""

    path: str
    old_mode: str
    new_mode: str

    @property
    def action(self) -> str:
        if not int(self.old_mode):
            return "create"
        return "update" if int(self.new_mode) else "remove"


def without_credentials(text: str) -> str:
    """The text, with the user, password and query taken out of each URL."""
    text = re.sub(r"(?<=://)(?:(?<!ssh://)|(?=[^/\s@]*:))\S*@", "", text)
    return re.sub(r"(://[^\s?]*)\?[^\s']*", r"\1", text)


def _cause(stderr: str) -> str:
    lines = (line.rpartition("\r")[2].strip() for line in stderr.replace("\r\n", "\n").split("\n"))
    noise = r"(remote: )?(hint:|\w+ objects:|Total |Delta |Cloning |To |Please make sure|and the )"
    told = [line for line in lines if line and not re.match(noise, line)]
    return without_credentials(" ".join(told[-4:])).rstrip(".")


class Repo:
    """`scratch` is a folder that lasts for one sync. `work_tree` is the vault unless given."""

    def __init__(
        self, vault: Vault, scratch: str | None, git_dir: str | None, work_tree: str | None = None
    ) -> None:
        self.vault, self.scratch, self.git_dir = vault, scratch, git_dir
        self.work_tree = work_tree or vault.root

    def attempt(
        self,
        *args: str,
        stdin: bytes = b"",
        index: str | None = None,
        into: IO[bytes] | None = None,
    ) -> Ran:
        env = {k: v for k, v in os.environ.items() if not re.fullmatch(_OF_ANOTHER_REPOSITORY, k)}
        env |= {**_NO_PROMPTS, "LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            env[f"GIT_{role}_NAME"] = self.vault.scope or self.vault.machine
            env[f"GIT_{role}_EMAIL"] = f"dil@{self.vault.machine}"
        if self.git_dir:
            env |= {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.work_tree}
        if index:
            env["GIT_INDEX_FILE"] = index
        command = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *args]
        try:
            with tempfile.TemporaryFile(dir=self.scratch) as given:
                given.write(stdin)
                given.seek(0)
                # With no terminal ssh cannot ask, and a kill of our group leaves no lock of git's.
                child = subprocess.Popen(
                    command,
                    cwd=self.work_tree if self.git_dir else self.scratch,
                    env=env,
                    stdin=given,
                    stdout=into or subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
        except FileNotFoundError:
            raise Missing("no-git", "git is not installed", "Install git 2.31 or later.") from None
        return _finish(child, SILENT_SECONDS if "--progress" in args else None)

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        index: str | None = None,
        into: IO[bytes] | None = None,
    ) -> str:
        ran = self.attempt(*args, stdin=stdin, index=index, into=into)
        if not ran.ok:
            remedy = "Mend that, and run the command again."
            raise Missing("git", f"git {args[0]} failed: {ran.cause}", remedy, self.vault.root)
        return ran.out

    def commit_of(self, name: str) -> str | None:
        return self.attempt("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").out or None

    def contains(self, commit: str | None, ancestor: str | None) -> bool:
        return ancestor is None or self.common_ancestor(commit, ancestor) == ancestor

    def common_ancestor(self, one: str | None, other: str | None) -> str | None:
        if one is None or other is None:
            return None
        return one if one == other else self.attempt("merge-base", one, other).out or None

    def tree_of(self, commit: str | None) -> str:
        """With no commit, the empty tree."""
        return self.run("rev-parse", f"{commit}^{{tree}}") if commit else self.run("mktree")

    def difference(self, old: str | None, new: str) -> list[Entry]:
        listed = self.run("diff-tree", "-r", "-z", "--no-renames", old or self.tree_of(None), new)
        found = re.findall(r":(\d+) (\d+) [^\0]*\0([^\0]*)\0", listed)
        return [Entry(path, old_mode, new_mode) for old_mode, new_mode, path in found]

    def index_of(self, commit: str) -> str:
        """A new index file that holds this commit's tree."""
        index = os.path.join(self.new_folder(), "index")
        self.run("read-tree", commit, index=index)
        return index

    def new_folder(self) -> str:
        return tempfile.mkdtemp(dir=self.scratch)


def joined(paths: Iterable[str]) -> bytes:
    """Paths for git's `-z --stdin`."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _finish(child: "subprocess.Popen[bytes]", patience: float | None) -> Ran:
    """Wait for git. A slow transfer goes on for as long as it reports progress."""
    heard = None
    with child:
        try:
            while True:
                try:
                    out, err = child.communicate(timeout=patience)
                except subprocess.TimeoutExpired as silence:
                    if silence.stderr == heard:
                        return Ran(False, "", f"no answer for {patience} seconds")
                    heard = silence.stderr
                else:
                    cause = _cause(err.decode(errors="replace"))
                    return Ran(not child.returncode, os.fsdecode(out or b"").rstrip("\n"), cause)
        finally:
            if child.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGTERM)
