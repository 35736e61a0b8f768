"""Exchange a vault's changes with its git remote: commit, fetch, merge, reconcile and push."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dil.errors import Conflict, Refused
from dil.results import Finding, Receipt
from dil.sync import git_commit, git_guards, git_merge, git_remote
from dil.sync.git_open import opened
from dil.sync.git_repo import Repo
from dil.sync.reconcile import Change
from dil.vault import Vault, journal
from dil.vault.lock import locked

ROUNDS = 30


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
