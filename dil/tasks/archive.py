"""Move tasks that ended long ago out of the way."""

import os
from datetime import date
from typing import NamedTuple

from dil import clock
from dil.markdown import frontmatter, tables
from dil.markdown.scalars import quoted
from dil.markdown.values import as_day
from dil.results import Finding, Receipt
from dil.tasks import ledger, table
from dil.tasks.model import Task, read_task
from dil.vault import Vault, cache, domains, layout
from dil.vault.transaction import Transaction, transact

_COLUMNS = ["task_id", "title", "status", "updated", "archived_date"]


class Move(NamedTuple):
    id: str
    previous_path: str
    path: str
    status: str
    updated: str
    age_days: int  # before the newest task of its domain


class Archived(NamedTuple):
    archived: list[Move]
    undated: list[str]  # ended tasks whose `updated` is no date
    problems: list[Finding]
    receipt: Receipt


def due_for_archive(tasks: list[Task], domain: domains.Domain) -> list[Move]:
    """The window trails the domain's newest task, so that a quiet domain is not emptied."""
    days = {task.path: date.fromisoformat(day) for task in tasks if (day := as_day(task.updated))}
    anchor = max(days.values(), default=date.min)
    return [
        Move(
            task.id,
            task.path,
            f"{domain.task_dir}/archived/{task.updated[:4]}/{os.path.basename(task.path)}",
            task.status,
            task.updated,
            age,
        )
        for task in tasks
        if task.has_ended and task.path in days
        if 0 < domain.archive_after_days <= (age := (anchor - days[task.path]).days)
    ]


def archive_tasks(vault: Vault) -> Archived:
    """Move the tasks that ended long before their domain's latest change."""

    def read(db: cache.Database) -> tuple[list[Task], list[Finding]]:
        return table.select(db), cache.problems(db, "tasks")

    tasks, problems = cache.read(vault, read, table.TASKS, among="tasks")
    troubled = {layout.conflict_original(problem.path) or problem.path for problem in problems}

    def plan(transaction: Transaction) -> Archived:
        result = Archived([], [], list(problems), transaction.receipt)
        for domain in domains.load(vault.root).values():
            own = [task for task in tasks if task.domain == domain.name]
            active = [task for task in own if not task.archived]
            if domain.archive_after_days > 0:
                result.undated.extend(
                    t.path for t in active if t.has_ended and not as_day(t.updated)
                )
            moved = [
                task
                for move in due_for_archive(active, domain)
                if move.previous_path not in troubled
                if (task := _move(transaction, move, domain.name, result))
            ]
            _index_years(transaction, domain.name, [t for t in own if t.archived] + moved)
        return result

    return transact(vault, "task archive", plan)


def _move(transaction: Transaction, move: Move, domain: str, result: Archived) -> Task | None:
    document = frontmatter.parse(transaction.read(move.previous_path) or "")
    task = read_task(move.path, domain, True, document)
    if (task.status, task.updated) != (move.status, move.updated):
        return None
    if transaction.exists(move.path):
        message = f"{move.previous_path} stays, because {move.path} exists"
        finding = Finding("error", "duplicate-id", move.path, None, message, "Run `dil reconcile`.")
        result.problems.append(finding)
        return None
    transaction.move(move.previous_path, move.path)
    if document.get("task_id"):
        ledger.put_in_index(transaction, move.path, document)
    result.archived.append(move)
    return task


def _index_years(transaction: Transaction, domain: str, archived: list[Task]) -> None:
    by_folder: dict[str, list[Task]] = {}
    for task in sorted(archived, key=lambda task: layout.natural_key(task.id)):
        by_folder.setdefault(os.path.dirname(task.path), []).append(task)
    for folder, tasks in by_folder.items():
        path, year, today = f"{folder}/index.md", os.path.basename(folder), clock.utc_today()
        old = {cells[0]: cells for _, cells in tables.rows(transaction.read(path) or "")}
        rows = [_COLUMNS] + [
            [task.id, task.title, task.status, task.updated, old.get(task.id, [today])[-1]]
            for task in tasks
        ]
        if rows != list(old.values()):
            rows.insert(1, ["---"] * len(_COLUMNS))
            header = {"title": quoted(f"{domain} archived tasks {year}"), "date": today}
            header |= {"category": "system", "memoryType": "index", "domain": domain}
            body = f"# {domain} archived tasks — {year}\n\n"
            body += "".join(f"{tables.render_row(row)}\n" for row in rows)
            transaction.write(
                path, frontmatter.render(header | {"status": "active"}, body), "index"
            )
