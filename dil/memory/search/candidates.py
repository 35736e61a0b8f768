"""Ask the index which records are worth ranking, and where each term stands in them."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from dil.memory.search import query as queries
from dil.memory.search.english import STOP_WORDS
from dil.memory.search.index import MARK, ROW_BITS
from dil.memory.search.period import Period
from dil.memory.search.query import Term
from dil.vault.cache import Database
from dil.vault.note_table import Note

_MAX_TERMS = 32
_MAX_SLIPS = 4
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

    def rows(self) -> str:
        return f"rowid >> {ROW_BITS} NOT IN (SELECT record FROM facets WHERE NOT ({self.where}))"


def rarity(matches: int, total: int) -> float:
    return math.log(1 + (max(total, matches) - matches + 0.5) / (matches + 0.5))


def known_terms(db: Database, terms: list[Term]) -> list[Known]:
    """The terms that match anything, in order. One that does not is replaced by its nearest."""
    total = db.execute("SELECT COUNT(*) FROM facets").fetchone()[0]
    slips = _MAX_SLIPS

    def look_up(term: Term) -> Iterator[Known]:
        nonlocal slips
        literal_rows = rows_with_literal(db, term) if term.literal else []
        count = len(literal_rows) if term.literal else _count(db, term)
        if count:
            yield Known(term, count, term.weight * rarity(count, total), literal_rows)
        if term.literal:
            for word in _parts(term.literal, is_found=bool(count)):
                yield from look_up(queries.word_term(word))
        elif not count and slips and 4 <= len(word := term.spellings[0]) <= 30 and word.isalpha():
            slips -= 1
            if near := _near(db, word):
                rows = _count(db, term := Term(near, weight=_SLIP_WEIGHT))
                yield Known(term, rows, term.weight * rarity(rows, total), [])

    found = list({known.term: known for term in terms for known in look_up(term)}.values())
    rarest = sorted(found, key=lambda known: -known.rarity)[:_MAX_TERMS]
    return [known for known in found if known in rarest]


def _parts(literal: str, *, is_found: bool) -> list[str]:
    """The words of a literal that count by themselves. Those of an id never do."""
    words = queries.words_of(literal)
    is_id = len(words) == 2 and literal == "-".join(words) and words[1].isdigit()
    if is_id or (is_found and not literal.replace("-", "").isalpha()):
        return []
    return [word for word in words if len(word) > 1 and word not in STOP_WORDS]


def _count(db: Database, term: Term) -> int:
    return int(db.execute("SELECT COUNT(*) FROM search(?)", (term.match,)).fetchone()[0])


def _near(db: Database, word: str) -> tuple[str, ...]:
    """The indexed words that are one slip from this one, or that start with it."""
    spellings = [f"{word}*", *queries.slips_of(word)]
    sql = "SELECT key FROM json_each(?) WHERE EXISTS (SELECT 1 FROM search(value))"
    matches = json.dumps([Term((spelling,)).match for spelling in spellings])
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


def best_rows(
    db: Database,
    terms: list[Known],
    allowed: Allowed,
    period: Period | None,
    wanted: int,
    verbatim: list[int],
) -> tuple[list[int], int]:
    """The rows to rank, one for each record, and how many records match at all."""
    match = " OR ".join(
        known.term.match for known in terms if queries.words_of(known.term.spellings[0])
    )
    words = " OR ".join(known.term.match for known in terms if not known.term.literal)
    literal = [*verbatim, *(row for known in terms for row in known.literal_rows)]
    among = "+rowid IN (SELECT value FROM json_each(?))"

    def ranked(expression: str, limit: int, condition: str = "1", *parameters: object) -> list[int]:
        sql = f"""SELECT rowid FROM search(?) WHERE {allowed.rows()} AND {condition}
            ORDER BY bm25(search, 3, 1), rowid LIMIT ?"""
        values = (expression, *allowed.parameters, *parameters, limit + (1 << ROW_BITS))
        return (
            _one_for_each_record(row for (row,) in db.execute(sql, values))[:limit]
            if expression
            else []
        )

    rows = ranked(words, wanted)
    for listed in (verbatim, literal):
        if listed:
            rows += ranked(match, wanted, among, json.dumps(listed))
    if period and len(rows) >= wanted:
        days = [
            day
            for (day,) in db.execute("SELECT DISTINCT date FROM facets")
            if period.fit(day) > 0.5
        ]
        dated = f"""rowid >> {ROW_BITS} IN
            (SELECT record FROM facets WHERE date IN (SELECT value FROM json_each(?)))"""
        rows += ranked(words, wanted // 2, dated, json.dumps(days))
    sql = f"""SELECT DISTINCT rowid >> {ROW_BITS} FROM (SELECT value AS rowid FROM json_each(?)
        UNION ALL SELECT rowid FROM search(?)) WHERE {allowed.rows()}"""
    values = (json.dumps(literal), words or '""', *allowed.parameters)
    if not match:
        matching = {record for (record,) in db.execute(sql, values)}
        rows = [row for row in literal if row >> ROW_BITS in matching][:wanted]
    return _one_for_each_record(rows), db.execute(
        f"SELECT COUNT(*) FROM ({sql})", values
    ).fetchone()[0]


def _one_for_each_record(rows: Iterable[int]) -> list[int]:
    first: dict[int, int] = {}
    for row in rows:
        first.setdefault(row >> ROW_BITS, row)
    return list(first.values())


def load(db: Database, rows: list[int], terms: list[Known]) -> dict[int, Candidate]:
    listed = ",".join(map(str, rows))
    sql = f"""SELECT search.rowid, {_TEXT}, facets.* FROM search
        CROSS JOIN facets ON record = search.rowid >> {ROW_BITS} WHERE search.rowid IN ({listed})"""
    found = {
        rowid: Candidate(Note._make(facets), domain is not None, text, [[] for _ in terms])
        for rowid, text, *facets, domain in db.execute(sql)
    }
    marked = " || char(10) || ".join(
        f"highlight(search, {n}, char({ord(MARK)}), '')" for n in (0, 1)
    )
    for number, (term, _, _, literal_rows) in enumerate(terms):
        if term.literal:
            for rowid in found.keys() & literal_rows:
                matches = term.pattern().finditer(found[rowid].text.lower())
                found[rowid].offsets[number] = [match.start() for match in matches]
        else:
            sql = f"SELECT rowid, {marked} FROM search(?) WHERE rowid IN ({listed})"
            for rowid, text in db.execute(sql, (term.match,)):
                found[rowid].offsets[number] = list(accumulate(map(len, text.split(MARK)[:-1])))
    return found
