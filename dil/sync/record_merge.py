"""Merge the versions of a note or a task: the header key by key, then the body."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.scalars import render_entry
from dil.markdown.text import BOM, in_style_of, lines_of, with_lf
from dil.markdown.values import as_list, as_tags
from dil.sync import text_merge
from dil.sync.versions import Version

# Keys that only say when or by whom the record was last written. The newest version gives them.
_STAMPS = ("updated", "changed_at", "date", "session_agent", "session_machine", "session_model")
LISTS = ("tags", "blocked_by", "previous_ids", "previous_paths", "claim_lost_by")


class Decided(NamedTuple):
    """What the caller knows beyond the texts."""

    winners: Mapping[str, Document] = {}  # by key, the version whose value stands
    removed: Mapping[str, Collection[str]] = {}  # by key, the items that were taken off a list
    displaced: Sequence[str] = ()  # header lines that lost, and that nothing else records


def newest_first(versions: Sequence[Version]) -> list[Document]:
    """The distinct texts, in an order that does not depend on which machine holds which."""
    distinct = {version.document.text: version.document for version in versions}.values()
    return sorted(
        distinct, key=lambda d: (d.get("changed_at"), d.get("updated"), d.text), reverse=True
    )


def ancestor(versions: Sequence[Version]) -> Document | None:
    bases = [version.base for version in versions if version.base]
    return bases[0] if bases and len(versions) == 2 else None


def source_of(document: Document, key: str) -> str:
    """The lines that give a key, or nothing."""
    found = (entry.source for entry in frontmatter.entries(document.text) if entry.key == key)
    return with_lf(next(found, ""))


def merge_records(
    documents: Sequence[Document], base: Document | None, decided: Decided | None = None
) -> Document:
    """The first version gives the layout, and the value where no rule decides."""
    first = documents[0]
    if len(documents) == 1:
        return first
    decided = decided or Decided()
    displaced = list(decided.displaced)
    sources = {}
    for key in dict.fromkeys(key for document in documents for key in document.fields):
        if key in decided.winners:
            sources[key] = source_of(decided.winners[key], key)
        elif any(document.fields.get(key) != first.fields.get(key) for document in documents):
            sources[key], *lost = _merged_key(key, documents, base, decided.removed.get(key, ()))
            displaced += lost
    header = _header(documents, base, sources)
    title = frontmatter.parse(header).get("title")
    body = _body(first, title)
    for other in documents[1:]:
        body = text_merge.merge_bodies(body, _body(other, title), base and _body(base, title))
    why = "another machine's value for a field"
    body = text_merge.with_conflicts(body, (text_merge.conflict_section(why, s) for s in displaced))
    mark = BOM if first.text.startswith(BOM) else ""
    return frontmatter.parse(mark + in_style_of(first.text, header + body))


def _merged_key(
    key: str, documents: Sequence[Document], base: Document | None, removed: Collection[str]
) -> list[str]:
    """The lines that stand for a key on which the versions differ, then any that lost."""
    changed = [d for d in documents if not base or d.fields.get(key) != base.fields.get(key)]
    holders = [d for d in changed if d.fields.get(key)] or changed
    if key in _STAMPS:
        return [source_of(max(holders, key=lambda d: d.get(key)), key)]
    values = [d.fields.get(key) for d in holders]
    is_list = key in LISTS or all(_is_plain_list(value) for value in values)
    if not is_list or len(changed) == 1:
        distinct = [d for at, d in enumerate(holders) if values.index(values[at]) == at]
        return [source_of(document, key) for document in distinct]
    read = as_tags if key == "tags" else as_list
    items = read(changed[0].fields.get(key))
    for other in changed[1:]:
        was = read(base.fields.get(key)) if base else []
        items = text_merge.united(items, read(other.fields.get(key)), was)
    items = [item for item in items if item not in removed]
    same = (d for d in changed if read(d.fields.get(key)) == items)
    return [next((source_of(document, key) for document in same), render_entry(key, items))]


def _is_plain_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _header(documents: Sequence[Document], base: Document | None, sources: dict[str, str]) -> str:
    """The first header that there is, with these lines for its keys, and everyone's comments."""
    headers = [_header_text(document) for document in documents if document.has_header]
    if not headers:
        return ""
    header, pending = headers[0], dict(sources)
    for entry in reversed(frontmatter.entries(header)):
        source = pending.pop(entry.key, entry.source)
        header = header[: entry.start] + source + header[entry.start + len(entry.source) :]
    *lines, closing = lines_of(header)
    lines += lines_of("".join(pending.values()))
    known = {*lines, *lines_of(_header_text(base) if base else "")}
    others = (line for text in headers[1:] for line in lines_of(text) if line not in known)
    comments = dict.fromkeys(line for line in others if line.startswith("#"))
    return "".join([*lines, *comments, closing.rstrip("\n"), "\n"])


def _header_text(document: Document) -> str:
    return with_lf(document.text[: document.body_start]).removeprefix(BOM)


def _body(document: Document, title: str) -> str:
    """The heading that repeats the title follows the title that won."""
    return document.body.replace(f"# {document.get('title')}\n", f"# {title}\n", 1)
