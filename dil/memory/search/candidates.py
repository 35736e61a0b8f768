"""Ask the index which records are worth ranking, and where each term stands in them."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from dil.memory.search import query as queries
from dil.memory.search.english import STOP_WORDS
from dil.memory.search.index import ROW_BITS
from dil.memory.search.period import Period
from dil.memory.search.places import places
from dil.memory.search.query import Term, any_of
from dil.vault.cache import LISTED, Database
from dil.vault.note_table import Note

_MAX_TERMS = 24
_ROWS_SCORED = 5000
_MAX_SLIPS = 8
_SLIP_WEIGHT = 0.5
_TEXT = "head || char(10) || body"


class Known(NamedTuple):
    """A term that the index holds."""

    term: Term
    rows: int
    rarity: float  # its weight times its inverse document frequency
    literal_rows: list[int]  # for a literal, the rows that hold it


class Candidate(NamedTuple):
    note: Note
    is_task: bool
    text: str  # the head on its first line, then a passage on each
    offsets: list[list[int]]  # for each known term, where it starts in the text


class Allowed(NamedTuple):
    """An SQL condition on the table `facets`."""

    where: str
    parameters: Sequence[object]


def rarity(matches: int, total: int) -> float:
    return math.log(1 + (max(total, matches) - matches + 0.5) / (matches + 0.5))


def known_terms(db: Database, terms: list[Term], allowed: Allowed) -> list[Known]:
    """The terms that match anything, in order. A word that does not gives way to its nearest."""
    total = db.execute("SELECT COUNT(*) FROM facets").fetchone()[0]

    def look_up(term: Term) -> Iterator[Known]:
        literal_rows = rows_with_literal(db, term) if term.literal else []
        count = len(literal_rows) if term.literal else _count(db, term, allowed)
        yield Known(term, count, term.weight * rarity(count, total), literal_rows)
        for word in _parts(term.literal, is_found=bool(count)):
            yield from look_up(Term((word,)))

    found = {known.term: known for term in terms for known in look_up(term)}
    # A short word is one slip from too many others, unless it is all that there is to go by.
    shortest = 4 if any(known.rows for known in found.values()) else 3
    unknown = [
        term for term, known in found.items() if not known.rows and _may_slip(term, shortest)
    ]
    # The more words match as typed, the less hangs on those that do not.
    slips = max(2, _MAX_SLIPS - sum(known.rows > 0 for known in found.values()) // 2)
    for term in sorted(unknown, key=lambda term: -len(term.spellings[0]))[:slips]:
        if near := _near(db, term.spellings[0]):
            found[term] = next(look_up(Term(near, weight=_SLIP_WEIGHT)))
    matching = [known for known in found.values() if known.rows]
    rarest = sorted(matching, key=lambda known: -known.rarity)[:_MAX_TERMS]
    return [known for known in matching if known in rarest]


def _may_slip(term: Term, shortest: int) -> bool:
    word = term.spellings[0]
    return shortest <= len(word) <= 30 and word.isalnum() and word[0].isalpha()


def _parts(literal: str, *, is_found: bool) -> list[str]:
    """The words of a literal that count by themselves. Those of an id never do."""
    words = queries.words_of(literal)
    is_id = len(words) == 2 and literal == "-".join(words) and words[1].isdigit()
    if is_id or (is_found and not literal.replace("-", "").isalpha()):
        return []
    return [word for word in words if len(word) > 1 and word not in STOP_WORDS]


def _count(db: Database, term: Term, allowed: Allowed) -> int:
    """The rows that match, or 0 if all of them are filtered out."""
    sql = f"""SELECT COUNT(*) FROM search(?) WHERE EXISTS (SELECT 1 FROM search(?) AS other
        CROSS JOIN facets ON record = other.rowid >> {ROW_BITS} WHERE {allowed.where})"""
    return int(db.execute(sql, (term.match, term.match, *allowed.parameters)).fetchone()[0])


def _near(db: Database, word: str) -> tuple[str, ...]:
    """The indexed words that are one slip from this one, or that start with it."""
    spellings = [f"{word}*", *queries.slips_of(word)]
    sql = "SELECT key FROM json_each(?) WHERE EXISTS (SELECT 1 FROM search(value))"
    matches = json.dumps([*map(queries.phrase, spellings)])
    return tuple(spellings[key] for (key,) in db.execute(sql, (matches,)))


def rows_with_literal(db: Database, term: Term) -> list[int]:
    if queries.words_of(term.literal):
        rows = db.execute(f"SELECT rowid, {_TEXT} FROM search(?)", (term.match,))
    else:
        rows = db.execute(
            f"SELECT rowid, {_TEXT} FROM search WHERE instr({_TEXT}, ?)", (term.literal,)
        )
    lowered = [(rowid, low) for rowid, text in rows if term.literal in (low := text.lower())]
    pattern = term.pattern() if lowered else None
    return [rowid for rowid, text in lowered if pattern and pattern.search(text)]


def _telling(terms: list[Known]) -> list[Known]:
    """The rarer terms. In a large vault, scoring every row with a common word changes little."""
    rarest_first = sorted(terms, key=lambda known: known.rows)
    totals = accumulate(known.rows for known in rarest_first)
    return rarest_first[: max(2, sum(total <= _ROWS_SCORED for total in totals))]


class Pool:
    """The rows that are worth ranking, one for each record, and how many records match."""

    def __init__(self, db: Database, terms: list[Known], allowed: Allowed, wanted: int) -> None:
        self.db, self.terms, self.allowed, self.wanted = db, terms, allowed, wanted
        words = [known for known in terms if not known.term.literal]
        self.rows = self._best(telling := _telling(words))
        if len(self.rows) < wanted and len(telling) < len(words):
            self.rows = self._best(telling := words)
        literal = [row for known in terms for row in known.literal_rows]
        self.add(literal)
        sql = f"""SELECT COUNT(*) FROM facets WHERE {allowed.where} AND record IN (
            SELECT rowid >> {ROW_BITS} FROM search(?)
            UNION ALL SELECT value >> {ROW_BITS} FROM json_each(?))"""
        values = (*allowed.parameters, any_of(known.term for known in telling), json.dumps(literal))
        self.total: int = db.execute(sql, values).fetchone()[0]

    def add(self, rows: list[int]) -> None:
        """Give these rows places of their own: those that match best, then the newest."""
        if not rows:
            return
        listed = json.dumps(rows)
        best = self._best(self.terms, f"+search.rowid {LISTED}", listed)
        sql = f"""SELECT value FROM (SELECT value FROM json_each(?)) CROSS JOIN facets
            ON record = value >> {ROW_BITS} WHERE {self.allowed.where}
            ORDER BY updated DESC, facets.path, value LIMIT ?"""
        newest = self.db.execute(sql, (listed, *self.allowed.parameters, self.wanted))
        own = _one_for_each_record([*best, *(row for (row,) in newest)])[: self.wanted]
        self.rows = _one_for_each_record([*own, *self.rows])

    def _best(self, terms: list[Known], condition: str = "1", *parameters: object) -> list[int]:
        # Ties are broken by what the files say, never by the order in which they were cached.
        sql = f"""SELECT search.rowid FROM search(?) CROSS JOIN facets
            ON record = search.rowid >> {ROW_BITS} WHERE {condition} AND {self.allowed.where}
            ORDER BY bm25(search, 3, 1), updated DESC, path, search.rowid LIMIT ?"""
        values = (any_of(known.term for known in terms), *parameters, *self.allowed.parameters)
        # A short list is quicker to keep in order, unless one long record fills it with its rows.
        for limit in (2 * self.wanted, self.wanted + (1 << ROW_BITS)):
            found = [row for (row,) in self.db.execute(sql, (*values, limit))]
            if len(best := _one_for_each_record(found)) >= self.wanted or len(found) < limit:
                break
        return best[: self.wanted]


def rows_of_tasks(db: Database, ids: list[str]) -> list[int]:
    sql = f"SELECT record << {ROW_BITS} FROM facets WHERE task_id {LISTED}"
    return [row for (row,) in db.execute(sql, (json.dumps(ids),))]


def rows_of_period(db: Database, period: Period) -> list[int]:
    """The first row of each record that is dated in the period or soon after."""
    days = [day for (day,) in db.execute("SELECT DISTINCT date FROM facets")]
    sql = f"SELECT record << {ROW_BITS} FROM facets WHERE date {LISTED}"
    near = json.dumps([day for day in days if period.fit(day) > 0.5])
    return [row for (row,) in db.execute(sql, (near,))]


def _one_for_each_record(rows: Iterable[int]) -> list[int]:
    first: dict[int, int] = {}
    for row in rows:
        first.setdefault(row >> ROW_BITS, row)
    return list(first.values())


def load(db: Database, rows: list[int], terms: list[Known]) -> dict[int, Candidate]:
    sql = f"""SELECT search.rowid, {_TEXT}, facets.* FROM search
        CROSS JOIN facets ON record = search.rowid >> {ROW_BITS} WHERE search.rowid {LISTED}"""
    found = {
        rowid: Candidate(Note._make(facets), domain is not None, text, [[] for _ in terms])
        for rowid, text, *facets, domain in db.execute(sql, (json.dumps(rows),))
    }
    for number, (term, _, _, literal_rows) in enumerate(terms):
        for rowid in found.keys() & literal_rows:
            matches = term.pattern().finditer(found[rowid].text.lower())
            found[rowid].offsets[number] = [match.start() for match in matches]
    words = {number: known.term for number, known in enumerate(terms) if not known.term.literal}
    for rowid, number, offset in places(db, rows, words):
        found[rowid].offsets[number].append(offset)
    return found
