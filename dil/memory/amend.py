"""Replace a note's text, or one section of it."""

from typing import NamedTuple

from dil import clock
from dil.errors import BadInput
from dil.markdown import frontmatter, sections
from dil.markdown.document import Document
from dil.markdown.text import in_style_of, line_at, shorten, terminated
from dil.memory import notes
from dil.results import Receipt
from dil.vault import Vault, access, inputs, layout, refs, scopes
from dil.vault.transaction import Transaction, transact

_LISTED = 10


class Amended(NamedTuple):
    path: str
    changed: bool
    receipt: Receipt


def amend(vault: Vault, ref: str, text: str, section: str | None = None) -> Amended:
    """Replace what stands under the heading `section`, or with none, under the title."""
    text = notes.checked_text(vault, text)
    if not text:
        remedy = "Give the new text. To remove a note, use `dil forget`."
        raise BadInput("empty", "The text is empty", remedy)
    heading = None if section is None else inputs.line(vault, section, "the section", required=True)
    path = refs.resolve(vault, ref)

    def plan(transaction: Transaction) -> Amended:
        document = notes.open_note(transaction, path)
        approval = "" if path == layout.HOT else access.permit(vault, path, "update")
        frontmatter.require_editable(document, path)
        new = _in_section(document, heading, text, path) if heading else _as_body(document, text)
        if new == document.text:
            transaction.confirm(path)
            return Amended(path, False, transaction.receipt)
        if document.has_header:
            new = frontmatter.edit(
                frontmatter.parse(new), {"updated": clock.local_today()}, path
            ).text
        transaction.write(path, new)
        reason = f"amend section {heading}" if heading else "amend"
        scopes.log_note(transaction, path, "update", reason + approval)
        return Amended(path, True, transaction.receipt)

    return transact(vault, "amend", plan)


def _as_body(document: Document, text: str) -> str:
    if notes.text_of(document) == text:
        return document.text
    start = notes.text_start(document)
    title_line = document.text[document.body_start : start].strip()
    if title_line and text.partition("\n")[0].strip() == title_line:
        start = document.body_start
    kept = terminated(document.text[:start])
    # The blank line also keeps a text that starts with --- from passing for a header.
    gap = "\n" if start > 1 else "---\n---\n" if text.lstrip().startswith("---") else ""
    return kept + in_style_of(document.text, f"{gap}{text}\n")


def _in_section(document: Document, heading: str, text: str, path: str) -> str:
    found = sections.named(document.text, heading, document.body_start)
    if len(found) > 1:
        lines = ", ".join(str(line_at(document.text, section.start)) for section in found[:_LISTED])
        message = f"{path} has the heading {heading!r} {len(found)} times, as on lines {lines}"
        raise BadInput("ambiguous", message, "Rename one of them, or amend the whole text.", path)
    if not found:
        titles = [s.title for s in sections.sections(document.text, document.body_start)]
        remedy = f"Its headings are: {shorten(', '.join(titles), 1000) or 'none'}."
        remedy += " Or amend the whole text."
        raise BadInput("no-section", f"{path} has no heading {heading!r}", remedy, path)
    for repeated in sections.named(text, found[0].title)[:1]:
        if repeated.start == 0:
            text = text[repeated.body_start :].lstrip("\n")
    return sections.replace_content(document.text, found[0], text)
