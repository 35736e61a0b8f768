"""The packet from which an agent writes profiles: the rules, the profiles and the notes."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dil import clock
from dil.markdown.links import link_to
from dil.memory.converge import topics
from dil.memory.converge.layers import MAX_CORE, is_core, layers_of, profiles, saved_at, unconverged
from dil.memory.converge.proposal import Proposal, Rewrite, Source, digest_of
from dil.results import Finding, plain
from dil.vault import Vault, cache, layout, refs
from dil.vault.note_table import NOTES, Note

# Some agent hosts cut a command's output at 30,000 characters.
DEFAULT_BUDGET = 28_000
_RULES = (
    "Rewrite rather than append: give each profile's whole text, with each fact once.",
    "Keep corrections first, then preferences, decisions and recurring patterns. Drop the rest.",
    "Extract, never invent. Copy numbers, paths and code exactly.",
    "Write so that a fresh agent understands, with no memory of these sessions.",
    "Write one statement to a line, and end a new one with the [[link]] of each note it rests on.",
    "Where facts conflict the later wins, with the trace (Updated {today}, was: the old words).",
    f"The core profile is always read: keep it within {MAX_CORE:,} characters, links not counted.",
)


class PlannedNote(NamedTuple):
    path: str
    digest: str
    link: str
    topic: str
    type: str
    date: str
    near_duplicate_of: str | None
    text: str


class Profile(NamedTuple):
    path: str
    digest: str
    text: str | None  # None if it is too long for the budget; `dil show` prints it


class Packet(NamedTuple):
    scope: str
    rules: list[str]
    core_path: str
    context_folder: str
    profiles: list[Profile]
    notes: list[PlannedNote]  # by topic, and oldest first in each
    left_out: int  # notes that wait for the next round or a larger budget
    problems: list[Finding]


def plan(vault: Vault, *, shared: bool = False, budget: int = DEFAULT_BUDGET) -> Packet:
    """A packet whose JSON has at most `budget` characters, or any number with 0.

    A note is never cut, since it would be archived half read.
    """
    layers = layers_of(vault, shared=shared)
    rules = [rule.format(today=clock.local_today()) for rule in _RULES]

    def pack(db: cache.Database) -> Packet:
        problems = [p for p in cache.problems(db, "notes") if p.path.startswith(layers.homes)]
        unsound = {layout.conflict_original(p.path) or p.path for p in problems}
        waiting = [note for note in unconverged(vault, db, layers) if note.path not in unsound]
        waiting.sort(key=lambda note: (note.updated, saved_at(vault, note), note.path))
        current = [_profile(db, note) for note in profiles(db, layers)]
        grouped = topics.by_topic(waiting, {_stem(profile.path) for profile in current})
        packet = Packet(
            layers.scope, rules, layers.core, layers.context, [], [], len(waiting), problems[:5]
        )
        room = budget - _size({"ok": True, **packet._asdict()}) if budget else float("inf")
        shown = _fit_profiles(current, list(grouped), room / 2)
        planned = (_planned(db, n, topic) for topic, notes in grouped.items() for n in notes)
        ages = {note.path: age for age, note in enumerate(waiting)}
        # What marking a note may add to it: another note's path, and that note's topic.
        mark = _size(max(ages, key=len, default="")) + max(map(len, grouped), default=0)
        notes = sorted(_fit_notes(planned, room - _size(shown), mark), key=lambda n: ages[n.path])
        return packet._replace(
            profiles=shown, notes=_marked(notes), left_out=len(waiting) - len(notes)
        )

    return cache.read(vault, pack, NOTES, refs.NAMES)


def _size(value: object) -> int:
    return len(json.dumps(plain(value), ensure_ascii=False)) + len(", ")


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".md")


def _profile(db: cache.Database, note: Note) -> Profile:
    document = cache.record(db, note.record).document
    return Profile(note.path, digest_of(document.text), document.body.strip())


def _fit_profiles(current: list[Profile], wanted: list[str], room: float) -> list[Profile]:
    """The core with its text, and the others with theirs while it fits, the wanted first."""
    rank = {topic: index for index, topic in enumerate(wanted)}
    shown = []
    for profile in sorted(
        current, key=lambda p: -1 if is_core(p.path) else rank.get(_stem(p.path), len(rank))
    ):
        fits = _size(profile) <= room or is_core(profile.path)
        shown.append(profile if fits else profile._replace(text=None))
        room -= _size(shown[-1])
    return shown


def _planned(db: cache.Database, note: Note, topic: str) -> PlannedNote:
    document = cache.record(db, note.record).document
    text = document.body.strip()
    if document.get("title") not in text:
        text = f"# {note.title}\n\n{text}"
    link, digest = _shortest_link(db, note.path, topic), digest_of(document.text)
    return PlannedNote(note.path, digest, link, topic, note.type, note.updated, None, text)


def _shortest_link(db: cache.Database, path: str, topic: str) -> str:
    """The note's bare name, unless another record has it or its topic's profile will."""
    name = _stem(path)
    return link_to(name if name != topic and refs.targets(db, name) == [path] else path)


def _fit_notes(notes: Iterable[PlannedNote], room: float, mark: int) -> Iterator[PlannedNote]:
    """Notes in order until one does not fit. One that never could must not hold the rest back."""
    left = room
    for note in notes:
        size = _size(note) + mark
        if size <= left:
            left -= size
            yield note
        elif size <= room:
            return


def _marked(notes: list[PlannedNote]) -> list[PlannedNote]:
    """Each near-duplicate marked, and put in the topic of the note that it repeats."""
    # The title is left out where there is more, since a repeated fact often gets a new one.
    twins = topics.near_duplicates({n.path: re.sub(r"\A# .*\n", "", n.text) for n in notes})
    topic_of: dict[str, str] = {}
    grouped = defaultdict(list)
    for note in notes:
        twin = twins.get(note.path)
        topic = topic_of[note.path] = topic_of[twin] if twin else note.topic
        grouped[topic].append(note._replace(topic=topic, near_duplicate_of=twin))
    return [note for group in grouped.values() for note in group]


def draft_of(packet: Packet) -> Proposal:
    """A proposal that archives the packet's notes, with the profiles as they are, to be edited."""
    current = [Rewrite(path, digest, text) for path, digest, text in packet.profiles if text]
    if not any(is_core(profile.path) for profile in current):
        current.insert(0, Rewrite(packet.core_path, None, ""))
    return Proposal(current, [Source(note.path, note.digest) for note in packet.notes])
