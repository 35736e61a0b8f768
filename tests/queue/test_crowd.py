"""Real processes. They are forked, which spares each its own start-up."""

import multiprocessing
import random
import time

import dil
from dil.tasks import create, ledger
from dil.tasks.claims import claim
from dil.vault.layout import TASK_LOG
from dil.vault.transaction import transact

PROCESSES = 16
forking = multiprocessing.get_context("fork")


def crowd(work):
    """What each of the processes returns. They start together."""
    start, results = forking.Barrier(PROCESSES), forking.SimpleQueue()

    def run():
        start.wait()
        try:
            results.put(work())
        except Exception as error:
            results.put(repr(error))

    processes = [forking.Process(target=run) for _ in range(PROCESSES)]
    for process in processes:
        process.start()
    returned = [results.get() for _ in processes]
    for process in processes:
        process.join()
    return returned


def test_of_many_callers_with_one_name_exactly_one_wins(vault):
    task = dil.add_task(vault, dil.NewTask("Replace the router")).id

    def try_to_claim():
        try:
            return claim(vault, task).id
        except dil.Conflict as error:
            return error.message.partition(" until")[0]

    lost = f"{task} is claimed by laptop/codex"
    assert sorted(crowd(try_to_claim)) == [task] + [lost] * (PROCESSES - 1)


def test_sixteen_processes_drain_a_queue_with_dependencies(vault, root):
    chance, blockers = random.Random(5), {}

    def fill(transaction):
        for number in range(200):
            before = chance.sample(list(blockers), min(number, chance.randrange(4)))
            priority = chance.choice(["low", "normal", "high"])
            new = dil.NewTask(f"Step {number}", priority=priority, blocked_by=before)
            blockers[create.stage(transaction, create.checked(vault, new), "test").id] = before

    transact(vault, "fill", fill)

    def drain():
        mine = []
        while True:
            try:
                mine.append(claim(vault).id)
            except dil.Conflict:
                if not dil.list_tasks(vault).total:
                    return mine
                time.sleep(0.1)
            else:
                dil.finish_task(vault, mine[-1])

    claimed = crowd(drain)

    assert sorted(task for mine in claimed for task in mine) == sorted(blockers), claimed
    steps = list(ledger.transitions((root / TASK_LOG).read_text()))
    assert len(steps) == 2 * len(blockers)
    when = {(step.task_id, step.new): step.offset for step in steps}
    for task, before in blockers.items():
        assert all(when[blocker, "done"] < when[task, "in_progress"] for blocker in before)
    assert dil.validate(vault).ok
