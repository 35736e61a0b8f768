"""Merge two bodies of Markdown. What cannot be merged is kept in a section at the end."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from merge3 import Merge3

from dil.markdown import sections
from dil.markdown.text import lines_of, terminated
from dil.sync.needed import CONFLICT_HEADING

_NOTES = "## Execution Notes"
_LISTED = re.compile(r"\s*([-*+] |\d+[.)] |\||$)|\s{2}")


def conflict_section(why: str, kept: str = "") -> str:
    """Fenced, so that the kept text adds no heading, link or key to the record."""
    if not kept:
        return f"{CONFLICT_HEADING}\n\n{why}\n"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", kept))])
    return f"{CONFLICT_HEADING}\n\n{why}:\n\n{fence}\n{kept.strip(chr(10))}\n{fence}\n"


def with_conflicts(text: str, conflicts: Iterable[str]) -> str:
    for conflict in sorted(set(conflicts)):
        if conflict not in text.replace("\r\n", "\n"):
            text = sections.append_block(text, conflict)
    return text


def merge_bodies(first: str, second: str, base: str | None) -> str:
    """Where the two disagree, `first` stays in place and `second` is kept whole below."""
    if first == second or second == base:
        return first
    if first == base:
        return second
    bodies, conflicts = zip(*map(_without_conflicts, (first, second, base or "")), strict=True)
    rest, notes = zip(*map(_without_notes, bodies), strict=True)
    text, is_clean = merge_lines(rest[0], rest[1], None if base is None else rest[2])
    text = _with_notes(text, _united_notes(*notes))
    kept = united(*conflicts)
    if not is_clean:
        kept.append(conflict_section("another machine's version of the text", rest[1]))
    return with_conflicts(text, kept)


def without_doubled_notes(body: str) -> str:
    rest, notes = _without_notes(body)
    return _with_notes(rest, list(dict.fromkeys(notes))) if len(set(notes)) < len(notes) else body


def united(first: Sequence[str], second: Sequence[str], base: Sequence[str] = ()) -> list[str]:
    """Each item as often as either list has it, but none that one of them took out of `base`."""
    removed = set(base) - (set(first) & set(second))
    unmatched = Counter(first)
    merged = list(first)
    for item in second:
        unmatched[item] -= 1
        if unmatched[item] < 0:
            merged.append(item)
    return [item for item in merged if item not in removed]


def merge_lines(first: str, second: str, base: str | None) -> tuple[str, bool]:
    """The merged text, and whether it holds every change of both."""
    ours, theirs = lines_of(terminated(first)), lines_of(terminated(second))
    if base is None:
        # With no ancestor, a line that one side lacks counts as added: an edit beats a deletion.
        blocks = SequenceMatcher(None, ours, theirs).get_matching_blocks()
        common = [line for start, _, size in blocks for line in ours[start : start + size]]
    else:
        common = lines_of(terminated(base))
    merged: list[str] = []
    is_clean = True
    for group in Merge3(common, ours, theirs).merge_groups():
        if group[0] != "conflict":
            merged += group[1]
            continue
        was, one, other = group[1:]
        if not "".join(one).strip() or not "".join(other).strip():
            merged += one if "".join(one).strip() else other
        elif all(map(_LISTED.match, [*one, *other])):
            merged += _united_items(one, other, was)
        elif base is not None and not was:
            merged += [*one, *other]
        else:
            merged += one
            is_clean = False
    return "".join(merged), is_clean


def _united_items(*sides: Sequence[str]) -> list[str]:
    """List items, each with the lines under it. A tick in a checkbox is kept."""
    items = united(*(re.findall(r".*\n(?:[ \t].*\n)*", "".join(lines)) for lines in sides))
    ticked = {item.replace("[x]", "[ ]", 1) for item in items if "[x]" in item[:12]}
    return [item for item in items if item not in ticked]


def _without_conflicts(body: str) -> tuple[str, list[str]]:
    conflicts = []
    for section in reversed(sections.named(body, CONFLICT_HEADING)):
        conflicts.append(body[section.start : section.end].rstrip() + "\n")
        before, after = body[: section.start], body[section.end :]
        body = before + after if after else before.rstrip() + "\n"
    return body, conflicts


def _without_notes(body: str) -> tuple[str, list[str]]:
    """The body with an empty section of execution notes, and those notes."""
    for section in sections.named(body, _NOTES)[:1]:
        content, after = body[section.body_start : section.end], body[section.end :]
        notes = re.split(r"\n+(?=- )|\n\n+(?=\S)", content.strip("\n").rstrip())
        emptied = terminated(body[: section.body_start]) + (after and f"\n{after}")
        return emptied, [note.rstrip() for note in notes if note]
    return body, []


def _united_notes(first: list[str], second: list[str], base: list[str]) -> list[str]:
    """The notes of `first` keep their order, and the others go between them by time."""
    notes = united(first, second, base)
    if sorted(notes) == sorted(second):
        return second
    own = (Counter(notes) & Counter(first)).total()
    # A note without a time stays behind the one before it.
    times: Iterable[str] = accumulate(map(_stamp, notes), lambda last, at: at or last)
    timed = list(zip(times, notes, strict=True))
    return [note for _, note in heapq.merge(timed[:own], timed[own:], key=lambda pair: pair[0])]


def _stamp(note: str) -> str:
    found = re.match(r"- (\d{4}-\d\d-\d\d\S*)", note)
    return found[1] if found else ""


def _with_notes(body: str, notes: list[str]) -> str:
    block = "".join(
        f"{note}\n" if note[:2] == "- " and not _stamp(note) else f"\n{note}\n" for note in notes
    )
    return sections.append_to(body, _NOTES.removeprefix("## "), block) if block else body
