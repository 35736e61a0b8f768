"""Which new statements change an earlier fact, as far as words can tell."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from dil.memory.converge.statements import Statement
from dil.memory.converge.terms import NEGATION, VALUE_WORDS, Evidence, denied, names, terms, values

# Two statements are about one thing if they share more than this of the shorter one's subject.
_SAME_SUBJECT = 0.5
# With more terms than this replaced, a negation is taken to be part of another statement.
_FEW_TERMS = 4


class Fact:
    """A statement of a profile, with what its links lead to."""

    def __init__(self, path: str, statement: Statement, sources: Sequence[Evidence] = ()) -> None:
        self.path, self.statement, self.sources = path, statement, sources
        self.terms = terms(statement.claim)
        self.values = values(statement.claim)
        self.subject = frozenset(self.terms) - {NEGATION, *terms(" ".join(self.values))}


class Change(NamedTuple):
    old: Fact
    new: Fact
    lost: set[str]  # terms, of which a true trace names at least one


def changes(dropped: Sequence[Fact], kept: Sequence[Fact], new: Sequence[Fact]) -> Iterator[Change]:
    for old, successor in [*_successors(dropped, new), *_rivals(kept, new)]:
        if lost := _lost(old, successor):
            yield Change(old, successor, lost)


def _successors(dropped: Sequence[Fact], new: Sequence[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """Each dropped fact with the new one that is most like it, if any is about the same thing."""
    by_term = defaultdict(list)
    for fact in new:
        for term in fact.subject:
            by_term[term].append(fact)
    for old in dropped:
        near = dict.fromkeys(fact for term in sorted(old.subject) for fact in by_term[term])
        alike = [(_likeness(old, fact), fact) for fact in near if _is_same_subject(old, fact)]
        if alike:
            yield old, max(alike, key=lambda pair: pair[0])[1]


def _rivals(kept: Sequence[Fact], new: Sequence[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """New facts appended to a section that still gives the same subject one other value."""
    standing = {(old.path, old.statement.heading, old.subject): old for old in kept}
    for fact in new:
        old = standing.get((fact.path, fact.statement.heading, fact.subject))
        if not old or len(replaced := old.values - fact.values) > 1:
            continue
        # One word is subject enough for a weekday, but not in a list of commands to "run".
        if len(old.subject) >= (1 if replaced <= VALUE_WORDS else 2):
            yield old, fact


def _is_same_subject(old: Fact, new: Fact) -> bool:
    shared = len(old.subject & new.subject)
    shorter, longer = sorted([len(old.subject), len(new.subject)])
    return shared > _SAME_SUBJECT * shorter or shared == _SAME_SUBJECT * longer


def _likeness(old: Fact, new: Fact) -> tuple[int, int]:
    """Most of the old fact first, then least besides."""
    before, after = old.subject | old.values, new.subject | new.values
    return len(before & after), -len(after - before)


def _is_reversed(old: Fact, new: Fact) -> bool:
    """Whether one denies what the other says. "Use uv" is not reversed by "Use uv, not pip"."""
    shared = set(old.terms) & set(new.terms)
    before, after = (denied(fact.statement.claim) & shared for fact in (old, new))
    return before != after and before.isdisjoint(after)


def _lost(old: Fact, new: Fact) -> set[str]:
    """What gave way to something else. To add, drop or reorder words is no change of fact."""
    gone, came = set(old.terms) - set(new.terms), set(new.terms) - set(old.terms)
    if old.values - new.values and new.values - old.values:
        replaced = set(terms(" ".join(old.values - new.values)))
        return replaced & gone or replaced
    if len(gone | came) <= _FEW_TERMS and _is_reversed(old, new):
        return set(old.terms)
    if came & names(new.statement.claim) and (renamed := gone & names(old.statement.claim)):
        return renamed
    lost: set[str] = set()
    edits = SequenceMatcher(None, old.terms, new.terms, autojunk=False).get_opcodes()
    for _, start, end, new_start, new_end in edits:
        brought = came.intersection(new.terms[new_start:new_end])
        # A word that no source has is the agent's own, and most often a synonym.
        if any(brought & source.terms for source in new.sources):
            lost |= gone.intersection(old.terms[start:end])
    return lost
