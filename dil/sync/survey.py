"""Find every version of every file that a reconcile may change."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping

from dil.errors import DilError
from dil.markdown import frontmatter
from dil.markdown.document import Fault
from dil.markdown.text import BOM
from dil.results import Finding
from dil.sync import blends, needed, registries, resting
from dil.sync.plan import Plan
from dil.sync.versions import OURS, THEIRS, Version, Versions, split
from dil.vault import cache, domains, layout, records
from dil.vault.domains import TaskFolder
from dil.vault.transaction import Transaction

_LEFT_ALONE = (*records.UNREADABLE, "header-too-large")


def survey(transaction: Transaction, contested: Mapping[str, Versions], settled: bool) -> Plan:
    vault, plan = transaction.vault, Plan(settled)
    plan.may_be_blended = os.path.isdir(vault.path(".obsidian"))
    plan.resting, plan.found = cache.read(vault, resting.resting_and_others, *resting.VIEWS)
    staged = {path for path in transaction.staged() if _is_seen(path)}

    def read(path: str) -> None:
        is_news = path in staged or path in contested
        content = transaction.read(path) if is_news else records.read_text(vault, path)
        plan.resting.pop(path, None)
        if content is None:
            plan.found.pop(path, None)
        else:
            plan.found[path] = records.make(path, content, {}).document

    def add_versions(paths: Iterable[str]) -> None:
        for path in sorted(paths):
            from_git = THEIRS if path in staged else OURS if contested else ""
            side = "copy" if layout.conflict_original(path) else from_git
            both = _from_git(path, contested[path]) if path in contested else None
            for version in both or [Version(path, plan.found[path], side)]:
                _add(plan, version)
        for path in plan.unreadable:
            plan.versions.pop(path, None)

    def wake(paths: Iterable[str]) -> None:
        for path in (woken := plan.resting.keys() & paths):
            read(path)
        add_versions(woken & plan.found.keys())

    on_disk = domains.task_folders(vault.root)
    archive_indexes = [f"{folder.path}/index.md" for folder in on_disk if folder.archived]
    for path in {*needed.ledger_files(vault), *archive_indexes, *staged, *contested}:
        read(path)
    for path in plan.resting.keys() & map(layout.conflict_original, [*plan.found, *contested]):
        read(path)
    add_versions({*plan.found, *contested})
    plan.wake, plan.domains = wake, _merged_domains(plan, vault.root)
    if plan.domains != domains.load(vault.root):
        # What was a note may be in a task folder now.
        wake(plan.resting)
    plan.folders = _folders(plan, on_disk)
    return plan


def survey_of_domains(transaction: Transaction) -> Plan:
    """Only the domain registry, merged. While it holds markers, nothing else can be read."""
    plan, path = Plan(settled=False), layout.DOMAIN_REGISTRY
    plan.found[path] = frontmatter.parse(transaction.read(path) or "")
    _add(plan, Version(path, plan.found[path]))
    if path in plan.versions:
        registries.plan_other(plan, path)
    return plan


def _merged_domains(plan: Plan, root: str) -> dict[str, domains.Domain]:
    """Their registry is merged first, since a domain may arrive together with its tasks."""
    if layout.DOMAIN_REGISTRY in plan.versions:
        registries.plan_other(plan, layout.DOMAIN_REGISTRY)
        del plan.versions[layout.DOMAIN_REGISTRY]
    text = (plan.text(layout.DOMAIN_REGISTRY) or "").removeprefix(BOM)
    try:
        return domains.of(root, json.loads(text))
    except (ValueError, DilError):
        return domains.load(root)


def _is_seen(path: str) -> bool:
    is_hidden = path.startswith(".") or "/." in os.path.dirname(path)
    return not is_hidden and (path.endswith(".md") or path.startswith(f"{layout.SHARED}/_meta/"))


def _folders(plan: Plan, on_disk: list[TaskFolder]) -> dict[str, TaskFolder]:
    """The task folders in their order, with those that this merge is only now bringing."""
    folders = {folder.path: folder for folder in on_disk if folder.domain in plan.domains}
    for path in {path.rpartition("/")[0] for path in plan.versions}:
        for name, domain in plan.domains.items():
            archived = os.path.dirname(path) == f"{domain.task_dir}/archived"
            if archived or path == f"{domain.task_dir}/active":
                folders.setdefault(path, TaskFolder(path, name, archived))
    rank = {name: number for number, name in enumerate(plan.domains)}
    ordered = sorted(folders.values(), key=lambda f: (rank[f.domain], f.archived, f.path))
    return {folder.path: folder for folder in ordered}


def _from_git(path: str, versions: Versions) -> Iterator[Version]:
    base = None if versions.base is None else frontmatter.parse(versions.base)
    for side, text in ((OURS, versions.ours), (THEIRS, versions.theirs)):
        if text is not None:
            yield Version(path, frontmatter.parse(text), side, base)


def _add(plan: Plan, version: Version) -> None:
    path = layout.conflict_original(version.path) or version.path
    if plan.may_be_blended and "\ntask_schema:" in version.document.text:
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
