"""Merge registries entry by entry: Markdown tables, JSON, and other plain text."""

import json
import os
from collections.abc import Sequence
from hashlib import sha256
from itertools import zip_longest
from typing import Any

from dil.markdown import frontmatter, tables
from dil.markdown.document import Document
from dil.markdown.text import BOM
from dil.sync import record_merge, text_merge
from dil.sync.plan import Plan
from dil.vault import layout, registries

TABLES = (layout.PROJECT_REGISTRY, layout.COMMAND_REGISTRY, layout.RECURRING)
_ID_KEYS = (registries.AGENTS.id_key, registries.MACHINES.id_key, "runtime_id", "name", "mime")
_ABSENT: Any = object()


def merge_tables(documents: Sequence[Document], base: Document | None) -> Document:
    """Rows with one first cell are one entry, and are merged cell by cell."""
    rows = [{cells[0]: cells for _, cells in tables.rows(d.text)} for d in documents]
    before = {cells[0]: cells for _, cells in tables.rows(base.text if base else "")}
    agreed, displaced = {}, []
    for key in dict.fromkeys(key for entries in rows for key in entries):
        held = [entries[key] for entries in rows if key in entries]
        if any(cells != held[0] for cells in held):
            merged = []
            for was, *cells in zip_longest(before.get(key, []), *held, fillvalue=""):
                changed = list(dict.fromkeys(cell for cell in cells if cell != was))
                merged.append(changed[0] if changed else was)
                displaced += [tables.render_row(row) for row in held[1:] if len(changed) > 1]
            agreed[key] = tables.render_row(merged)
    documents = [frontmatter.parse(tables.put_rows(d.text, agreed)) for d in documents]
    # Quoted, or the row that lost would be read as an entry.
    decided = record_merge.Decided(displaced=[f"> {row}" for row in displaced])
    return record_merge.merge_records(documents, base, decided)


def plan_other(plan: Plan, path: str) -> None:
    """A file that is not Markdown has no room for what is undecided, so that stays beside it."""
    versions = plan.versions[path]
    texts, base = sorted({v.document.text for v in versions}), record_merge.ancestor(versions)
    text, undecided = _merge_all(path, texts, base and base.text)
    if undecided:
        # The values of the file itself stand, so that a second run decides as the first did.
        texts.sort(key=lambda text: text != plan.text(path))
        text, undecided = _merge_all(path, texts, base and base.text)
    kept = [v for v in versions if v.path != path and v.document.text in undecided]
    gone = [version for version in versions if version not in kept]
    plan.put(path, text, "merge", f"merged {len(versions)} version(s)", gone)
    for other in undecided:
        copy = next((v.path for v in kept if v.document.text == other), None)
        keep_beside(plan, path, other, copy)


def _merge_all(path: str, texts: list[str], base: str | None) -> tuple[str, list[str]]:
    """The merged text, and the versions that it does not hold in full."""
    merge = _merge_json if path.endswith(".json") else _merge_lines
    text, undecided = texts[0], []
    for other in texts[1:]:
        text, is_clean = merge(text, other, base)
        undecided += [] if is_clean else [other]
    return text, undecided


def keep_beside(plan: Plan, path: str, text: str, copy: str | None = None) -> None:
    stem, extension = os.path.splitext(path)
    copy = copy or f"{stem} (conflicted copy {sha256(text.encode()).hexdigest()[:8]}){extension}"
    plan.put(copy, text, "merge", f"keeps another machine's version of {path}")
    remedy = f"Copy what you need into {path}, then delete the copy."
    plan.report("conflict-copy", copy, f"{copy} disagrees with {path}", remedy)


def _merge_lines(first: str, second: str, base: str | None) -> tuple[str, bool]:
    """Lines of `name=value`, as in the list of aliases, are entries; other text merges by line."""
    lines = [(text or "").splitlines() for text in (first, second, base)]
    if not all("=" in line or line.strip()[:1] in "#" for line in [*lines[0], *lines[1]]):
        return text_merge.merge_lines(first, second, base)
    merged = text_merge.united(*lines)
    own = {line.partition("=")[0].strip() for line in merged if line in lines[0] and "=" in line}
    kept = [
        line for line in merged if line in lines[0] or line.partition("=")[0].strip() not in own
    ]
    return "".join(f"{line}\n" for line in kept), kept == merged


def _merge_json(first: str, second: str, base: str | None) -> tuple[str, bool]:
    try:
        ours, theirs, was = (json.loads(t.removeprefix(BOM)) for t in (first, second, base or "{}"))
    except (ValueError, RecursionError):
        return first, False
    clashes: list[str] = []
    merged = _merge_values("", (ours, theirs, was), clashes)
    text = first if merged == ours else json.dumps(merged, indent=2, ensure_ascii=False) + "\n"
    return text, not clashes


def _merge_values(key: str, sides: Sequence[Any], clashes: list[str]) -> Any:
    """`sides` are ours, theirs and the ancestor's. Where they clash, ours stands."""
    ours, theirs, was = sides
    if theirs in (ours, was) or (theirs is _ABSENT and ours != was):
        return ours
    if ours in (was, _ABSENT):
        return theirs
    if isinstance(ours, list) and isinstance(theirs, list):
        keyed = [_by_entry(side if isinstance(side, list) else []) for side in sides]
        return list(_merge_values(key, keyed, clashes).values())
    if isinstance(ours, dict) and isinstance(theirs, dict):
        objects = [side if isinstance(side, dict) else {} for side in sides]
        merged = {
            name: _merge_values(name, [side.get(name, _ABSENT) for side in objects], clashes)
            for name in ours | theirs
        }
        return {name: value for name, value in merged.items() if value is not _ABSENT}
    if key in ("updated", "updated_at", "discovered_at", "discovered_by"):
        return max(ours, theirs, key=str)
    clashes.append(key)
    return ours


def _by_entry(items: list[Any]) -> dict[str, Any]:
    """One assistant on two machines is two entries, even under one id."""
    keyed: dict[str, Any] = {}
    for item in items:
        named = isinstance(item, dict) and next((item[k] for k in _ID_KEYS if k in item), None)
        binding = item.get("machine_binding") if named else None
        machine = binding.get("machine") if isinstance(binding, dict) else None
        name = json.dumps([named or item, machine], sort_keys=True)
        while name in keyed:
            name += "+"
        keyed[name] = item
    return keyed
