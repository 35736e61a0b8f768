"""Make the references that meant a renumbered task follow it."""

import os
from collections.abc import Mapping
from itertools import product

from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.links import wikilinks
from dil.markdown.values import as_list
from dil.sync.identities import Task
from dil.sync.logs import time_of
from dil.sync.plan import Plan
from dil.sync.renumber import REASON, Clash, LogVersion, with_new_ids
from dil.sync.rivals import LATEST
from dil.sync.task_log import CHANGES, TASK, TIME, WHO, TaskLog, changed_at, creations
from dil.sync.versions import OURS, THEIRS, Version
from dil.vault import layout

_FIELDS = ("parent_task_id", "blocked_by")
_LINK = ""  # stands in the place of a key, for the links in the text


class References:
    """Decides what each mention of an old id meant: an id, or None if that cannot be told."""

    def __init__(self, found: Mapping[str, Clash], logs: list[LogVersion], log: TaskLog) -> None:
        self.found, self.logs, self.log = found, logs, log
        # The ids that something which arrived still uses in the old way. Once a repair has
        # reached every machine, the old id means the task that kept it.
        self.open = {old for version in logs for old in version.meant} | {
            old for old, clash in found.items() if any(t.awaits_number for t in clash.renumbered)
        }
        self.doubts: dict[str, set[str]] = {}  # by old id, the records that could mean either

    def follow(self, plan: Plan, tasks: list[Task]) -> list[Task]:
        """Rewrite the versions of the plan's notes, and return the tasks with theirs rewritten."""
        resting = (task.task_id for task in plan.resting_tasks().values())
        self._note_absent({*resting, *(task.first_id for task in tasks)})
        for path in sorted(plan.versions) if self.open else ():
            if not plan.folder_of(path) and not layout.is_bookkeeping(path):
                for was in plan.versions.pop(path):
                    version = self._in_note(was)
                    # A handoff note is named after its task.
                    new_id = {was.document.get("task_id"): version.document.get("task_id")}
                    plan.wake([new_path := with_new_ids(path, new_id)])
                    plan.versions.setdefault(new_path, []).append(version)
        return [t._replace(versions=[self._in_task(t, v) for v in t.versions]) for t in tasks]

    def _in_task(self, task: Task, version: Version) -> Version:
        text = version.document.text
        for key in (*_FIELDS, _LINK):
            new_ids = {}
            for old in self._mentioned(version.document, key):
                meant = self._task_meant(task, version, key, old)
                new_ids[old] = self._or_doubt(meant, old, task.id)
                if key and new_ids[old] != old and not self.log.steps(task.id, key):
                    self._note_meaning(task.id, task.origin.created_at, old, new_ids[old])
            text = _rewritten(text, key, new_ids)
        return version if text == version.document.text else version.with_text(text)

    def _in_note(self, version: Version) -> Version:
        document = version.document
        path = layout.conflict_original(version.path) or version.path
        handed_over = {document.get("task_id")} & self.open
        new_ids = {
            old: self._or_doubt(self._note_meant(version, old), old, path)
            for old in handed_over | (self._mentioned(document, _LINK) & self.open)
        }
        text = _rewritten(document.text, _LINK, new_ids)
        for old in handed_over:
            text = with_new_ids(text, {old: new_ids[old]})
        return version if text == document.text else version.with_text(text)

    def _note_absent(self, present: set[str]) -> None:
        """Log what an id meant to each task that is on its way, while the logs still tell."""
        for version in self.logs:
            absent = version.about.keys() - present if version.meant else ()
            made = [row for task_id in sorted(absent) for row in creations(version.about[task_id])]
            for row, (old, new) in product(made, version.meant.items()):
                if self._made_by(row[TASK], time_of(row[TIME]), row[WHO], old) == {new}:
                    self._note_meaning(row[TASK], time_of(row[TIME]), old, new)

    def _mentioned(self, document: Document, key: str) -> set[str]:
        if key == _LINK:
            links = wikilinks(document.text, document.body_start)
            names = {os.path.basename(link.target).removesuffix(".md") for link in links}
        else:
            names = {name.strip("[] ") for name in as_list(document.fields.get(key))}
        return {name for name in names if name in self.found}

    def _or_doubt(self, meant: str | None, old: str, source: str) -> str:
        if meant is None:
            self.doubts.setdefault(old, set()).add(source)
        return meant or old

    def _task_meant(self, task: Task, version: Version, key: str, old: str) -> str | None:
        if by_side := self._by_git(version, old):
            return by_side
        if task.first_id == old:
            # A link may lead to its own task, but a parent or a blocker is another.
            return task.id if key == _LINK and version.document.get("task_id") == old else old
        if by_log := self._by_log(task, version.document, key, old):
            return by_log
        if old not in self.open:
            return old
        made_at, machine, actor = task.origin
        if len(meant := self._made_by(task.first_id, made_at, actor, old)) == 1:
            return meant.pop()
        # A task that is older than the id may have been given the reference on any machine.
        earlier = [other for other in self.found[old].tasks if other.origin.created_at <= made_at]
        return _by_machine(earlier, machine)

    def _note_meant(self, version: Version, old: str) -> str | None:
        fields = version.document.fields
        homes = [*as_list(fields.get("from_scope")), *as_list(fields.get("previous_paths"))]
        machine = [*homes, version.path.removeprefix(f"{layout.TRASH}/")][0].partition("/")[0]
        return self._by_git(version, old) or _by_machine(self.found[old].tasks, machine)

    def _by_git(self, version: Version, old: str) -> str | None:
        """Git tells the side of every file, and each side knew one task by the id."""
        sides = {log.side: log for log in self.logs}
        if version.side in (OURS, THEIRS) and version.side in sides and old in self.open:
            is_told = any(old in log.meant for log in self.logs)
            return sides[version.side].meant.get(old, old) if is_told else None
        return None

    def _by_log(self, task: Task, document: Document, key: str, old: str) -> str | None:
        """By the row that set the field, or else by a meaning that an earlier run wrote down."""
        is_logged = any(self.log.has_seen(i, document) for i in (task.id, task.first_id))
        if not is_logged or not self._is_traced(old):
            return None
        new_ids = [other.id for other in self.found[old].renumbered]
        until = changed_at(document) or LATEST
        if steps := [step for step in self.log.steps(task.id, key) if step.time <= until]:
            return next((i for i in (old, *new_ids) if i in as_list(steps[-1].new)), old)
        rows = [*self.log.rows_about(task.id), *self.log.rows_about(task.first_id)]
        noted = {row[CHANGES] for row in rows if row[TIME] == task.origin.created_at}
        # Links are not logged, so one may have been written since the repair.
        is_as_made = key != _LINK or old in self.open
        return next((new for new in new_ids if is_as_made and _meaning(old, new) in noted), None)

    def _is_traced(self, old: str) -> bool:
        """Whether the log tells the tasks apart that had this id."""
        renumbered = self.found[old].renumbered
        return any(
            old in version.meant or all(version.knows(task) for task in renumbered)
            for version in self.logs
        )

    def _made_by(self, task_id: str, made_at: str, actor: str, old: str) -> set[str]:
        """What the id meant in each version of the log that saw this task made."""
        if not self._is_traced(old):
            return set()
        return {
            version.meant.get(old, old)
            for version in self.logs
            for row in creations(version.about.get(task_id, []))
            if (time_of(row[TIME]) == made_at and row[WHO] == actor) or not made_at
        }

    def _note_meaning(self, task_id: str, at: str, old: str, new: str) -> None:
        self.log.add_once(at, task_id, "note", _meaning(old, new), REASON)


def _meaning(old: str, new: str) -> str:
    return f"was written when {old} meant {new}"


def _by_machine(tasks: list[Task], machine: str) -> str | None:
    own = [task.id for task in tasks if machine and task.origin.created_on == machine]
    return own[0] if len(own) == 1 else None


def _rewritten(text: str, key: str, new_ids: Mapping[str, str]) -> str:
    """The text with these ids replaced in one field, or in its links."""
    if not new_ids:
        return text
    if key == _LINK:
        spans = [(link.start, link.end) for link in wikilinks(text)]
    else:
        entries = (entry for entry in frontmatter.entries(text) if entry.key == key)
        spans = [(entry.start, entry.start + len(entry.source)) for entry in entries]
    for start, end in reversed(spans):
        text = text[:start] + with_new_ids(text[start:end], new_ids) + text[end:]
    return text
