"""Take a task so that no other agent does, and give it back."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, cast

from dil.errors import BadInput, Conflict, DilError, Refused
from dil.results import Receipt
from dil.tasks import change, edit, lease, queue, store
from dil.tasks.listing import TaskFilters, list_tasks
from dil.tasks.model import Task
from dil.tasks.store import TaskFile
from dil.vault import Vault, access, inputs
from dil.vault.transaction import Transaction, transact

Run = Callable[[Vault, str, Callable[[Transaction], Any]], Any]

_HOLDERS_NAMED = 3
_UNINVITED = lease.Invitation(
    False, "Take another. `dil task pickup ID --claim` takes one with a live handoff to you."
)


class Claimed(NamedTuple):
    id: str
    title: str
    path: str
    status: str
    owner: str
    claimed_by: str
    claimed_until: str
    taken_from: str | None  # the earlier claim, if this one replaced another's
    receipt: Receipt


def claim(
    vault: Vault,
    ref: str | None = None,
    *,
    length: str = lease.DEFAULT,
    filters: TaskFilters | None = None,
    reason: str = "dil task claim",
    run: Run | None = None,
) -> Claimed:
    """Take the named task, or the first ready one that meets `filters`, for a lease of `length`.

    `run` stands in for `transact` where something else, such as a push, decides the commit.
    """
    run = run or transact
    lease.new_claim(vault, length)
    reason = inputs.text(vault, reason, "the reason")
    if ref is None:
        return _claim_first(vault, length, filters, reason, run)
    located = store.locate(vault, ref)

    def plan(transaction: Transaction) -> Claimed:
        file = store.open_task(transaction, located)
        return _claimed(transaction, file.task, take(transaction, file, length, reason).task)

    return cast(Claimed, run(vault, "task claim", plan))


def _claim_first(
    vault: Vault, length: str, filters: TaskFilters | None, reason: str, run: Run
) -> Claimed:
    """The queue is read without the lock, so each of its tasks is looked at again under it."""
    caller = queue.taker(vault)
    tried: set[str] = set()

    def plan(transaction: Transaction) -> Claimed | None:
        for task_id in offered:
            try:
                file = store.open_task(transaction, task_id)
                if caller.is_offered(file.task):
                    taken = take(transaction, file, length, reason)
                    return _claimed(transaction, file.task, taken.task)
            except DilError as error:
                vault.report(f"Passed over {task_id}: {error.message}")
        return None

    while offered := [t.id for t in queue.ready(vault, filters, 0).tasks if t.id not in tried]:
        if claimed := run(vault, "task claim", plan):
            return cast(Claimed, claimed)
        tried.update(offered)
    raise _nothing_ready(vault, filters)


def _nothing_ready(vault: Vault, filters: TaskFilters | None) -> Conflict:
    still_open = list_tasks(vault, filters, limit=0).tasks
    held = [lease.described(task) for task in still_open if lease.is_held(task)]
    if not still_open:
        return Conflict("nothing-ready", "No task is open", "Add one with `dil task add TITLE`.")
    message = f"No task is ready for you: {len(still_open)} open, {len(held)} of them claimed"
    remedy = "Try again when one has ended or been released. `dil task list` shows them."
    return Conflict("nothing-ready", "; ".join([message, *held[:_HOLDERS_NAMED]]), remedy)


def take(
    transaction: Transaction,
    file: TaskFile,
    length: str,
    reason: str,
    invitation: lease.Invitation = _UNINVITED,
) -> TaskFile:
    """Stage a claim."""
    vault, task = transaction.vault, file.task
    if task.has_ended:
        remedy = "See what is free with `dil task ready`."
        raise Refused("ended", f"{task.id} is {task.status}", remedy, task.path)
    if not (_is_own_session(vault, task) and lease.holder(task)):
        reason += require_free(vault, task, invitation)
        if blockers := list(_unended_blockers(transaction, task)):
            message = f"{task.id} waits for {', '.join(blockers)}"
            remedy = "Finish what it waits for first, or take another: `dil task ready`."
            raise Refused("blocked", message, remedy, task.path)
    wanted = {"status": "in_progress", "owner": vault.actor, **lease.new_claim(vault, length)}
    return edit.set_fields(transaction, file, wanted, reason)[0]


def _is_own_session(vault: Vault, task: Task) -> bool:
    return vault.session is not None and task.claimed_by == lease.claimant(vault)


def require_free(vault: Vault, task: Task, invitation: lease.Invitation) -> str:
    """Refuse a task that is someone's. Returns what the log must add to the reason."""
    if queue.taker(vault).may_take(task) or (invitation.holds and not lease.is_held(task)):
        return f" (took over the expired lease of {task.claimed_by})" if lease.holder(task) else ""
    if lease.is_held(task):
        message, remedy = lease.described(task), "Take another: `dil task ready` lists them."
        if lease.holder(task) == vault.scope:
            remedy += " If you made that claim yourself, just go on working."
    else:
        message = f"{task.id} is {task.status} and belongs to {task.owner}"
        remedy = invitation.remedy
    if not vault.approved_by:
        raise Conflict("claimed", message, remedy, task.path)
    return access.require_approval(vault, message)


def _unended_blockers(transaction: Transaction, task: Task) -> Iterator[str]:
    for blocker in task.blocked_by:
        try:
            other = store.open_task(transaction, blocker, archived_too=True).task
        except (BadInput, Conflict) as error:
            yield f"{blocker} ({error.message})"
        else:
            if not other.has_ended:
                yield f"{blocker} ({other.status})"


def _claimed(transaction: Transaction, before: Task, task: Task) -> Claimed:
    if task == before:
        transaction.confirm(task.path)
    is_takeover = lease.holder(before) and not _is_own_session(transaction.vault, before)
    return Claimed(
        *(task.id, task.title, task.path, task.status, task.owner),
        *(task.claimed_by, task.claimed_until),
        before.claimed_by if is_takeover else None,
        transaction.receipt,
    )


def release(
    vault: Vault, ref: str, note: str = "", reason: str = "dil task release"
) -> change.Changed:
    """Put a task back in the queue: `assigned`, with its domain's default owner and no claim."""
    note, reason = inputs.text(vault, note, "the note"), inputs.text(vault, reason, "the reason")
    located = store.locate(vault, ref)
    caller = queue.taker(vault)

    def plan(transaction: Transaction) -> change.Changed:
        file = store.open_task(transaction, located)
        task, approval = file.task, ""
        if task.has_ended:
            message = f"{task.id} is {task.status}, so there is nothing to release"
            raise Refused("ended", message, "See what is free with `dil task ready`.", task.path)
        if not lease.is_held(task) and not caller.may_take(task):
            why = f"{task.id} belongs to {task.owner}"
            approval = access.require_approval(vault, why, task.path)
        if note:
            file = edit.add_note(transaction, file, note)
        wanted = {"status": "assigned", "owner": caller.default_owner(task), **lease.NO_CLAIM}
        staged = change.stage(transaction, file, wanted, reason + approval)
        return change.changed(transaction, *staged)

    return transact(vault, "task release", plan)
