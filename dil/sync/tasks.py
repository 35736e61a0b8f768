"""Plan the repair of the tasks and their log: which wait, which merge, and where each ends up."""

import os
from collections import Counter
from collections.abc import Iterable

from dil.markdown import frontmatter, tables
from dil.markdown.document import Document
from dil.markdown.scalars import Writable
from dil.markdown.values import as_list, as_word
from dil.sync import adopt, blends, cycles, identities, logs, renumber, task_log, text_merge
from dil.sync.adopt import Entry
from dil.sync.identities import Task
from dil.sync.logs import Row
from dil.sync.plan import Plan
from dil.sync.references import References
from dil.sync.task_log import TaskLog
from dil.sync.task_merge import merge_task
from dil.tasks import ledger, lifecycle, rebuild
from dil.vault import layout
from dil.vault.domains import Domain


class TaskRepair:
    def __init__(self, plan: Plan, wanted: Iterable[str]) -> None:
        """`wanted` are the ids of tasks to read even if they rest."""
        self.plan = plan
        self.clashes = renumber.clashes(identities.identify(plan, wanted))
        identities.report_nameless(plan)
        plan.wake(p for p, each in plan.resting.items() if self.clashes.keys() & each.ids.split())
        self.log_versions = renumber.read_logs(plan.versions.get(layout.TASK_LOG, []), self.clashes)
        rows = [version.rows for version in self.log_versions]
        self.log = TaskLog(rows[0] if len(rows) == 1 else logs.unite(rows))
        self.indexed: dict[str, list[Row]] = {}
        indexes = (version.document.text for version in plan.versions.get(layout.TASK_INDEX, []))
        for index in logs.rows_of_each(indexes):
            for row in index:
                if len(row) > adopt.PATH:
                    self.indexed.setdefault(row[0], []).append(row)
        self.tasks = self._with_disputed()
        resting = plan.resting_tasks()
        self.ids = {task.id for task in self.tasks} | {task.task_id for task in resting.values()}
        self.origins = Counter(task.origin for task in self.tasks)
        self.origins.update(identities.origin_in(plan, p, t.origin) for p, t in resting.items())
        self.entries: dict[str, Entry] = {}
        self.places: set[str] = set()
        self.waiting: set[str] = set()  # ids whose index rows stay as they are

    def _with_disputed(self) -> list[Task]:
        """The tasks that are awake, with those that the log lacks or that some row contradicts."""
        self.plan.wake(
            path
            for path, task in self.plan.resting_tasks().items()
            if not self.log.rows_about(task.task_id)
            or self.log.status(task.task_id) not in (None, task.status)
            or {*map(tables.render_row, self.indexed.get(task.task_id, []))} - {task.index_row}
        )
        return identities.identify(self.plan)

    def run(self, *, may_renumber: bool) -> None:
        # Tasks that share an id may share a file too, so they wait together.
        self.waiting = {task.first_id for task in self.tasks if self._waits(task, may_renumber)}
        is_paused = any(t.awaits_number and t.first_id in self.waiting for t in self.tasks)
        # The versions of the log are the evidence of who meant which task, so they wait as well.
        keeps_versions = is_paused or self._awaits_tasks()
        is_changed = len(self.log_versions) > 1 or any(v.is_rewritten for v in self.log_versions)
        if is_changed or (not self.plan.may_be_blended and self._is_misordered()):
            self.log.sort()
            self.tasks = self._with_disputed()
        tasks, doubts = [t for t in self.tasks if t.first_id not in self.waiting], {}
        if self.clashes and not is_paused:
            found = References(self.clashes, self.log_versions, self.log)
            tasks, doubts = found.follow(self.plan, tasks), found.doubts
        for task in tasks:
            entry = self._merged(task, doubts.get(task.first_id, set()))
            self.entries[task.id] = self._adopted(task, entry)
        for entry, message in cycles.broken(self.entries, self.plan.settled):
            self.plan.put(entry.path, entry.document.text, "merge", message)
        self._write_log(keeps_versions)

    def _waits(self, task: Task, may_renumber: bool) -> bool:
        if task.awaits_number and not may_renumber:
            message = f"Two tasks have the id {task.first_id}"
            remedy = "Run `dil reconcile`, which gives the younger one a new id."
            self.plan.report("duplicate-id", task.versions[0].path, message, remedy)
            return True
        fields = task.versions[0].document.fields
        if self.plan.settled or all(v.document.fields == fields for v in task.versions[1:]):
            return False
        # A change that was made while two tasks shared an id may be logged under either.
        clash = self.clashes.get(task.first_id)
        ids = [other.id for other in clash.tasks] if clash else [task.id]
        ahead = [v for v in task.versions if not any(self.log.has_seen(i, v.document) for i in ids)]
        for version in ahead:
            at = task_log.changed_at(version.document)
            self.plan.wait(version.path, f"the log rows of its change at {at}")
        return bool(ahead)

    def _awaits_tasks(self) -> bool:
        prefixes = tuple(f"{d.prefix}-" for d in self.plan.domains.values() if d.automatic)
        awaited = [] if self.plan.settled else renumber.awaited_tasks(self.log_versions, prefixes)
        if awaited:
            self.plan.wait(layout.TASK_LOG, f"the second task with the id {', '.join(awaited)}")
        return bool(awaited)

    def _is_misordered(self) -> bool:
        """Whether a text merge put an earlier change of status below a later one."""
        return any(
            self.log.steps(task.id, "status")[-1].new != logged
            for task in self.tasks
            if (logged := self.log.status(task.id))
            if any(as_word(v.document.get("status")) != logged for v in task.versions)
        )

    def _merged(self, task: Task, doubts: set[str]) -> Entry:
        """Plan the task's one file."""
        versions, indexed = task.versions, self.indexed.get(task.id, [])
        action, message = self.plan.why(versions)
        if task.awaits_number:
            action, message = "renumber", f"was {task.first_id}, which an older task keeps"
            versions = [v._replace(document=_with_id(task, v.document)) for v in versions]
            change = ledger.describe("task_id", task.first_id, task.id)
            self.log.add_once(task.origin.created_at, task.id, action, change, renumber.REASON)
        statuses = {as_word(row[adopt.STATUS]) for row in indexed}
        path, document = self._placed(task, merge_task(task.id, versions, self.log, statuses))
        if task.is_renumbered and doubts:
            why = f"names {task.first_id}, which may mean this task or the one that kept that id"
            listed = (text_merge.conflict_section(f"{source} {why}") for source in doubts)
            document = frontmatter.parse(text_merge.with_conflicts(document.text, listed))
        self.places.add(path)
        gone = [version for version in versions if version.path not in self.places]
        self.plan.put(path, document.text, action, message, gone)
        return Entry(task.id, path, document, self.log, indexed)

    def _placed(self, task: Task, document: Document) -> tuple[str, Document]:
        """An edit follows a move to the archive, unless it reopened the task."""
        paths = {layout.conflict_original(v.path) or v.path for v in task.versions}
        if task.awaits_number or not self.places.isdisjoint(paths):
            paths = {f"{os.path.dirname(path)}/{task.id}.md" for path in paths}
        if len(paths) == 1:
            return paths.pop(), document
        has_ended = as_word(document.get("status")) in lifecycle.TERMINAL

        def preference(path: str) -> tuple[bool, bool, str]:
            folder = self.plan.folders[os.path.dirname(path)]
            return folder.archived != has_ended, not path.endswith(f"/{task.id}.md"), path

        path, *others = sorted(paths, key=preference)
        # The file that stays must change: its deletion may be on its way, and an edit beats that.
        previous = sorted({*as_list(document.fields.get("previous_paths")), *others})
        return path, frontmatter.edit(document, {"previous_paths": previous}, path)

    def _adopted(self, task: Task, entry: Entry) -> Entry:
        plan = self.plan
        domain = plan.domains[plan.folders[os.path.dirname(entry.path)].domain]
        entry, keys = adopt.completed(entry, domain)
        is_certain = plan.may_be_blended and plan.settled
        entry, mended = blends.unblended(entry, self.ids, is_certain=is_certain)
        keys += mended
        if keys:
            plan.put(entry.path, entry.document.text, "adopt", f"set {', '.join(keys)}")
        if task.first_id not in self.clashes:
            self._log_arrival(task, entry, domain)
        if known := adopt.unlogged_status(entry):
            if not plan.settled and (awaited := adopt.awaited(entry, known)):
                plan.wait(entry.path, awaited)
                self.waiting.add(task.id)
                return entry
            entry = adopt.with_status_logged(entry, known)
            plan.texts[entry.path] = entry.document.text
            plan.note("adopt", entry.path, f"logged its status: {known} to {entry.status}")
        return entry

    def _log_arrival(self, task: Task, entry: Entry, domain: Domain) -> None:
        """Log a task that was added or moved by hand."""
        plan, at = self.plan, task_log.changed_at(entry.document)
        places = {row[adopt.PATH] for row in entry.indexed}
        if not self.log.rows_about(task.id) and (at or not entry.indexed):
            # Only a tool writes `changed_at`, unless a person copied another task's file.
            if at and self.origins[task.origin] == 1 and not plan.settled:
                plan.wait(entry.path, "the log rows of its creation")
            else:
                adopt.log_creation(entry, domain)
                plan.note("adopt", entry.path, "logged as a task that was added by hand")
        elif len(places) == len(task.versions) == 1 and entry.path not in places:
            source = places.pop()
            archived = plan.text(f"{os.path.dirname(entry.path)}/index.md") or ""
            archived += plan.text(f"{os.path.dirname(source)}/index.md") or ""
            # `dil task archive` lists what it moved, and logs nothing.
            is_by_tool = f"| {task.id} " in archived and entry.status in lifecycle.TERMINAL
            is_gone = source not in plan.found and source not in plan.resting
            is_move = plan.folder_of(source) and is_gone and not is_by_tool
            if is_move and adopt.log_move(entry, source):
                plan.note("adopt", entry.path, f"logged its move from {source}")

    def _write_log(self, keeps_versions: bool) -> None:
        plan, path = self.plan, layout.TASK_LOG
        versions = [] if keeps_versions else plan.versions.get(path, [])
        texts = [version.document.text for version in versions] or [plan.text(path) or ""]
        texts = [text for text in texts if text and not text.isspace()] or [rebuild.blank(path)]
        text = self.log.appended_to(texts[0]) if keeps_versions else self.log.text(texts)
        message = f"united {len(versions)} versions" if len(versions) > 1 else "brought up to date"
        plan.put(path, text, "log", message, versions)


def _with_id(task: Task, document: Document) -> Document:
    if document.get("task_id") == task.id:
        return document
    previous = [*as_list(document.fields.get("previous_ids")), task.first_id]
    # Its execution notes name its handoff notes, which move too.
    text = document.text.replace(f"/{task.first_id}-handoff-", f"/{task.id}-handoff-")
    changes: dict[str, Writable] = {"task_id": task.id, "previous_ids": previous}
    return frontmatter.edit(frontmatter.parse(text), changes, task.id)
