"""Find the execution notes that a silent merge dropped, and put them back from their copies."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from hashlib import sha256

from dil.markdown.document import Document
from dil.sync import logs
from dil.sync.identities import Origin, Task
from dil.sync.plan import Plan
from dil.sync.task_log import CHANGES, TaskLog
from dil.sync.tasks import TaskRepair
from dil.tasks import kept_notes
from dil.tasks.edit import with_note_at
from dil.vault import layout

# A task's notes: the exact text of each, by its time and its words.
Notes = dict[tuple[str, str], str]
Copies = dict[str, dict[Origin, Notes]]
_REMEDY = "Let the sync finish. If it is still missing, `dil reconcile --settled` puts it back."


def plan_lost_notes(plan: Plan, repair: TaskRepair, kept: Copies, *, may_restore: bool) -> None:
    """A note is put back once. If it goes again, a person has deleted it."""
    added = TaskLog([])
    for task in repair.tasks:
        entry, notes = repair.entries.get(task.id), _notes_of(task, kept)
        if not (entry and notes and (document := plan.document(entry.path))):
            continue
        logged = {row[CHANGES] for row in repair.log.rows_about(task.id)}
        for at, words in sorted(_missing(notes, document)):
            note = f"the execution note of {at}"
            change = f"{note} ({sha256(ascii(words).encode()).hexdigest()[:8]})"
            if change in logged:
                continue
            if may_restore:
                document = with_note_at(document, notes[at, words], at)
                plan.put(entry.path, document.text, "merge", f"put back {note}")
                time = task.origin.created_at or repair.log.newest_time
                added.add(time, task.id, "restore", change, "was missing from the task's file")
            else:
                plan.report("lost-note", entry.path, f"{entry.path} lacks {note}", _REMEDY)
    if added.added:
        text = added.appended_to(plan.text(layout.TASK_LOG) or "")
        plan.put(layout.TASK_LOG, text, "log", "logged the notes that were put back")


def copies(plan: Plan) -> Copies:
    """The notes that were not undone, by the id and origin that their task had at the time."""
    kept: Copies = defaultdict(lambda: defaultdict(dict))
    for path in sorted(p for p in plan.versions if p.endswith(f"/{layout.KEPT_NOTES}")):
        for row in logs.unite(logs.rows_of_each(v.document.text for v in plan.versions[path])):
            # A row that an editor has damaged is passed over.
            with suppress(ValueError):
                at, task_id, created_at, created_on, created_by, action, cell = row
                notes = kept[task_id][Origin(logs.time_of(created_at), created_on, created_by)]
                text = str(json.loads(cell))
                if action == kept_notes.ADDED:
                    notes[at, kept_notes.words(text)] = text
                else:
                    notes.pop((at, text), None)
    return kept


def _notes_of(task: Task, kept: Copies) -> Notes:
    return {
        key: text
        for task_id in (task.first_id, task.id)
        for origin, notes in kept.get(task_id, {}).items()
        # An external task, or one that was written by hand, is known by its id alone.
        if origin == task.origin or not (origin.created_at and task.origin.created_at)
        for key, text in notes.items()
    }


def _missing(notes: Notes, document: Document) -> Iterator[tuple[str, str]]:
    """Other words under a note's time are a rewording, unless they are none, or another note's."""
    held, known = dict.fromkeys(kept_notes.notes_in(document)), {words for _, words in notes}
    absent = defaultdict(list)
    for at, words in (key for key in notes if key not in held):
        absent[at].append(words)
    for at, words in held:
        if words and words not in known:
            for reworded in get_close_matches(words, absent[at], n=1, cutoff=0):
                absent[at].remove(reworded)
    return ((at, words) for at, texts in absent.items() for words in texts)
