"""Every check there is, in one read."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dil.errors import DilError
from dil.markdown.links import link_key
from dil.overview import name_checks, own_file_checks, record_checks
from dil.results import Finding
from dil.sync import needed, reconcile, setup_checks
from dil.tasks import validate
from dil.vault import Vault, cache, domains, layout, refs, registries, stage
from dil.vault.note_table import NOTES

_GROUP_OF_CODE = {"secret": "credentials", "conflict-copy": "sync", "sync-leftover": "sync"}


class Group(NamedTuple):
    name: str
    errors: int
    warnings: int


class Diagnosis(NamedTuple):
    ok: bool
    errors: int
    warnings: int
    groups: list[Group]
    findings: list[Finding]  # in the order of `groups`, and in each with the errors first


def doctor(vault: Vault, of_hosts: Sequence[Finding] | None = None) -> Diagnosis:
    """Changes nothing. `of_hosts` are the findings on this machine's agent hosts, if any."""

    def check() -> dict[str, list[Finding]]:
        with cache.one_scan(vault) as scanned:
            return _by_group(scanned)

    found = validate.confirmed(vault, check, _needs_no_confirming)
    if of_hosts is not None:
        found["hosts"] = list(of_hosts)
    groups, findings = [], []
    for name, members in found.items():
        errors = sum(finding.severity == "error" for finding in members)
        groups.append(Group(name, errors, len(members) - errors))
        findings += sorted(members, key=lambda finding: finding.severity)
    errors = sum(group.errors for group in groups)
    return Diagnosis(not errors, errors, len(findings) - errors, groups, findings)


def _needs_no_confirming(found: dict[str, list[Finding]]) -> bool:
    """An error that spans files may be no more than another process's write in progress."""
    return not any(finding.severity == "error" for finding in found["tasks"])


def _by_group(vault: Vault) -> dict[str, list[Finding]]:
    validation = validate.check_once(vault)
    tasks = [finding for finding in validation.findings if finding.code != "no-tasks"]
    folders = name_checks.listing(vault)
    paths = [folder + entry.name for folder, entries in folders.items() for entry in entries]
    names = list(name_checks.findings(folders))
    try:
        domains.load(vault.root)
    except (DilError, OSError):
        # Without the domain registry there is no telling tasks from notes. `tasks` names it.
        return {"tasks": tasks, "names": names}

    def read(db: cache.Database) -> tuple[list[Finding], ...]:
        links, indexes = _broken_links(db, paths), own_file_checks.indexes(vault, db)
        return record_checks.stored(db), list(links), list(indexes), needed.conflicts(db)

    views = record_checks.FINDINGS, refs.NAMES, refs.LINKS, NOTES
    of_records, links, indexes, unresolved = cache.read(vault, read, *views)
    if needed.is_needed(vault, validation):
        unresolved += _beyond_reconcile(vault)
    return _regrouped(
        {
            "tasks": tasks,
            "notes": [*of_records, *_kept(vault)],
            "registries": [*registries.findings(vault), *own_file_checks.registries(vault)],
            "indexes": [*own_file_checks.unscanned(vault, paths), *indexes],
            "links": links,
            "names": names,
            "credentials": [],
            "sync": [*unresolved, *setup_checks.findings(vault)],
        }
    )


def _beyond_reconcile(vault: Vault) -> list[Finding]:
    """What a reconcile would leave waiting, without the conflicts that it has yet to write down."""
    try:
        unresolved = reconcile.preview(vault).unresolved
    except (DilError, OSError):
        # Whatever stops a reconcile is among the other findings, or is a write in progress.
        return []
    return [finding for finding in unresolved if finding.code != "unresolved-conflict"]


def _regrouped(found: dict[str, list[Finding]]) -> dict[str, list[Finding]]:
    """Each finding in the group of its kind, and once, though several checks may come upon it."""
    groups: dict[str, list[Finding]] = {name: [] for name in found}
    first_group: dict[tuple[str, str], str] = {}
    for name, findings in found.items():
        for finding in findings:
            if first_group.setdefault((finding.code, finding.path), name) == name:
                groups[_GROUP_OF_CODE.get(finding.code, name)].append(finding)
    return groups


def _broken_links(db: cache.Database, paths: list[str]) -> Iterator[Finding]:
    """`paths` are those of all files, since a link may lead to a picture or to an index."""
    sql = """SELECT path, written, line FROM links JOIN records USING (id)
        WHERE copy_of IS NULL AND NOT archived AND NOT EXISTS (
            SELECT 1 FROM names JOIN records AS target USING (id)
            WHERE names.name = links.name AND target.path NOT GLOB ?)
        ORDER BY path, line"""
    rows = db.execute(sql, (f"{layout.TRASH}/*",)).fetchall()
    others = (p for p in paths if not p.endswith(".md") or layout.is_bookkeeping(p))
    other_names = {link_key(tail) for path in others for tail in _tails(path)} if rows else set()
    for path, written, line in rows:
        if layout.is_shelved(path) or link_key(written) in other_names:
            continue
        # Obsidian can be set to write links relative to the note.
        if refs.targets(db, os.path.normpath(os.path.join(os.path.dirname(path), written))):
            continue
        if trashed := refs.targets(db, written, trashed=True):
            cause, remedy = "is in the trash", f"Remove the link, or `dil restore {trashed[0]}`."
        else:
            cause, remedy = "does not exist", "Correct the link, or write that note."
        message = f"{path} links to [[{written}]], which {cause}"
        yield Finding("warning", "broken-link", path, line, message, remedy)


def _tails(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def _kept(vault: Vault) -> Iterator[Finding]:
    for kept, meant_for in stage.kept(vault).items():
        message = f"{meant_for} changed before an interrupted write to it could be finished"
        remedy = f"The text of that write is in {kept}. Take what you need, then delete that file."
        yield Finding("warning", "kept-text", meant_for, None, message, remedy)
