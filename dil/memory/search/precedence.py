"""Adjust scores for what a record is, beyond how well its words match."""

from collections.abc import Collection
from typing import NamedTuple

from dil.memory.search.candidates import Candidate
from dil.memory.search.ranking import Passage
from dil.vault import layout

# Below this share of the best score, a match is weak.
WEAK = 0.35
_ENDED_FACTOR = 0.5
_JUST_ABOVE = 1.01


class Ranked(NamedTuple):
    score: float
    candidate: Candidate
    passage: Passage


def adjusted(ranked: list[Ranked], named_ids: Collection[str]) -> list[Ranked]:
    """Profiles above their sources, ended tasks below open ones, and a task asked for on top."""
    ranked = [_lifted(each, ranked) if _is_profile(each) else each for each in ranked]
    best = max(each.score for each in ranked)
    still_open = [e.score for e in ranked if e.candidate.is_task and not _has_ended(e)]
    floor = min((score for score in still_open if score >= WEAK * best), default=float("inf"))
    best_ended = max((each.score for each in ranked if _has_ended(each)), default=0)
    factor = min(_ENDED_FACTOR, floor / _JUST_ABOVE / (best_ended or 1))

    def score(each: Ranked) -> float:
        if each.candidate.is_task and each.candidate.note.task_id in named_ids:
            return best * _JUST_ABOVE
        return each.score * factor if _has_ended(each) else each.score

    return [each._replace(score=round(score(each), 6)) for each in ranked]


def _is_profile(each: Ranked) -> bool:
    return layout.is_profile(each.candidate.note.path)


def _has_ended(each: Ranked) -> bool:
    return each.candidate.is_task and each.candidate.note.status in layout.ENDED_STATUSES


def _lifted(profile: Ranked, ranked: list[Ranked]) -> Ranked:
    """Above each note that matches no term which the profile lacks."""
    lacked = [term for term, found in enumerate(profile.candidate.offsets) if not found]
    covered = [
        other.score * _JUST_ABOVE
        for other in ranked
        if not other.candidate.is_task and not _is_profile(other)
        if not any(other.candidate.offsets[term] for term in lacked)
    ]
    return profile._replace(score=max([profile.score, *covered]))
