"""What an agent needs when it starts, the most binding first."""

import re
from datetime import date
from typing import NamedTuple

from dil.markdown.text import shorten
from dil.memory.converge.due import due_line
from dil.memory.converge.layers import CORE
from dil.overview.budget import Item, Part, fit
from dil.results import Finding
from dil.sync.claims import lost_claims
from dil.tasks import brief, handoffs, lease, table
from dil.tasks.model import Task
from dil.vault import Vault, cache, layout, note_table, projects, registries, scopes
from dil.vault.cache import Database
from dil.vault.note_table import Note

DEFAULT_BUDGET = 6000
_BRIEF_TEXT = 300
_LISTED = 10
_RECENT = 1000  # the notes among which those that matter most are sought
_SHORTEST_ITEM = 30
# The original's scripts write the last of these into every note.
_OF_NO_PROJECT = ("", projects.GENERAL, "clawvault")


class Context(NamedTuple):
    text: str


def context(
    vault: Vault,
    budget: int = DEFAULT_BUDGET,
    project: str | None = None,
    folder: str | None = None,
) -> Context:
    """What an agent needs at the start, in `budget` characters. `folder` implies a project."""
    project = projects.current(vault, project, folder).value or projects.GENERAL

    def gather(db: Database) -> Context:
        notes = _Notes(vault, db, budget)
        homes = (f"{vault.scope}/", f"{layout.SHARED}/", "")
        cores = [f"{home}profiles/{CORE}" for home in homes]
        parts = [
            notes.with_text("Pinned", "pinned", "pinned notes"),
            notes.with_text("Shared rules and policies", _BINDING, "rules and policies"),
            notes.with_text("Core profiles", "path IN (?, ?, ?)", "core profiles", *cores),
            _handoffs(vault, db),
            _own_tasks(vault, db),
            _urgent(vault, db),
            notes.with_text("Where work last stopped", f"path = '{layout.HOT}'", "hot state"),
            notes.titles(project),
            _problems(cache.problems(db)),
        ]
        # One character is kept for the line end that printing adds.
        return Context(fit(_opening(vault, db, project), parts, max(0, budget - 1)))

    return cache.read(vault, gather, note_table.NOTES, table.TASKS)


def _opening(vault: Vault, db: Database, project: str) -> str:
    if vault.scope:
        who = f"You are {vault.scope}, in the project {project}. Your notes go to {vault.scope}/;"
        who += " you may add to _shared/, and anything else needs the person's approval."
    else:
        who = f"You are an unnamed assistant on {vault.machine}: pass --assistant NAME to write."
    if registries.asks_first(vault):
        who += " The person's policy: ask before anything beyond reading."
    lines = [f"# DIL context, from {vault.root}", who, *lost_claims(vault, db), due_line(vault, db)]
    return "\n".join(filter(None, lines))


_BINDING = (
    "(type IN ('rule', 'rules', 'policy', 'policies')"
    " OR path GLOB '_shared/rules/*' OR path GLOB '_shared/policies/*')"
)


class _Notes:
    """The notes of the caller's scope, of this machine and of `_shared`; each is offered once."""

    def __init__(self, vault: Vault, db: Database, budget: int) -> None:
        self.vault, self.db, self.budget = vault, db, budget
        self.offered: set[str] = set()
        near = (vault.scope, f"{vault.machine}/_meta")
        self.others = [f"{name}/" for name in scopes.private_folders(vault) if name not in near]
        self.is_near = f"NOT ({' OR '.join(['instr(path, ?) = 1'] * len(self.others)) or 0})"

    def _new(self, notes: list[Note]) -> list[Note]:
        found = [note for note in notes if note.path not in self.offered]
        self.offered.update(note.path for note in found)
        return found

    def with_text(self, heading: str, condition: str, called: str, *values: str) -> Part:
        where = f"{condition} AND NOT shelved AND {self.is_near}"
        order = f"NOT {_BINDING}, priority != 'critical', priority != 'high', updated DESC, path"
        notes = self._new(note_table.select(self.db, where, [*values, *self.others], order))
        items = [self._item(note) for note in notes[: self.budget // _SHORTEST_ITEM]]
        return Part(heading, items, len(notes), called, f"dil context --budget {4 * self.budget}")

    def _item(self, note: Note) -> Item:
        body = cache.record(self.db, note.record).document.body.strip()
        if body.startswith("# "):
            body = body.partition("\n")[2].strip()
        if layout.is_profile(note.path):
            body = re.sub(r" *\[\[[^\]\n]*\]\]", "", body)
        label = f"- {shorten(note.title, 120)} ({note.path})"
        if not body:
            return [label]
        # Indented, the note's own headings cannot pass for ours.
        lines = "".join(f"\n  {line}" for line in body[: self.budget].split("\n") if line.strip())
        if "\n" not in body and len(body) <= _BRIEF_TEXT:
            return [f"{label} …", f"{label}: {body}"]
        texts = (lines[:_BRIEF_TEXT], lines[: self.budget * 3 // 5])
        return [f"{label} …", *(label + (t if t == lines else f"{t}…") for t in texts)]

    def titles(self, project: str) -> Part:
        where = f"{note_table.IS_MEMORY} AND type != 'handoff' AND path != ?"
        where += f" AND (? IN (project, '{projects.GENERAL}') OR project IN {_OF_NO_PROJECT})"
        order = f"""project != ?, NOT {self.is_near}, instr(path, 'profiles/') = 0,
            priority NOT IN ('critical', 'high', 'notable'),
            type NOT IN ('preference', 'decision', 'lesson', 'commitment'), updated DESC, path"""
        values = [layout.RECURRING, project]
        total = self.db.execute(f"SELECT COUNT(*) FROM notes WHERE {where}", values).fetchone()[0]
        wanted = 2 * _LISTED + len(self.offered)
        recent = f"""SELECT record, path, project, type, priority, updated FROM notes WHERE {where}
            ORDER BY updated DESC, path DESC LIMIT {_RECENT}"""
        best = f"record IN (SELECT record FROM ({recent}) ORDER BY {order} LIMIT {wanted})"
        found = note_table.select(self.db, best, [*values, *[project, *self.others] * 2], order)
        notes = self._new(found)
        items: list[Item] = [
            [f"- {shorten(n.title, 120)} ({n.path})"] for n in notes[: 2 * _LISTED]
        ]
        total -= len(found) - len(notes)
        return Part(f"Notes for {project}", items, total, "notes", "dil recall QUESTION")


def _handoffs(vault: Vault, db: Database) -> Part:
    items: list[Item] = []
    for note in reversed(handoffs.waiting(vault, db, mine=True)):
        [task] = table.select(db, "id = ?", [note.task_id], limit=1)
        line = f"- {task.id} {shorten(task.title, 80)}, from {note.from_scope} ({note.path})"
        steps = "".join(f"\n  - {shorten(step, 200)}" for step in note.pending_steps[:_LISTED])
        items.append([line, line, line + steps])
    heading = "Handoffs to you (`dil task pickup ID --claim`)"
    return Part(heading, items, len(items), "handoffs", "dil recall handoff --scope own")


def _task_line(task: Task) -> str:
    claim = ""
    if lease.holder(task):
        ended = "expired" if lease.has_expired(task) else f"until {task.claimed_until}"
        claim = f"claimed by {lease.holder(task)} {ended}"
    after = task.blocked_by and f"after {', '.join(task.blocked_by[:5])}"
    facts = [task.status, task.priority, task.due and f"due {task.due}", claim, after or ""]
    return f"- {task.id} {shorten(task.title, 100)} ({', '.join(filter(None, facts))})"


def _own_tasks(vault: Vault, db: Database) -> Part:
    where = f"(owner = ? OR instr(claimed_by || '/', ?) = 1) AND {table.IS_OPEN}"
    values = [vault.assistant, f"{vault.scope}/"]
    order = f"claimed_by = '', status != 'in_progress', {table.PRESSING_FIRST}"
    items: list[Item] = [[_task_line(t)] for t in table.select(db, where, values, order, _LISTED)]
    rest = f"dil task list --owner {vault.actor}"
    return Part("Your open tasks", items, table.count(db, where, values), "own tasks", rest)


def _urgent(vault: Vault, db: Database) -> Part:
    today = date.today()
    tasks, total = brief.urgent_tasks(db, today, _LISTED)
    lines = [f"{t.id} {shorten(t.title, 100)} ({t.owner}; {why})" for t, why in tasks]
    due = brief.due_reminders(vault, today)
    lines += [f"{name} ({layout.RECURRING}; {why})" for name, why in due[:_LISTED]]
    items: list[Item] = [[f"- {line}"] for line in lines]
    return Part("Urgent", items, total + len(due), "urgent items", "dil brief")


def _problems(problems: list[Finding]) -> Part:
    items: list[Item] = [[f"- {each.message}. {each.remedy}"] for each in problems[:3]]
    return Part(
        "Files that need mending", items, len(problems), "files with problems", "dil doctor"
    )
