"""Where the words of a query stand in a text, as the index's own tokenizer sees them."""

import json
from collections.abc import Iterator
from itertools import accumulate

from dil.memory.search.index import MARK, TOKENIZE
from dil.memory.search.query import Term, any_of
from dil.vault.cache import LISTED, Database


def places(db: Database, rows: list[int], terms: dict[int, Term]) -> Iterator[tuple[int, int, int]]:
    """The row, the term's number and the offset of each match, in the order of the text."""
    # Marking a text for each term would split it into words each time. So mark it once for all.
    marked = " || char(10) || ".join(f"highlight(search, {n}, ?2, ?2)" for n in (0, 1))
    sql = f"SELECT rowid, {marked} FROM search(?1) WHERE +rowid {LISTED}"
    texts = db.execute(sql, (any_of(terms.values()), MARK, json.dumps(rows)))
    pieces = {rowid: text.split(MARK) for rowid, text in texts}
    starts = _starts(db, {match for each in pieces.values() for match in each[1::2]}, terms)
    for rowid, each in pieces.items():
        for at, match in zip([*accumulate(map(len, each))][::2], each[1::2], strict=False):
            for number, within in starts[match]:
                yield rowid, number, at + within


def _starts(
    db: Database, matches: set[str], terms: dict[int, Term]
) -> dict[str, list[tuple[int, int]]]:
    """The numbers of the terms that made each match, and where in it they start."""
    db.execute(f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.matches USING fts5(text, {TOKENIZE})")
    db.execute("DELETE FROM matches")
    db.executemany("INSERT INTO matches VALUES (?)", zip(matches))
    starts: dict[str, list[tuple[int, int]]] = {match: [] for match in matches}
    sql = "SELECT text, highlight(matches, 0, ?, '') FROM matches(?)"
    for number, term in terms.items():
        for match, marked in db.execute(sql, (MARK, term.match)):
            starts[match] += ((number, at) for at in accumulate(map(len, marked.split(MARK)[:-1])))
    return starts
