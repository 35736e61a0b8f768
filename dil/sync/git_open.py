"""Open a vault's git repository for one sync, or set it up."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape, glob

from dil.errors import Refused
from dil.sync import git_remote
from dil.sync.git_repo import Repo
from dil.vault import Vault, files, layout, stage
from dil.vault.lock import locked

# Git holds the lock of a ref for milliseconds, so one of this age was left by a crash.
_STALE_LOCK_SECONDS = 3


@contextmanager
def _scratch_folder(vault: Vault) -> Iterator[str]:
    """Lets one sync run at a time, and clears away what a killed one left."""
    if vault.dry_run:
        with tempfile.TemporaryDirectory() as folder:
            yield folder
        return
    with locked(vault.real(f"{layout.STATE}/lock-sync"), vault.lock_wait):
        stage.prepare(vault)
        parent = vault.state_path("git")
        shutil.rmtree(parent, ignore_errors=True)
        files.make_folder(parent)
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            yield folder


@contextmanager
def opened(vault: Vault, url: str | None = None) -> Iterator[Repo]:
    """The vault's own repository, never one around it. With `url`, it is set up first."""
    dot_git = vault.path(".git")
    if not os.path.exists(dot_git) and url is None:
        raise git_remote.not_set_up(vault)
    with _scratch_folder(vault) as scratch:
        repo = Repo(vault, scratch, dot_git)
        if url and not os.path.exists(dot_git):
            cloned, upstream = git_remote.clone(repo, url)
            git_remote.require_vault(cloned, upstream)
            if vault.dry_run:
                repo = Repo(vault, scratch, cloned.git_dir)
            else:
                os.rename(str(cloned.git_dir), dot_git)
        else:
            repo = _existing(repo)
            if url:
                git_remote.point_at(repo, url)
        yield repo


def _existing(repo: Repo) -> Repo:
    """A dry run gets a copy, which borrows the objects and takes every change."""
    places = ("--path-format=absolute", "--git-common-dir", "--git-dir")
    common, own = repo.run("rev-parse", *places).split("\n")
    if {"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"} & set(os.listdir(own)):
        message = "A merge that was started with git itself is not finished"
        remedy = "Run `git merge --abort` in the vault; `dil sync` then merges for you."
        raise Refused("git-busy", message, remedy, repo.vault.root)
    if repo.vault.dry_run:
        twin = repo.new_folder()
        for folder in dict.fromkeys([common, own]):
            borrowed = shutil.ignore_patterns("objects", "commondir", "*.lock", "*.ipc")
            shutil.copytree(folder, twin, ignore=borrowed, dirs_exist_ok=True)
        files.replace(f"{twin}/objects/info/alternates", os.fsencode(f"{common}/objects\n"))
        return Repo(repo.vault, repo.scratch, twin)
    refs = glob(f"{escape(common)}/refs/**/*.lock", recursive=True)
    for lock in [*refs, f"{own}/HEAD.lock", f"{common}/config.lock"]:
        _outwait(lock)
    return Repo(repo.vault, repo.scratch, own)


def _outwait(lock: str) -> None:
    """Wait for one of git's short locks to go, and remove it if its holder is dead."""
    with suppress(FileNotFoundError):
        while abs(time.time() - os.path.getmtime(lock)) < _STALE_LOCK_SECONDS:
            time.sleep(0.05)
        files.remove(lock)
