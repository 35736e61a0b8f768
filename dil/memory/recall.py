"""Ranked search over notes and tasks."""

from datetime import date
from typing import NamedTuple

from dil.errors import BadInput
from dil.memory.search import candidates, precedence, ranking
from dil.memory.search import query as queries
from dil.memory.search.candidates import Allowed
from dil.memory.search.excerpt import excerpt
from dil.memory.search.filters import Filters, allowed_by
from dil.memory.search.index import GAP, SEARCH, normalised
from dil.memory.search.period import period_of
from dil.memory.search.precedence import Ranked
from dil.results import Finding
from dil.vault import Vault, cache, layout, scopes

__all__ = ["DEFAULT_LIMIT", "Filters", "Hit", "Recalled", "matching_lines", "recall"]

DEFAULT_LIMIT = 5
MAX_QUERY = 10_000
_CANDIDATES = 25
_VERBATIM_BONUS, _DATE_BONUS = 0.5, 1.0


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
    total: int  # of the records that match; in a large vault, a common word alone does not count
    problems: list[Finding]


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
        ranked, total = _ranked(db, query, allowed, _CANDIDATES + limit if limit else 10**9)
        hits = [_hit(vault, each) for each in ranked]
        # Of equal matches the nearer wins, and then the newer, as more likely to be still true.
        hits.sort(key=lambda hit: hit.path)
        hits.sort(key=lambda hit: (hit.score, -_distance(vault, hit), hit.date), reverse=True)
        hits = hits[: limit or None] if by_relevance else _nearest_first(vault, hits, limit)
        return Recalled(hits, total, cache.problems(db))

    return cache.read(vault, search, SEARCH)


def _ranked(
    db: cache.Database, query: str, allowed: Allowed, wanted: int
) -> tuple[list[Ranked], int]:
    asked, whole = queries.terms_of(query), queries.whole(query)
    terms = candidates.known_terms(db, asked or [whole], allowed)
    is_phrase = len(asked) > 1 or " " in whole.literal
    verbatim = candidates.rows_with_literal(db, whole) if is_phrase and len(query) < 300 else []
    period = period_of(query, date.today())
    named_ids = [term.literal.upper() for term in asked if term.literal]
    pool = candidates.Pool(db, terms, allowed, wanted)
    pool.add(candidates.rows_of_period(db, period) if period else [])
    pool.add(verbatim)
    pool.add(candidates.rows_of_tasks(db, named_ids) if named_ids else [])
    found = candidates.load(db, pool.rows, terms)
    if not found:
        return [], 0
    ranked, exact = [], set(verbatim)
    for row, (score, passage) in zip(found, ranking.score([*found.values()], terms), strict=True):
        score += _VERBATIM_BONUS * (row in exact)
        if period:
            # The right day counts in full only for a record that is on the subject too.
            score += _DATE_BONUS * period.fit(found[row].note.date) * min(1, 0.2 + 3 * score)
        ranked.append(Ranked(score, found[row], passage))
    return precedence.adjusted(ranked, named_ids), max(pool.total, len(ranked))


def _hit(vault: Vault, ranked: Ranked) -> Hit:
    note, is_task, text, _ = ranked.candidate
    return Hit(
        note.path,
        note.title,
        scopes.scope_of(vault, note.path),
        round(ranked.score, 4),
        excerpt(text, ranked.passage) or note.title,
        note.author,
        note.updated,
        note.type,
        note.status,
        note.task_id if is_task else None,
    )


def _distance(vault: Vault, hit: Hit) -> int:
    """The hit's place in the protocol's retrieval order."""
    if hit.scope == layout.SHARED:
        return 2 if hit.path.startswith(layout.BINDING_FOLDERS) else 3
    return 0 if hit.scope == vault.scope else 1 if hit.scope == f"{vault.machine}/_meta" else 4


def _nearest_first(vault: Vault, hits: list[Hit], limit: int) -> list[Hit]:
    fair = precedence.WEAK * hits[0].score if hits else 0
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
