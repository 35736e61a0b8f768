"""The checks of `dil doctor` on the vault's own files: indexes, logs and registries."""

import os
from collections.abc import Iterator
from datetime import date

from dil.errors import DilError
from dil.markdown import sections, tables
from dil.markdown.document import Fault
from dil.markdown.values import as_key, as_word
from dil.memory.notes import holds_tasks
from dil.overview.record_checks import credentials
from dil.results import Finding
from dil.sync.indexes import needs_row
from dil.tasks import reminders
from dil.tasks.file_rules import RECONCILE
from dil.vault import Vault, cache, domains, layout, records, schemas, scopes


def _text(vault: Vault, path: str) -> str:
    """Empty if it cannot be read, which another check reports."""
    text = records.read_text(vault, path)
    return text if isinstance(text, str) else ""


def unscanned(vault: Vault, paths: list[str]) -> Iterator[Finding]:
    """Whether the files that are no records can be read, are merged, and hold no credential."""
    for path in sorted(path for path in paths if _is_own(path)):
        text = records.read_text(vault, path)
        if isinstance(text, Fault):
            yield records.finding(path, text)._replace(severity="error")
        elif text:
            yield from credentials(path, text)
            if line := sections.conflict_marker(text):
                message = f"{path} has unmerged conflict markers"
                yield Finding("error", "conflict-markers", path, line, message, RECONCILE)


def _is_own(path: str) -> bool:
    if path.endswith(".md"):
        return layout.is_bookkeeping(path)
    return path.startswith(f"{layout.SHARED}/_meta/") and path.endswith((".json", ".conf"))


def indexes(vault: Vault, db: cache.Database) -> Iterator[Finding]:
    """Whether each scope's index lists its notes, once each, and no others. Needs NOTES."""
    for scope in scopes.all_scopes(vault):
        index = f"{scope}/{layout.SCOPE_INDEX}"
        sql = "SELECT path, record FROM notes WHERE path > ? AND path < ? ORDER BY path"
        notes = {as_key(row[0]): row for row in db.execute(sql, (f"{scope}/", f"{scope}0"))}
        listed = set()
        for line, (path, *_) in tables.rows(_text(vault, index)):
            if (key := as_key(path)) in listed:
                message = f"{index} lists {path} twice"
                yield Finding("warning", "index-duplicate", index, line, message, RECONCILE)
            elif (
                path.endswith(".md") and key not in notes and not os.path.lexists(vault.path(path))
            ):
                message = f"{index} lists {path}, which does not exist"
                yield Finding("warning", "index-orphan", index, line, message, RECONCILE)
            listed.add(key)
        for key, (path, record_id) in notes.items():
            if key not in listed and _needs_a_row(vault, cache.record(db, record_id)):
                message = f"{path} is not listed in {index}"
                yield Finding("warning", "not-indexed", path, None, message, RECONCILE)


def _needs_a_row(vault: Vault, record: records.Record) -> bool:
    path = record.path
    return needs_row(path, record.document) and not holds_tasks(vault, os.path.dirname(path))


def registries(vault: Vault) -> Iterator[Finding]:
    yield from _domain_registry(vault)
    yield from _project_registry(vault)
    for row in reminders.recurring(_text(vault, layout.RECURRING), date.today()):
        if isinstance(row, Finding):
            yield row


def _domain_registry(vault: Vault) -> Iterator[Finding]:
    path = layout.DOMAIN_REGISTRY
    try:
        domains.registered(vault.root)
    except DilError as error:
        yield Finding("warning", error.code, path, None, error.message, error.remedy)
        return
    for violation in schemas.violations("domain-registry", domains.read_json(vault.path(path))):
        message = f"{path} is not valid: {violation.message}"
        remedy = "Correct it; schema/domain-registry.schema.json gives the form."
        yield Finding("warning", "bad-registry", path, None, message, remedy)


def _project_registry(vault: Vault) -> Iterator[Finding]:
    path, slugs = layout.PROJECT_REGISTRY, set()
    for line, row in tables.keyed_rows(_text(vault, path), "slug"):
        slug = row["slug"].strip("`")
        clean = row | {"slug": slug, "status": as_word(row.get("status") or "active")}
        causes = [violation.message for violation in schemas.violations("project", clean)]
        if slug in slugs:
            causes.append(f"{slug} has an earlier row")
        slugs.add(slug)
        if causes and any(row.values()):
            message = f"{path} has a faulty row: {'; '.join(causes)}"
            remedy = "Correct it; schema/project.schema.json gives the form."
            yield Finding("warning", "bad-registry", path, line, message, remedy)
