"""A record: a note or a task, with its place in the vault and its parsed text."""

import os
from typing import Any, NamedTuple

from dil.errors import BadInput, explain
from dil.markdown.document import Document, Fault
from dil.markdown.values import as_word
from dil.results import Finding
from dil.vault import Vault, layout, schemas
from dil.vault.domains import TaskFolder

# The faults of a file that could not be read at all.
UNREADABLE = ("not-utf8", "cr-line-ends", "too-large", "not-a-file", "outside-vault", "system")


class Record(NamedTuple):
    path: str
    domain: str | None  # of its folder, for a task; None for a note
    archived: bool  # for a task
    title: str
    document: Document
    violations: list[schemas.Violation]  # of the task schema, for a task


def title_of(path: str, document: Document) -> str:
    """The header's title, else the first heading, else the file's name."""
    if title := " ".join(document.get("title").split()):
        return title
    from dil.markdown.sections import sections

    headings = (s.title for s in sections(document.text, document.body_start)[:1] if s.level == 1)
    return next(headings, "") or os.path.basename(path).removesuffix(".md")


def clean_task_fields(document: Document) -> dict[str, Any]:
    """The header with `Done` and the like in their clean form."""
    fields = dict(document.fields)
    for key, rule in schemas.schema("task")["properties"].items():
        if "enum" in rule and as_word(document.get(key)) in rule["enum"]:
            fields[key] = as_word(document.get(key))
    if "parent_task_id" in fields:
        fields["parent_task_id"] = document.get("parent_task_id").strip("[] ")
    return fields


def read_text(vault: Vault, path: str) -> str | Fault | None:
    """The file's text, why it cannot be read, or None if it is gone."""
    try:
        return vault.read(path)
    except (BadInput, OSError) as failure:
        error = failure if isinstance(failure, BadInput) else explain(failure)
        cause = error.message.removeprefix(error.path or "").removesuffix(f": {error.path}")
        cause = f"cannot be read: {cause}" if error.code == "system" else cause.strip()
        line = int(str(error.details.get("line", 1)))
        return Fault(error.code, line, cause.removesuffix(f" (line {line})"), error.remedy)


def finding(path: str, fault: Fault) -> Finding:
    return Finding("warning", fault.code, path, fault.line, f"{path} {fault.message}", fault.remedy)


def make(path: str, content: str | Fault, folders: dict[str, TaskFolder]) -> Record:
    from dil.markdown import frontmatter

    if isinstance(content, Fault):
        document = Document("", False, 0, {}, {}, [content])
    else:
        document = frontmatter.parse(content)
    title = title_of(path, document)
    folder = folders.get(path.rpartition("/")[0])
    if folder is None:
        return Record(path, None, False, title, document, [])
    if not document.has_header and not document.faults:
        remedy = "Run `dil reconcile` to make it a task, or move it out of the task folder."
        document.faults.append(
            Fault("no-header", 1, "is among the tasks but has no header", remedy)
        )
    checked = document.has_header and not layout.conflict_original(path)
    violations = schemas.violations("task", clean_task_fields(document)) if checked else []
    return Record(path, folder.domain, folder.archived, title, document, violations)
