"""Repair the ledger from its files: survey, plan, then apply in one transaction.

The plan depends on the files alone, never on this machine's clock or name, so machines that hold
the same files write the same bytes.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from dil.markdown import sections
from dil.results import Finding, Receipt
from dil.sync import indexes, lost_notes, needed, notes, registries, resting
from dil.sync.plan import Change, Plan
from dil.sync.survey import survey, survey_of_domains
from dil.sync.tasks import TaskRepair
from dil.sync.versions import Versions
from dil.vault import Vault, cache, layout, scopes
from dil.vault.transaction import Transaction, transact

__all__ = ["Change", "Reconciled", "prepare", "preview", "reconcile", "stage"]


class Reconciled(NamedTuple):
    changes: list[Change]
    unresolved: list[Finding]  # what waits for a sync to finish, or for a person
    receipt: Receipt


def reconcile(vault: Vault, *, settled: bool = False, renumber: bool = True) -> Reconciled:
    """Merge what a sync left, and adopt hand edits.

    `settled` says that nothing more will arrive, so the files are taken as they are. Without
    `renumber`, tasks that share an id are only reported.
    """
    vault = copy(vault)
    # Every line that is written is in the vault already; `dil doctor` names credentials.
    vault.allow_secret = True
    first = Reconciled([], [], [])
    if sections.conflict_marker(vault.read(layout.DOMAIN_REGISTRY) or ""):
        first = transact(
            vault, "reconcile", lambda t: _apply(t, survey_of_domains(t)), undoable=False
        )
        if vault.dry_run or not first.changes:
            return first
    prepare(vault)

    def plan(transaction: Transaction) -> Reconciled:
        return stage(transaction, settled=settled, renumber=renumber)

    rest = transact(vault, "reconcile", plan, undoable=False)
    return Reconciled(first.changes + rest.changes, rest.unresolved, first.receipt + rest.receipt)


def prepare(vault: Vault) -> None:
    """Fill the cache for `stage`. That can take long, so it is done before the lock is taken."""
    cache.read(vault, lambda _db: None, *resting.VIEWS)


def preview(vault: Vault) -> Reconciled:
    """What `reconcile` would do. It takes no lock and writes nothing."""
    vault = copy(vault)
    vault.dry_run = True
    return reconcile(vault)


def stage(
    transaction: Transaction,
    *,
    settled: bool = False,
    renumber: bool = True,
    versions: Mapping[str, Versions] | None = None,
) -> Reconciled:
    """Add the repairs to a transaction. `versions` are the files that both sides of git changed."""
    vault, contested = transaction.vault, versions or {}
    plan = survey(transaction, contested, settled or bool(contested))
    if layout.TASK_LOG not in plan.unreadable:
        # A git merge is settled too, but only the person's word puts a note back.
        _plan_tasks(plan, may_renumber=renumber, may_restore=settled and versions is None)
    _plan_the_rest(plan)
    _keep_unmerged(plan, contested)
    indexes.derive_scope_indexes(plan, scopes.all_scopes(vault))
    for path in sorted({*plan.found, *plan.texts}):
        if needed.CONFLICT_HEADING in (plan.text(path) or "") and (document := plan.document(path)):
            plan.unresolved += needed.conflicts_in(path, document)
    return _apply(transaction, plan)


def _plan_tasks(plan: Plan, *, may_renumber: bool, may_restore: bool) -> None:
    copies = lost_notes.copies(plan)
    tasks = TaskRepair(plan, wanted=copies)
    tasks.run(may_renumber=may_renumber)
    lost_notes.plan_lost_notes(plan, tasks, copies, may_restore=may_restore)
    indexes.derive_task_index(plan, tasks.entries, tasks.waiting)


def _plan_the_rest(plan: Plan) -> None:
    notes.wake_moves(plan)
    records = []
    for path in sorted(plan.versions):
        is_in_task_folder = plan.folder_of(path) is not None
        if path.endswith((f"/{layout.SCOPE_LOG}", f"/{layout.KEPT_NOTES}")):
            indexes.unite_scope_log(plan, path)
        elif path.endswith((f"/{layout.SCOPE_INDEX}", "/index.md")) and layout.is_bookkeeping(path):
            indexes.unite_index(plan, path)
        elif not path.endswith(".md"):
            registries.plan_other(plan, path)
        elif not is_in_task_folder and path not in needed.OF_TASKS:
            records.append(path)
    notes.plan_notes(plan, records)


def _keep_unmerged(plan: Plan, contested: Mapping[str, Versions]) -> None:
    """The remote's version of a file that could not be merged is on no disk yet."""
    for path, (_, ours, theirs) in contested.items():
        if path not in plan.texts and theirs is not None:
            if ours is None:
                plan.put(path, theirs, "merge", "was deleted here, but edited on the remote")
            else:
                registries.keep_beside(plan, path, theirs)


def _apply(transaction: Transaction, plan: Plan) -> Reconciled:
    actions = {c.path: c.action for c in plan.changes if c.action in ("index", "log", "counter")}
    for path, text in sorted(plan.texts.items()):
        found = plan.found[path].text if path in plan.found else None
        if text == found:
            if path in plan.heirs and not transaction.vault.dry_run:
                # A version that won elsewhere may be on its way to replace this file, which is now
                # the only one with its text. A sync engine keeps both if this one is newer.
                # One that git is only now bringing will be new anyway.
                with suppress(FileNotFoundError):
                    os.utime(transaction.vault.real(path))
            continue
        transaction.expect(path, found)
        if text is None:
            transaction.remove(path)
        else:
            transaction.write(path, text, actions.get(path))
    return Reconciled(plan.changes, plan.unresolved, transaction.receipt)
