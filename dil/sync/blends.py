"""Mend a task's header after a merge by characters, which turns two new values into nonsense."""

import re
from collections.abc import Container
from itertools import pairwise

from dil import clock
from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.scalars import Writable
from dil.markdown.text import newline_of
from dil.markdown.values import as_list, as_word
from dil.sync import text_merge
from dil.sync.adopt import Entry
from dil.sync.record_merge import source_of
from dil.tasks.create import NewTask
from dil.tasks.edit import logged_value
from dil.tasks.model import as_id
from dil.vault import schemas


def with_header_closed(document: Document) -> Document:
    """A line that was added last to a header can land inside the `---` that ends it."""
    if not any(fault.code == "unclosed-header" for fault in document.faults):
        return document
    newline = newline_of(document.text)
    header, gap, body = document.text.partition(newline * 2)
    opening, *lines = header.split(newline)
    kept = filter(None, (re.sub("^-+|-+$", "", line) for line in lines))
    return frontmatter.parse(newline.join([opening, *kept, "---"]) + gap + body)


def unblended(
    entry: Entry, task_ids: Container[str], *, is_certain: bool
) -> tuple[Entry, list[str]]:
    """The task with the log's latest value in the place of each blend, and the keys that changed.

    Unless that `is_certain`, only a field that two machines changed is taken for a blend. A value
    that might have been typed instead is kept for a person to see.
    """
    document = entry.document
    mended: dict[str, Writable] = {}
    doubtful = []
    for key in _invalid_keys(document, task_ids if is_certain else None):
        steps = entry.log.steps(entry.id, key)
        is_forked = any(one.new != other.old for one, other in pairwise(steps))
        if is_forked or is_certain:
            mended[key] = _value(key, steps[-1].new if steps else "", task_ids)
            letters = {letter for step in steps for letter in step.old + step.new}
            if not is_forked or not set(logged_value(document, key)) <= letters:
                doubtful.append(source_of(document, key))
    if is_certain and _has_bad_time(document):
        mended["changed_at"] = entry.log.last_time(entry.id)
    if not mended:
        return entry, []
    kept = (text_merge.conflict_section("this line was not valid", line) for line in doubtful)
    text = text_merge.with_conflicts(entry.edited(mended).document.text, kept)
    return entry._replace(document=frontmatter.parse(text)), list(mended)


def is_clean(document: Document) -> bool:
    """Whether `unblended` would have nothing to do, links aside."""
    return not _invalid_keys(document, None) and not _has_bad_time(document)


def _has_bad_time(document: Document) -> bool:
    return clock.seconds_of(document.get("changed_at") or clock.timestamp(0)) is None


def _invalid_keys(document: Document, task_ids: Container[str] | None) -> list[str]:
    invalid = [
        key
        for key, rule in schemas.schema("task")["properties"].items()
        if "enum" in rule and document.get(key) not in rule["enum"]
        if as_word(document.get(key)) not in rule["enum"]
    ]
    for key in ("parent_task_id", "blocked_by"):
        named = map(as_id, as_list(document.fields.get(key)))
        if task_ids is not None and any(task_id not in task_ids for task_id in named):
            invalid.append(key)
    return invalid


def _value(key: str, logged: str, task_ids: Container[str]) -> Writable:
    if choices := schemas.choices("task", key):
        return logged if logged in choices else NewTask._field_defaults.get(key) or choices[0]
    known = [task_id for task_id in as_list(logged) if task_id in task_ids]
    return known if key == "blocked_by" else "".join(known)
