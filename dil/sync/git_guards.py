"""What must not reach the remote, where it could not be taken back."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from itertools import takewhile

from dil.errors import Refused
from dil.sync.git_repo import Repo
from dil.vault import layout, secrets

FEW_FILES = 4
_BINARY_PROBE = 8000  # as far as git looks for a NUL


def refuse_credentials(repo: Repo, commit: str, known: Sequence[str | None]) -> None:
    """Look at every version of every file that `commit` has and the `known` commits lack."""
    if repo.vault.allow_secret:
        return
    older = [name for name in known if name]

    def is_known(line: str) -> bool:
        search = ("grep", "--quiet", "--fixed-strings", "-f", "-", *older)
        return repo.attempt(*search, stdin=line.strip().encode()).ok

    for path, text in _new_texts(repo, commit, older):
        for secret in secrets.find(text):
            if older and all(map(is_known, _lines_of(secret, text))):
                continue
            remedy = (
                "Take it out of the file, and out of any commit that you made of it by hand."
                " If it is not real, pass --allow-secret."
            )
            message = f"Line {secret.line} of {path} holds {secret.kind}, so nothing was pushed"
            raise Refused("secret", message, remedy, path, line=secret.line)


def _lines_of(secret: secrets.Secret, text: str) -> Iterator[str]:
    """A private key's first line is that of any other, so it stands for the whole block."""
    first, *rest = text.split("\n")[secret.line - 1 :]
    yield first
    if "-----BEGIN " in first and "-----END " not in first:
        yield from filter(str.strip, takewhile(lambda line: "-----END " not in line, rest))


def _new_texts(repo: Repo, commit: str, known: list[str]) -> Iterator[tuple[str, str]]:
    listed = repo.run("rev-list", "--objects", commit, "--not", *known, "--")
    batch = "--batch=%(objecttype) %(objectsize) %(rest)"
    with tempfile.TemporaryFile(dir=repo.scratch) as objects:
        repo.run("cat-file", batch, stdin=os.fsencode(listed), into=objects)
        objects.seek(0)
        while header := objects.readline():
            kind, size, path = os.fsdecode(header[:-1]).split(" ", 2)
            data = objects.read(int(size) + 1)
            if kind == "blob" and b"\0" not in data[:_BINARY_PROBE]:
                yield path, data.decode(errors="replace")


def refuse_mass_deletion(repo: Repo, old: str, new: str) -> None:
    """A file that turns up under its name in another folder was moved, not deleted."""
    entries = repo.difference(old, new)
    arrived = {os.path.basename(entry.path) for entry in entries if entry.action == "create"}
    gone = {e.path for e in entries if e.action == "remove"}
    gone = {path for path in gone if os.path.basename(path) not in arrived}
    if len(gone) <= FEW_FILES:
        return
    every = repo.run("ls-tree", "-r", "-z", "--name-only", old).split("\0")[:-1]
    for paths in (list(filter(_is_record, every)), every):
        if (count := len(gone.intersection(paths))) > max(FEW_FILES, len(paths) / 2):
            message = f"This would delete {count} of {len(paths)} files, so nothing was pushed"
            remedy = (
                f"Bring them back with `git restore --overlay --source={old[:12]} PATH` in the"
                " vault. If you mean it, run `dil sync --allow-deletions`."
            )
            raise Refused("mass-deletion", message, remedy, repo.vault.root)


def _is_record(path: str) -> bool:
    return path.endswith(".md") and "/_meta/" not in path and not layout.is_bookkeeping(path)
