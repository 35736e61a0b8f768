"""Plan the repair of the tasks and their log."""

import os
from collections import Counter

from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.values import as_list, as_word
from dil.sync import adopt, cycles, identities, logs, references, renumber, task_log, text_merge
from dil.sync.adopt import Entry
from dil.sync.identities import Task
from dil.sync.logs import Row, time_of
from dil.sync.plan import Plan
from dil.sync.task_log import TaskLog
from dil.sync.task_merge import merge_task
from dil.tasks import ledger, lifecycle, rebuild
from dil.vault import layout
from dil.vault.domains import Domain


class TaskRepair:
    def __init__(self, plan: Plan, *, may_renumber: bool) -> None:
        self.plan, self.may_renumber = plan, may_renumber
        self.tasks = identities.identify(plan)
        self.clashes = renumber.clashes(self.tasks)
        self.log_versions = renumber.read_logs(plan.versions.get(layout.TASK_LOG, []), self.clashes)
        rows = [version.rows for version in self.log_versions]
        self.log = TaskLog(rows[0] if len(rows) == 1 else logs.unite(rows))
        self.indexed: dict[str, list[Row]] = {}
        for version in plan.versions.get(layout.TASK_INDEX, []):
            for row in logs.rows_of(version.document.text):
                if len(row) > adopt.PATH:
                    self.indexed.setdefault(row[0], []).append(row)
        self.origins = Counter(task.origin for task in self.tasks)
        self.entries: dict[str, Entry] = {}
        self.waiting: set[str] = set()  # ids whose index rows stay as they are

    def run(self, *, may_sort: bool) -> None:
        """`may_sort` allows moving rows in a log that came as one file."""
        plan, log = self.plan, self.log
        held = self._held_back()
        is_held = bool(held) or self._awaits_tasks()
        texts = [version.document.text for version in plan.versions.get(layout.TASK_LOG, [])]
        is_rewritten = len(texts) > 1 or any(version.meant for version in self.log_versions)
        is_mixed = any(map(log.rows_about, (t.id for t in self.tasks if t.awaits_number)))
        if not is_held and (is_rewritten or is_mixed or (may_sort and self._is_misordered())):
            log.sort()
        found = {} if held else self.clashes
        followed = references.References(found, self.log_versions if found else [], log)
        followed.note_absent({task.first_id for task in self.tasks})
        references.follow_in_notes(plan, followed)
        tasks = [
            task._replace(versions=[followed.in_task(task, v) for v in task.versions])
            if found
            else task
            for task in self.tasks
            if task.first_id not in held
        ]
        newest = max((time_of(row[0]) for row in log.rows if row[0][:1].isdigit()), default="")
        for task in tasks:
            if entry := self._merged(task, followed.doubts.get(task.first_id, set())):
                self.entries[task.id] = self._adopted(task, entry, newest or _NO_TIME)
        for entry, message in cycles.broken(self.entries, plan.settled):
            plan.put(entry.path, entry.document.text, "merge", message)
        self._write_log(texts, is_held)

    def _held_back(self) -> set[str]:
        held = {
            task.first_id for task in self.tasks if task.awaits_number and not self.may_renumber
        }
        for task_id in sorted(held):
            path = self.clashes[task_id].renumbered[0].versions[0].path
            remedy = "Run `dil reconcile`, which gives the younger one a new id."
            self.plan.report("duplicate-id", path, f"Two tasks have the id {task_id}", remedy)
        self.waiting |= held
        return held

    def _awaits_tasks(self) -> bool:
        prefixes = tuple(f"{d.prefix}-" for d in self.plan.domains.values() if d.automatic)
        awaited = [] if self.plan.settled else renumber.awaited_tasks(self.log_versions, prefixes)
        if awaited:
            self.plan.wait(layout.TASK_LOG, f"the second task with the id {', '.join(awaited)}")
        return bool(awaited)

    def _is_misordered(self) -> bool:
        """Whether a text merge put an earlier change of status below a later one."""
        for task in self.tasks:
            logged = self.log.status(task.id)
            if logged and any(as_word(v.document.get("status")) != logged for v in task.versions):
                if self.log.steps(task.id, "status")[-1].new != logged:
                    return True
        return False

    def _merged(self, task: Task, doubts: set[str]) -> Entry | None:
        """Plan the task's one file. None if its versions must wait."""
        plan, log, versions = self.plan, self.log, task.versions
        indexed = self.indexed.get(task.id, [])
        if task.is_renumbered:
            versions = [
                version._replace(document=_with_id(task, version.document)) for version in versions
            ]
        if (
            not plan.settled
            and len({v.document.text[: v.document.body_start] for v in versions}) > 1
        ):
            for version in (v for v in versions if not log.has_seen(task.id, v.document)):
                at = task_log.changed_at(version.document)
                plan.wait(version.path, f"the log rows of its change at {at}")
                self.waiting.add(task.id)
                return None
        document = merge_task(task.id, versions, log, [as_word(r[adopt.STATUS]) for r in indexed])
        path, document = self._placed(task, document)
        text = document.text
        if task.is_renumbered and doubts:
            why = f"these name {task.first_id}, and may mean this task or the one that kept that id"
            listed = text_merge.conflict_section(why, "\n".join(sorted(doubts)))
            document = frontmatter.parse(text_merge.with_conflicts(text, [listed]))
        if task.awaits_number:
            change = ledger.describe("task_id", task.first_id, task.id)
            if all(row[task_log.CHANGES] != change for row in log.rows_about(task.id)):
                log.add(
                    task.origin.created_at, task.id, "renumber", change, "an older task has that id"
                )
            action, message = "renumber", f"was {task.first_id}, the id of an older task"
        elif len(versions) > 1 or versions[0].path != path:
            action, message = "merge", f"merged {len(versions)} version(s)"
        else:
            action, message = "follow", "follows a renumbered task"
        if len(versions) > 1 or document.text != plan.text(path):
            # The path of a renumbered task's old file may have gone to the task that keeps the id.
            gone = [v for v in versions if v.path not in plan.texts]
            plan.put(path, document.text, action, message, gone)
        return Entry(task.id, path, document, log, indexed)

    def _placed(self, task: Task, document: Document) -> tuple[str, Document]:
        """An edit follows a move to the archive, unless it reopened the task."""
        has_ended = as_word(document.get("status")) in lifecycle.TERMINAL
        paths = {layout.conflict_original(v.path) or v.path for v in task.versions}
        if task.is_renumbered:
            paths = {renumber.with_new_ids(path, {task.first_id: task.id}) for path in paths}

        def preference(path: str) -> tuple[bool, bool, str]:
            folder = self.plan.folders[os.path.dirname(path)]
            return folder.archived != has_ended, not path.endswith(f"/{task.id}.md"), path

        path, *others = sorted(paths, key=preference)
        if task.awaits_number and task.id not in path:
            path = f"{os.path.dirname(path)}/{task.id}.md"
        if others:
            # The file that stays must change, as its deletion may be on its way and an edit beats that.
            previous = sorted({*as_list(document.fields.get("previous_paths")), *others})
            document = frontmatter.edit(document, {"previous_paths": previous}, path)
        return path, document

    def _adopted(self, task: Task, entry: Entry, fallback_time: str) -> Entry:
        plan = self.plan
        domain = plan.domains[plan.folders[os.path.dirname(entry.path)].domain]
        entry, keys = adopt.completed(entry, domain, fallback_time)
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
        plan, at = self.plan, task_log.changed_at(entry.document)
        places = {row[adopt.PATH] for row in entry.indexed}
        if not self.log.rows_about(task.id) and (at or not entry.indexed):
            # Only a tool writes `changed_at`, unless a person copied another task's file.
            is_copied = bool(task.origin.created_at) and self.origins[task.origin] > 1
            if at and not is_copied and not plan.settled:
                plan.wait(entry.path, "the log rows of its creation")
            else:
                adopt.log_creation(entry, domain)
                plan.note("adopt", entry.path, "logged as a task that was added by hand")
        elif len(places) == 1 and entry.path not in places and len(task.versions) == 1:
            source, listed = places.pop(), plan.text(f"{os.path.dirname(entry.path)}/index.md")
            if (
                plan.folder_of(source)
                and "/archived/" not in source
                and task.id not in (listed or "")
            ):
                adopt.log_move(entry, source)
                plan.note("adopt", entry.path, f"logged its move from {source}")

    def _write_log(self, texts: list[str], is_held: bool) -> None:
        plan, log = self.plan, self.log
        versions = [] if is_held else plan.versions.get(layout.TASK_LOG, [])
        if not log.is_sorted:
            own = plan.text(layout.TASK_LOG) if is_held else "".join(texts)
            texts = [own if own and own.strip() else rebuild._blank(layout.TASK_LOG)]
        message = f"united {len(versions)} versions" if len(versions) > 1 else "brought up to date"
        plan.put(layout.TASK_LOG, log.text(texts), "log", message, versions)


_NO_TIME = "1970-01-01T00:00:00Z"


def _with_id(task: Task, document: Document) -> Document:
    if document.get("task_id") == task.id:
        return document
    previous = [*as_list(document.fields.get("previous_ids")), task.first_id]
    return frontmatter.edit(document, {"task_id": task.id, "previous_ids": previous}, task.id)
