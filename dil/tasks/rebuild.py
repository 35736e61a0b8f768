"""Derive the task index and the counter from the task files."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dil import clock
from dil.markdown import tables
from dil.markdown.text import in_style_of, terminated
from dil.results import Finding, Receipt
from dil.tasks import counter, ledger, table
from dil.vault import Vault, cache, domains, files, layout, locate
from dil.vault.domains import Domain, TaskFolder
from dil.vault.transaction import Transaction, transact


class Listed(NamedTuple):
    """A task file, as far as the index needs it."""

    path: str
    id: str  # from its header, else from its name
    row: str | None  # from `model.index_row`; None if the header gives no id


class Rebuilt(NamedTuple):
    path: str
    tasks: int
    next_ids: dict[str, int | None]  # by prefix
    problems: list[Finding]
    receipt: Receipt


def blank(path: str) -> str:
    # Not dated today, so that every machine derives the same bytes.
    return files.read_text(locate.shipped(path)) or ""


def index_text(current: str | None, tasks: Iterable[Listed], folders: Sequence[TaskFolder]) -> str:
    """The index with one row an id, in discovery order. The text around its table is kept.

    A file that cannot be read is not a deleted one, so it keeps the row that it has.
    """
    place = {folder.path: number for number, folder in enumerate(folders)}

    def discovery(task: Listed) -> tuple[int, str, str]:
        folder, _, name = task.path.rpartition("/")
        return place.get(folder, len(place)), layout.natural_key(name), task.path

    template = blank(layout.TASK_INDEX)
    frame = terminated(current if current and current.strip() else template)
    above, below = tables.around_rows(frame)
    rows: dict[str, str] = {}
    for task in sorted(tasks, key=discovery):
        kept = (c for _, c in tables.rows_with(current or "", task.id) if c[0] == task.id)
        if row := task.row or next(map(tables.render_row, kept), None):
            rows.setdefault(task.id, row)
    body = template[template.index("|") :] + "\n".join([*rows.values(), ""])
    return above + in_style_of(frame, body) + below


def mended_index(
    current: str | None, tasks: Iterable[Listed], folders: Sequence[TaskFolder]
) -> str:
    """As `index_text`, but an index with the right rows keeps its order and its padding."""
    derived = index_text(current, tasks, folders)
    # Hashes stand for the rows, whose cells would take several times the memory of the text.
    found, wanted = (
        sorted(hash(tuple(cells)) for _, cells in tables.rows(text))
        for text in (current or "", derived)
    )
    return current if current and found == wanted else derived


def counter_text(
    current: str | None, known: Iterable[Domain], task_ids: Iterable[str], log: str
) -> str:
    """The counter, with each number that fails validation set above every id that was made."""
    text = current if current and current.strip() else blank(layout.TASK_COUNTER)
    listed = "\n".join(["", *task_ids, ""])
    for domain in known:
        if domain.automatic and (prefix := domain.prefix):
            numbers = re.findall(rf"\n{re.escape(prefix)}-([0-9]{{1,18}})(?=\n)", listed)
            top, made = max(map(int, numbers), default=0), ledger.created_numbers(log, prefix)
            stored, highest = counter.read(text), max([top, *made])
            if prefix not in stored and prefix != counter.MAIN_PREFIX and not highest:
                continue
            next_id = stored.get(prefix)
            if next_id is None or not counter.is_sound(prefix, next_id, top, next_id - 1 in made):
                next_id = highest + 1 if highest else counter.FIRST_ID
                text = counter.write(text, prefix, domain.name, next_id)
    return text


def rebuild_index(vault: Vault) -> Rebuilt:
    """Write the index again, and the counter where it is wrong."""
    # Filling the cache can take long, so that is done before the lock is taken.
    cache.read(vault, table.count, table.TASKS, among="tasks")

    def plan(transaction: Transaction) -> Rebuilt:
        tasks, problems = cache.read(vault, _listed, table.TASKS, among="tasks")
        task_ids = {task.id for task in tasks}
        old_index, old_counter = map(transaction.read, (layout.TASK_INDEX, layout.TASK_COUNTER))
        log = vault.read(layout.TASK_LOG) or ""
        for task_id in _known_only_to_the_index(old_index or "", old_counter or "", log, task_ids):
            row = (task_id, "create", "its file is gone, and its id stays in use")
            ledger.log(transaction, clock.timestamp(), "rebuild_task_index", row)
            log += tables.render_row(row)
        index = index_text(old_index, tasks, domains.task_folders(vault.root))
        counted = counter_text(old_counter, domains.load(vault.root).values(), task_ids, log)
        transaction.write(layout.TASK_INDEX, index, "index")
        transaction.write(layout.TASK_COUNTER, counted, "counter")
        next_ids = counter.read(counted)
        return Rebuilt(layout.TASK_INDEX, len(tasks), next_ids, problems, transaction.receipt)

    return transact(vault, "rebuild index", plan, undoable=False)


def _listed(db: cache.Database) -> tuple[list[Listed], list[Finding]]:
    rows = db.execute("SELECT path, id, index_row FROM tasks")
    return list(map(Listed._make, rows)), cache.problems(db, "tasks")


def _known_only_to_the_index(index: str, counted: str, log: str, task_ids: set[str]) -> list[str]:
    """The ids that the counter gave out last, where dropping their rows would free them."""
    last = {prefix: n - 1 for prefix, n in counter.read(counted).items() if n}
    return [
        task_id
        for prefix, number in last.items()
        if (task_id := f"{prefix}-{number}") not in task_ids
        and any(cells[0] == task_id for _, cells in tables.rows_with(index, task_id))
        and number not in ledger.created_numbers(log, prefix)
    ]
