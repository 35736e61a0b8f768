"""Ranked search over notes and tasks."""

from datetime import date
from typing import NamedTuple

from dil.errors import BadInput
from dil.markdown.text import shorten
from dil.memory.search import candidates, ranking
from dil.memory.search import query as queries
from dil.memory.search.candidates import Allowed, Candidate
from dil.memory.search.filters import Filters, allowed_by
from dil.memory.search.index import GAP, SEARCH, normalised
from dil.memory.search.period import period_of
from dil.results import Finding
from dil.vault import Vault, cache, layout, scopes

__all__ = ["DEFAULT_LIMIT", "Filters", "Hit", "Recalled", "matching_lines", "recall"]

DEFAULT_LIMIT = 5
MAX_QUERY = 10_000
EXCERPT_WIDTH = 320
_CANDIDATES = 40
_VERBATIM_BONUS, _DATE_BONUS = 0.5, 1.0
_ENDED_FACTOR = 0.5
# Below this share of the best score, a hit is not worth listing ahead of a better one.
_WEAK = 0.35


class Hit(NamedTuple):
    path: str
    title: str
    scope: str
    score: float
    excerpt: str
    author: str
    date: str
    type: str
    status: str
    id: str | None  # of a task


class Recalled(NamedTuple):
    results: list[Hit]
    total: int  # of the records that match any term
    problems: list[Finding]


class _Ranked(NamedTuple):
    score: float
    candidate: Candidate
    scored: ranking.Scored


def recall(
    vault: Vault,
    query: str,
    filters: Filters | None = None,
    *,
    limit: int = DEFAULT_LIMIT,
    by_relevance: bool = False,
) -> Recalled:
    """The best matches, nearest scope first unless `by_relevance`. A `limit` of 0 is no limit."""
    if len(query) > MAX_QUERY:
        message = f"The query is over the limit of {MAX_QUERY:,} characters"
        raise BadInput("too-long", message, "Ask with the words that matter.")
    if not normalised(query).strip():
        raise BadInput("empty", "The query is empty", "Give some words, or a question.")
    allowed = allowed_by(vault, filters or Filters())

    def search(db: cache.Database) -> Recalled:
        ranked, total = _ranked(db, query, allowed, max(_CANDIDATES, 2 * limit) if limit else 10**9)
        hits = [_hit(vault, each) for each in ranked[: 3 * limit or None]]
        hits = hits[: limit or None] if by_relevance else _nearest_first(vault, hits, limit)
        return Recalled(hits, total, cache.problems(db))

    return cache.read(vault, search, SEARCH)


def _ranked(
    db: cache.Database, query: str, allowed: Allowed, wanted: int
) -> tuple[list[_Ranked], int]:
    asked, whole = queries.terms_of(query), queries.whole(query)
    terms = candidates.known_terms(db, asked or [whole])
    is_phrase = len(asked) > 1 or " " in whole.literal
    verbatim = candidates.rows_with_literal(db, whole) if is_phrase and len(query) < 300 else []
    period = period_of(query, date.today())
    pool = candidates.Pool(db, terms, allowed, wanted)
    pool.add(candidates.rows_of_period(db, period) if period else [])
    pool.add(verbatim)
    found = candidates.load(db, pool.rows, terms)
    if not found:
        return [], 0
    ranked = []
    for row, scored in zip(found, ranking.score(list(found.values()), terms), strict=True):
        score = scored.score + _VERBATIM_BONUS * (row in verbatim)
        if period:
            # The right day counts in full only for a record that is on the subject too.
            score += _DATE_BONUS * period.fit(found[row].note.date) * min(1, 0.2 + 3 * score)
        ranked.append(_Ranked(score, found[row], scored))
    ranked = _with_ended_tasks_lower(_with_profiles_higher(ranked), query.upper())
    ranked.sort(key=lambda each: each.candidate.note.path)
    # Of equal matches, the newer is more likely to be still true.
    ranked.sort(key=lambda each: (round(each.score, 6), each.candidate.note.updated), reverse=True)
    return ranked, max(pool.total, len(ranked))


def _with_profiles_higher(ranked: list[_Ranked]) -> list[_Ranked]:
    """A profile goes above each note that matches no term which the profile lacks."""

    def lifted(profile: _Ranked) -> _Ranked:
        has = profile.candidate.offsets
        covered = [
            other.score * 1.01
            for other in ranked
            if not other.candidate.is_task and not layout.is_profile(other.candidate.note.path)
            if all(
                ours or not theirs
                for ours, theirs in zip(has, other.candidate.offsets, strict=True)
            )
        ]
        return profile._replace(score=max([profile.score, *covered]))

    return [lifted(e) if layout.is_profile(e.candidate.note.path) else e for e in ranked]


def _with_ended_tasks_lower(ranked: list[_Ranked], query: str) -> list[_Ranked]:
    """Below every open task that is a fair match, unless the query names the task's id."""

    def has_ended(candidate: Candidate) -> bool:
        return candidate.is_task and candidate.note.status in layout.ENDED_STATUSES

    fair = _WEAK * max((each.score for each in ranked), default=0)
    still_open = [e.score for e in ranked if e.candidate.is_task and not has_ended(e.candidate)]
    named = query.replace("?", " ").split()
    ended = [e.score for e in ranked if has_ended(e.candidate)]
    floor = min((score for score in still_open if score >= fair), default=float("inf"))
    factor = min(_ENDED_FACTOR, 0.99 * floor / (max(ended, default=0) or 1))
    return [
        e._replace(score=e.score * factor)
        if has_ended(e.candidate) and e.candidate.note.task_id not in named
        else e
        for e in ranked
    ]


def _hit(vault: Vault, ranked: _Ranked) -> Hit:
    note, (_, passage, at) = ranked.candidate.note, ranked.scored
    start = min(at - EXCERPT_WIDTH // 3, len(passage) - EXCERPT_WIDTH)
    if start > 0:
        passage = "…" + passage[passage.find(" ", start, at) + 1 or start :]
    return Hit(
        note.path,
        note.title,
        scopes.scope_of(vault, note.path),
        round(ranked.score, 4),
        shorten(passage, EXCERPT_WIDTH) or note.title[:EXCERPT_WIDTH],
        note.author,
        note.updated,
        note.type,
        note.status,
        note.task_id if ranked.candidate.is_task else None,
    )


def _distance(vault: Vault, hit: Hit) -> int:
    """The hit's place in the protocol's retrieval order."""
    if hit.scope == layout.SHARED:
        return 2 if hit.path.startswith(layout.BINDING_FOLDERS) else 3
    return 0 if hit.scope == vault.scope else 1 if hit.scope == f"{vault.machine}/_meta" else 4


def _nearest_first(vault: Vault, hits: list[Hit], limit: int) -> list[Hit]:
    fair = _WEAK * hits[0].score if hits else 0
    farthest = max((_distance(vault, hit) for hit in hits if hit.score >= fair), default=0)
    kept = [hit for hit in hits if hit.score >= fair or _distance(vault, hit) >= farthest]
    return sorted(kept[: limit or None], key=lambda hit: _distance(vault, hit))


def matching_lines(vault: Vault, path: str, query: str) -> list[tuple[int, str]]:
    """The number and text of each line of a file that holds a term of the query."""
    terms = queries.terms_of(query) or [queries.whole(query)]
    # Cutting the ending off a long word stands in for the index's stemmer.
    needles = [
        term.literal or word.replace(" ", "")[: max(5, len(word) - 3)]
        for term in terms
        for word in term.spellings
    ]
    text = vault.read(path) or ""
    folded = normalised(text).replace(GAP, "").lower().split("\n")
    return [
        (number, line.strip())
        for number, (line, low) in enumerate(zip(text.split("\n"), folded, strict=True), 1)
        if any(needle in low for needle in needles)
    ]
