"""Exchange a vault's changes with its git remote: commit, fetch, merge, reconcile and push."""

import os
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape, glob
from typing import NamedTuple

from dil.errors import Conflict, Refused
from dil.results import Finding, Receipt
from dil.sync import git_commit, git_guards, git_merge, git_remote
from dil.sync.git_repo import Repo
from dil.sync.reconcile import Change
from dil.vault import Vault, files, journal
from dil.vault.lock import locked

ROUNDS = 30
# Git holds the lock of a ref for milliseconds, so one of this age was left by a crash.
_STALE_LOCK_SECONDS = 10


class Synced(NamedTuple):
    remote: str
    branch: str
    received: list[str]  # paths
    sent: list[str]
    changes: list[Change]
    unresolved: list[Finding]
    receipt: Receipt


def sync(vault: Vault, remote: str | None = None, *, allow_deletions: bool = False) -> Synced:
    """`remote` sets the vault up to sync with that URL, or changes its URL."""
    url = None if remote is None else git_remote.checked_url(vault, remote)
    with opened(vault, url) as repo:
        exchange = Exchange(repo, allow_deletions=allow_deletions)
        for head in exchange.rounds():
            if exchange.push(head):
                break
    merges, upstream = exchange.merges, exchange.upstream
    return Synced(
        upstream.url,
        upstream.branch,
        sorted({entry.path for merge in merges for entry in merge.received}),
        exchange.sent,
        [change for merge in merges for change in merge.reconciled.changes],
        merges[-1].reconciled.unresolved,
        [proof for merge in merges for proof in merge.reconciled.receipt],
    )


class Exchange:
    """One visit to the remote. The vault is locked for its local steps alone."""

    def __init__(self, repo: Repo, *, allow_deletions: bool = False) -> None:
        self.repo, self.allow_deletions = repo, allow_deletions
        self.upstream = git_remote.upstream_of(repo)
        self.theirs = repo.commit_of(self.upstream.tracking_ref)
        self.merges: list[git_merge.Merged] = []
        self.sent: list[str] = []
        self._refusals = 0

    @contextmanager
    def committed(self) -> Iterator[str]:
        """Commit the files, and hold the vault's lock so that they stay as HEAD has them."""
        vault = self.repo.vault
        if vault.dry_run:
            yield self._commit_files()
            return
        with locked(vault.lock_path, vault.lock_wait):
            journal.recover(vault)
            yield self._commit_files()

    def _commit_files(self) -> str:
        return git_commit.commit_files(self.repo, self.theirs, allow_deletions=self.allow_deletions)

    def commit(self) -> str:
        with self.committed() as head:
            return head

    def merge(self, head: str) -> str:
        """Merge the remote's latest commit, reconcile, and return the new HEAD."""
        if self.theirs not in (None, head):
            git_remote.require_vault(self.repo, self.upstream)
        self.merges.append(merged := git_merge.merge(self.repo, head, self.theirs))
        return self.commit() if merged.is_news or merged.reconciled.receipt else head

    def rounds(self) -> Iterator[str]:
        """HEAD, with the remote merged in, again after each race that the caller's push loses."""
        head = self.commit()
        self.theirs = git_remote.fetch(self.repo, self.upstream)
        for _ in range(ROUNDS):
            yield self.merge(head)
            head = self.commit()
        message = f"Other machines pushed first {ROUNDS} times in a row"
        raise Conflict("changed-meanwhile", message, "Run the command again.")

    def push(self, commit: str) -> bool:
        """Whether the remote has the commit now. If it has not, its news have been fetched."""
        repo, seen = self.repo, self.theirs
        if commit == seen:
            return True
        # A dry run has merged nothing, so its commit still starts from the common ancestor.
        base = repo.common_ancestor(commit, seen)
        git_guards.refuse_credentials(repo, commit, [seen])
        if base and not self.allow_deletions:
            git_guards.refuse_mass_deletion(repo, base, commit)
        self.sent = [entry.path for entry in repo.difference(base, commit)]
        if repo.vault.dry_run or not (cause := git_remote.push(repo, self.upstream, commit)):
            self.theirs = commit
            return True
        # Machines that lost together should not try again together.
        time.sleep(random.uniform(0, 0.2))
        self.theirs = git_remote.fetch(repo, self.upstream)
        # The winner of a race may not have finished its push, so one refusal proves nothing.
        self._refusals = self._refusals + 1 if self.theirs == seen else 0
        if self._refusals > 2:
            message = f"{self.upstream.url} refused the push: {cause}"
            raise Refused("push-refused", message, "Mend that, and run the command again.")
        # The answer may have been lost after the remote took it.
        return repo.contains(self.theirs, commit)


@contextmanager
def scratch_folder(vault: Vault) -> Iterator[str]:
    """Lets one sync run at a time, and clears away what a killed one left."""
    if vault.dry_run:
        with tempfile.TemporaryDirectory() as folder:
            yield folder
        return
    with locked(f"{vault.lock_path}-sync", vault.lock_wait):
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
    with scratch_folder(vault) as scratch:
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
    for lock in [*refs, *glob(f"{escape(own)}/HEAD.lock")]:
        if time.time() - os.path.getmtime(lock) > _STALE_LOCK_SECONDS:
            files.remove(lock)
    return Repo(repo.vault, repo.scratch, own)
