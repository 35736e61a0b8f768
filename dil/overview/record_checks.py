"""The checks of `dil doctor` that need only one file. Their findings are kept in the cache."""

import re
from collections.abc import Iterator

from dil.markdown.document import Document
from dil.markdown.sections import prose_lines
from dil.markdown.text import line_at
from dil.markdown.values import possible_days
from dil.results import Finding
from dil.vault import cache, inputs, layout, records, schemas, secrets
from dil.vault.records import Record

_PLACEHOLDER = (
    r"`[^`]*`|(\bTBD\b|<(?:machine|assistant|agent|owner|project|title|date|[A-Z_]{4,})>)"
)


def _add(db: cache.Database, record_id: int, record: Record) -> None:
    rows = [(record_id, *finding) for finding in _findings(record)]
    db.executemany("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


FINDINGS = cache.View(
    "findings",
    [
        f"CREATE TABLE findings (record INTEGER, {', '.join(Finding._fields)})",
        "CREATE INDEX findings_by_record ON findings (record)",
    ],
    _add,
    "DELETE FROM findings WHERE record = old.id",
)


def stored(db: cache.Database) -> list[Finding]:
    """Needs the view FINDINGS."""
    sql = f"SELECT {', '.join(Finding._fields)} FROM findings ORDER BY path, rowid"
    return list(map(Finding._make, db.execute(sql)))


def _findings(record: Record) -> Iterator[Finding]:
    path, document = record.path, record.document
    yield from credentials(path, document.text)
    if layout.conflict_original(path):
        return
    for fault in document.faults:
        finding = records.finding(path, fault)
        # Invalid YAML still reads as it was meant. The gate reports the other faults of a task.
        if fault.code == "invalid-yaml":
            yield finding
        elif record.domain is None:
            yield finding._replace(severity="error")
    if not (record.archived or layout.is_shelved(path)):
        yield from _placeholders(path, document.text)
        if len(document.get("title")) > inputs.MAX_LINE:
            message = f"{path} has a title over the limit of {inputs.MAX_LINE:,} characters"
            line, remedy = document.key_lines["title"], "Shorten it, and put the rest in the text."
            yield Finding("warning", "too-long", path, line, message, remedy)
        if record.domain is None:
            yield from _header(path, document)


def credentials(path: str, text: str) -> Iterator[Finding]:
    remedy = "Revoke it, as sync may have spread it, and write where it is kept instead."
    for secret in secrets.find(text):
        yield Finding("error", "secret", path, secret.line, f"{path} holds {secret.kind}", remedy)


def _placeholders(path: str, text: str) -> Iterator[Finding]:
    """The first one outside code, as one is enough to send a person to the file."""
    if "TBD" in text or "<" in text:
        for offset, line in prose_lines(text):
            for found in filter(None, re.findall(_PLACEHOLDER, line)):
                message = f"{path} still has the placeholder {found}"
                remedy = "Fill it in. If it is meant literally, put it in `backticks`."
                yield Finding(
                    "warning", "placeholder", path, line_at(text, offset), message, remedy
                )
                return


def _header(path: str, document: Document) -> Iterator[Finding]:
    for key in ("date", "updated", "due"):
        if len(days := possible_days(document.get(key))) > 1:
            message = f"{path} has {key} '{document.get(key)}', which can mean {' or '.join(days)}"
            line, remedy = document.key_lines[key], "Write it as YYYY-MM-DD."
            yield Finding("warning", "ambiguous-date", path, line, message, remedy)
    # A person's own note needs no header. One that says it is ours should have the whole of ours.
    if "memoryType" in document.fields and (found := schemas.violations("note", document.fields)):
        line = document.key_lines.get(str(found[0].where[0]), 1)
        message = f"{path} has a faulty header: {'; '.join(v.message for v in found)}"
        remedy = "Correct it; schema/note.schema.json gives the form."
        yield Finding("warning", "note-header", path, line, message, remedy)
