"""Every check there is, in one read."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dil.errors import DilError
from dil.markdown.links import link_key
from dil.overview import name_checks, own_file_checks, record_checks
from dil.results import Finding
from dil.sync import setup_checks
from dil.tasks import validate
from dil.vault import Vault, cache, domains, layout, refs, registries, stage
from dil.vault.note_table import NOTES

# The findings that say the same whichever check made them.
_ONCE_PER_FILE = ("conflict-copy", "conflict-markers", "not-utf8", "too-large", "not-a-file")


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
    found = validate.confirmed(vault, lambda: _by_group(vault), _needs_no_confirming)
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
    tasks = [f for f in validate.check_once(vault).findings if f.code != "no-tasks"]
    folders = name_checks.listing(vault)
    paths = [folder + entry.name for folder, entries in folders.items() for entry in entries]
    try:
        domains.load(vault.root)
    except DilError:
        # Without the domain registry there is no telling tasks from notes. `tasks` names it.
        return {"tasks": tasks, "names": list(name_checks.findings(folders))}

    def read(db: cache.Database) -> tuple[list[Finding], ...]:
        indexes = own_file_checks.indexes(vault, db)
        return record_checks.stored(db), list(_broken_links(db, paths)), list(indexes)

    views = record_checks.FINDINGS, refs.NAMES, refs.LINKS, NOTES
    of_records, links, indexes = cache.read(vault, read, *views)
    of_files = [*of_records, *own_file_checks.unscanned(vault, paths)]
    names = list(name_checks.findings(folders))
    is_of_sync = ("conflict-copy", "sync-leftover")
    groups = {
        "tasks": tasks,
        "notes": [*(f for f in of_files if f.code != "secret"), *_kept(vault)],
        "registries": [*own_file_checks.registries(vault), *registries.findings(vault)],
        "indexes": indexes,
        "links": links,
        "names": [finding for finding in names if finding.code not in is_of_sync],
        "credentials": [finding for finding in of_files if finding.code == "secret"],
        "sync": [*(f for f in names if f.code in is_of_sync), *setup_checks.findings(vault)],
    }
    seen: set[tuple[str, str]] = set()
    return {name: list(_unseen(members, seen)) for name, members in groups.items()}


def _unseen(findings: Iterable[Finding], seen: set[tuple[str, str]]) -> Iterator[Finding]:
    for finding in findings:
        if finding.code not in _ONCE_PER_FILE or (finding.code, finding.path) not in seen:
            seen.add((finding.code, finding.path))
            yield finding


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
