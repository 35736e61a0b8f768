"""Ranked search over notes and tasks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dil.markdown.text import shorten
from dil.results import Finding
from dil.vault import Vault, cache, layout, scopes
from dil.vault.records import Record


class Filters(NamedTuple):
    """What a hit must be. An empty value lets everything through."""

    scope: str | None = None
    type: str | None = None
    project: str | None = None
    tags: Sequence[str] = ()
    since: str | None = None
    include_all: bool = False  # the trash and the archives too
    folders: Sequence[str] = ()  # under one of these vault folders
    domain: str | None = None  # drops only the files of other domains
    task_statuses: Sequence[str] = ()  # drops only tasks


class Hit(NamedTuple):
    path: str
    title: str
    scope: str
    score: float
    excerpt: str
    author: str
    date: str
    status: str


class Recalled(NamedTuple):
    results: list[Hit]
    total: int
    problems: list[Finding]


def _add(db: cache.Database, record_id: int, record: Record) -> None:
    if not layout.conflict_original(record.path) and not layout.is_trashed(record.path):
        row = (record_id, record.title, record.document.body)
        db.execute("INSERT INTO search (rowid, title, body) VALUES (?, ?, ?)", row)


SEARCH = cache.View(
    "search",
    ["CREATE VIRTUAL TABLE search USING fts5(title, body, tokenize = 'porter unicode61')"],
    _add,
    "DELETE FROM search WHERE rowid = old.id",
)


def recall(
    vault: Vault,
    query: str,
    filters: Filters = Filters(),  # noqa: B008
    *,
    limit: int = 5,
    by_relevance: bool = False,
) -> Recalled:
    match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'

    def search(db: cache.Database) -> Recalled:
        sql = "SELECT rowid, -rank FROM search WHERE search MATCH ? ORDER BY rank"
        found = db.execute(sql, (match,)).fetchall()
        hits = []
        for record_id, score in found[:limit]:
            path, _, _, title, document, _ = cache.record(db, record_id)
            scope, excerpt = scopes.scope_of(vault, path), shorten(document.body, 200)
            rest = map(document.get, ("assistant", "updated", "status"))
            hits.append(Hit(path, title, scope, score, excerpt, *rest))
        return Recalled(hits, len(found), cache.problems(db))

    return cache.read(vault, search, SEARCH)


def matching_lines(vault: Vault, path: str, query: str) -> list[tuple[int, str]]:
    """The number and text of each line of a file that holds a word of the query."""
    words = re.findall(r"\w+", query.lower())
    lines = enumerate((vault.read(path) or "").split("\n"), 1)
    return [(n, line.strip()) for n, line in lines if any(word in line.lower() for word in words)]
