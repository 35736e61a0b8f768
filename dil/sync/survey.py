"""Find every version of every file that a reconcile may change."""

import os
from collections.abc import Iterator, Mapping

from dil.markdown import frontmatter
from dil.markdown.document import Document, Fault
from dil.results import Finding
from dil.sync import blends, needed
from dil.sync.plan import Plan
from dil.sync.versions import OURS, THEIRS, Version, Versions, split
from dil.vault import cache, domains, layout, records
from dil.vault.domains import TaskFolder
from dil.vault.transaction import Transaction

_LEFT_ALONE = (*records.UNREADABLE, "header-too-large")


def survey(transaction: Transaction, contested: Mapping[str, Versions], settled: bool) -> Plan:
    vault = transaction.vault
    staged = {path for path in transaction.staged() if _is_seen(path)}
    known = domains.load(vault.root)
    plan = Plan(known, _folders(vault.root, known, [*staged, *contested]), settled)
    plan.may_be_blended = os.path.isdir(vault.path(".obsidian"))
    plan.found = cache.read(vault, _documents)
    archive_indexes = [f"{path}/index.md" for path, f in plan.folders.items() if f.archived]
    for path in {*needed.ledger_files(vault), *archive_indexes, *staged, *contested}:
        is_news = path in staged or path in contested
        content = transaction.read(path) if is_news else records.read_text(vault, path)
        if content is None:
            plan.found.pop(path, None)
        else:
            plan.found[path] = records.make(path, content, {}).document
    for path in sorted({*plan.found, *contested}):
        if path in contested:
            arrived = list(_from_git(path, contested[path]))
        else:
            from_git = THEIRS if path in staged else OURS if contested else ""
            side = "copy" if layout.conflict_original(path) else from_git
            arrived = [Version(path, plan.found[path], side)]
        for version in arrived:
            _add(plan, version)
    for path in plan.unreadable:
        plan.versions.pop(path, None)
    return plan


def _is_seen(path: str) -> bool:
    is_hidden = path.startswith(".") or "/." in os.path.dirname(path)
    return not is_hidden and (path.endswith(".md") or path.startswith(f"{layout.SHARED}/_meta/"))


def _documents(db: cache.Database) -> dict[str, Document]:
    rows = db.execute("SELECT id, path FROM records").fetchall()
    return {path: cache.record(db, record_id).document for record_id, path in rows}


def _folders(root: str, known: dict[str, domains.Domain], arriving: list[str]) -> list[TaskFolder]:
    """The task folders, with those that will exist only once the arriving files are written."""
    folders = {folder.path: folder for folder in domains.task_folders(root)}
    for path in sorted(set(map(os.path.dirname, arriving))):
        for name, domain in known.items():
            archived = os.path.dirname(path) == f"{domain.task_dir}/archived"
            if archived or path == f"{domain.task_dir}/active":
                folders.setdefault(path, TaskFolder(path, name, archived))
    rank = {name: number for number, name in enumerate(known)}
    return sorted(folders.values(), key=lambda f: (rank[f.domain], f.archived, f.path))


def _from_git(path: str, versions: Versions) -> Iterator[Version]:
    base = None if versions.base is None else frontmatter.parse(versions.base)
    for side, text in ((OURS, versions.ours), (THEIRS, versions.theirs)):
        if text is not None:
            yield Version(path, frontmatter.parse(text), side, base)


def _add(plan: Plan, version: Version) -> None:
    path = layout.conflict_original(version.path) or version.path
    if plan.may_be_blended and plan.folder_of(path):
        version = version._replace(document=blends.with_header_closed(version.document))
    fault = next((f for f in version.document.faults if f.code in _LEFT_ALONE), None)
    within = None if fault else split(version)
    if within is not None:
        plan.versions.setdefault(path, []).extend(within)
        return
    remedy = "Keep one side of each conflict, or both, and delete the markers."
    fault = fault or Fault("conflict-markers", 1, "has conflict markers that do not pair", remedy)
    message = f"{version.path} {fault.message}, so it was left alone"
    plan.unreadable.add(path)
    plan.unresolved.append(
        Finding("warning", fault.code, version.path, fault.line, message, fault.remedy)
    )
