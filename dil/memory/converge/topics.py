"""Sort notes into topics, and find those that say nearly the same."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import sqrt

from dil.markdown.slugs import slug
from dil.memory.converge.terms import NEGATION, terms
from dil.memory.search.english import STOP_WORDS
from dil.memory.words import words
from dil.vault.note_table import Note
from dil.vault.projects import GENERAL

# The cosine of two notes' sets of terms from which they are near-duplicates.
NEAR = 0.55
# Each term offers only the latest notes that hold it, which keeps the search linear.
_OFFERED = 20


def by_topic(notes: Sequence[Note], profiled: Collection[str]) -> dict[str, list[Note]]:
    """A topic that has a profile, else a tag, else a word that titles share, else the project.

    The topics keep the order of their first notes.
    """
    tags = [[slug(t) for t in note.tags.split("\n") if t and t != note.type] for note in notes]
    # "Backup" and "Backups" are one topic, under its profile's spelling or else the first.
    spelling = {tuple(terms(topic)): topic for topic in sorted(profiled)}
    naming = (filter(_can_name_a_topic, words(note.title)) for note in notes)
    titles = [[spelling.setdefault(tuple(terms(w)), w) for w in title] for title in naming]
    uses = Counter(word for own in zip(tags, titles, strict=True) for word in {*own[0], *own[1]})
    grouped = defaultdict(list)
    for note, own_tags, title in zip(notes, tags, titles, strict=True):
        options = (
            [word for word in (*own_tags, *title) if word in profiled]
            or own_tags
            or [word for word in title if uses[word] > 1]
            or [note.project or GENERAL]
        )
        grouped[slug(max(options, key=lambda word: uses[word]), GENERAL)].append(note)
    return grouped


def _can_name_a_topic(word: str) -> bool:
    return word.isalpha() and word not in STOP_WORDS and terms(word) not in ([], [NEGATION])


def near_duplicates(texts: Mapping[str, str]) -> dict[str, str]:
    """For each text that nearly repeats an earlier one, the key of the closest."""
    said = {key: set(terms(text)) for key, text in texts.items()}
    holders: defaultdict[str, list[str]] = defaultdict(list)
    found = {}
    for key, own in said.items():
        offered = Counter(other for term in sorted(own) for other in holders[term][-_OFFERED:])
        scores = {o: _cosine(own, said[o]) for o, _ in offered.most_common(5)}
        if scores and scores[closest := max(scores, key=scores.__getitem__)] >= NEAR:
            found[key] = closest
        for term in own:
            holders[term].append(key)
    return found


def _cosine(one: set[str], other: set[str]) -> float:
    return len(one & other) / sqrt(len(one) * len(other))
