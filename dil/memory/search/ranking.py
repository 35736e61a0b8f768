"""Score candidates by their best passage and by their whole text. docs/recall.md explains it."""

from bisect import bisect
from collections import Counter
from itertools import accumulate, pairwise
from typing import NamedTuple

from dil.memory.search.candidates import Candidate, Known, rarity

WHOLE_TEXT, PASSAGE, NEIGHBOURS = 0.3, 0.7, 0.4
_NEIGHBOUR_CHARACTERS = 20


class Passage(NamedTuple):
    """Offsets into a candidate's text."""

    start: int
    end: int
    focus: int  # of the rarest term that it holds


class _Lines(NamedTuple):
    starts: list[int]  # of each line, and one past the end
    hits: list[Counter[int]]  # for each term, how often each line has it


def _lines(candidate: Candidate) -> _Lines:
    starts = list(accumulate((len(line) + 1 for line in candidate.text.split("\n")), initial=0))
    return _Lines(
        starts, [Counter([bisect(starts, at) - 1 for at in found]) for found in candidate.offsets]
    )


def _saturated(frequency: int, relative_length: float) -> float:
    """BM25's worth of a term that occurs this often, with the usual k1 = 1.2 and b = 0.75."""
    return frequency * 2.2 / (frequency + 1.2 * (0.25 + 0.75 * relative_length))


def _best_window(
    candidate: Candidate, lines: _Lines, weights: list[float], usual: float
) -> tuple[float, int]:
    """The score and first line of the best two lines. The head counts as part of each pair."""
    starts, last = lines.starts, len(lines.starts) - 2
    counts: dict[int, dict[int, int]] = {1: {}}
    for term, hits in enumerate(lines.hits):
        for line, count in hits.items():
            for first in (line - 1, line):
                if first == line == 1 or 0 < first < last:
                    window = counts.setdefault(first, {})
                    window[term] = window.get(term, 0) + count
    in_head = [term for term, hits in enumerate(lines.hits) if 0 in hits]
    scores = {}
    for first, window in counts.items():
        length = (starts[min(first + 2, last + 1)] - starts[first]) / usual
        window |= {term: window.get(term, 0) + 1 for term in in_head}
        scores[first] = sum(
            weights[t] * _saturated(count, max(length, 0.5)) for t, count in window.items()
        )
    for term, (these, following) in enumerate(pairwise(candidate.offsets)):
        close = (at for at in these if _is_beside(at, following))
        near = {bisect(starts, at) - 1 for at in close} if following else set()
        for first in scores if 0 in near else scores.keys() & {n - d for n in near for d in (0, 1)}:
            scores[first] += NEIGHBOURS * min(weights[term : term + 2])
    return max((score, -first) for first, score in scores.items())


def _is_beside(at: int, others: list[int]) -> bool:
    return bisect(others, at + _NEIGHBOUR_CHARACTERS) > bisect(others, at - _NEIGHBOUR_CHARACTERS)


def score(candidates: list[Candidate], terms: list[Known]) -> list[tuple[float, Passage]]:
    """Each candidate's score, which is about 1 for the best, and its best passage."""
    lines = [_lines(candidate) for candidate in candidates]
    characters = sum(len(candidate.text) + 1 for candidate in candidates)
    line_count = sum(len(each.starts) - 1 for each in lines)
    # Within a passage a term is worth its rarity in the vault, plus that among these passages.
    weights = [
        known.rarity
        + known.term.weight * rarity(sum(len(each.hits[n]) for each in lines), line_count)
        for n, known in enumerate(terms)
    ]
    wholes = [
        sum(
            known.rarity * _saturated(len(found), len(c.text) * len(candidates) / characters)
            for known, found in zip(terms, c.offsets, strict=True)
        )
        for c in candidates
    ]
    windows = [
        _best_window(c, each, weights, 2 * characters / line_count)
        for c, each in zip(candidates, lines, strict=True)
    ]
    best_whole, best_window = max(wholes) or 1, max(windows)[0] or 1
    scored = []
    for candidate, each, whole, (window, first) in zip(
        candidates, lines, wholes, windows, strict=True
    ):
        total = WHOLE_TEXT * whole / best_whole + PASSAGE * window / best_window
        scored.append((total, _passage(candidate, each, -first, weights)))
    return scored


def _passage(candidate: Candidate, lines: _Lines, first: int, weights: list[float]) -> Passage:
    # A window that matches only in its second line is shown from there, with what follows.
    if not any(first in hits for hits in lines.hits) and first > 1:
        first += 1
    start, end = lines.starts[first], lines.starts[min(first + 2, len(lines.starts) - 1)]
    inside = (
        (weight, -at)
        for weight, found in zip(weights, candidate.offsets, strict=True)
        for at in found
        if start <= at < end
    )
    return Passage(start, end, -max(inside, default=(0, -start))[1])
