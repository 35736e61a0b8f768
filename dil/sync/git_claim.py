"""A claim that is exclusive across machines, because the push decides.

The claim is pushed before it is written, and comes back as the remote's change. So one that loses,
or whose caller is killed or offline, leaves nothing on this machine to merge.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from dil.errors import Missing, Refused
from dil.sync import git_commit
from dil.sync.git_open import opened
from dil.sync.git_sync import Exchange
from dil.tasks.claims import Claimed, claim
from dil.vault import Vault
from dil.vault.transaction import Transaction

T = TypeVar("T")


def claim_synced(vault: Vault, ref: str | None = None, **options: Any) -> Claimed:
    """Sync, then claim as `claim` does with these options, against the remote's state."""
    with opened(vault) as repo:
        exchange = Exchange(repo)
        for _ in exchange.rounds():
            if vault.dry_run:
                return claim(vault, ref, **options)
            claimed, commit = _proposed(exchange, ref, options)
            if _has_won(exchange, commit):
                break
        exchange.merge(exchange.commit())
    return claimed._replace(receipt=exchange.merges[-1].reconciled.receipt or claimed.receipt)


def _proposed(exchange: Exchange, ref: str | None, options: dict[str, Any]) -> tuple[Claimed, str]:
    commits = []

    def stage(vault: Vault, operation: str, plan: Callable[[Transaction], T]) -> T:
        with exchange.committed() as head:
            transaction = Transaction(vault)
            result, texts = plan(transaction), transaction.staged()
        for path in filter(os.path.isabs, texts):
            message = f"{path} is outside the vault, so git cannot decide a claim on it"
            raise Refused("outside-vault", message, "Claim it without --sync.", path)
        # Two callers of one name in one second would else make the same commit, and both win.
        message = f"Claim a task on {vault.machine}\n\nAttempt: {os.urandom(8).hex()}"
        commits.append(git_commit.propose(exchange.repo, head, texts, message))
        return result

    return claim(exchange.repo.vault, ref, run=stage, **options), commits[-1]


def _has_won(exchange: Exchange, commit: str) -> bool:
    try:
        return exchange.push(commit)
    except Missing as error:
        error.remedy += " The claim may have arrived; after `dil sync`, the task shows its holder."
        raise
