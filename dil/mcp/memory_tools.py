"""The tools for notes."""

from typing import NamedTuple

from dil.mcp import replies
from dil.mcp.replies import Json
from dil.mcp.tool import Count, tool
from dil.memory import amend as amending
from dil.memory import forget as forgetting
from dil.memory import promote as promoting
from dil.memory import recall as recalling
from dil.memory import remember as remembering
from dil.memory.notes import DEFAULT_TYPE
from dil.overview import context as gathering
from dil.overview import show as showing
from dil.results import Receipt
from dil.vault import Vault, cache

_MOST_HITS = 50  # more than fit a reply
_ABOUT_SHARE = 2000  # of a first part, for the header, and again for the links


class Text(NamedTuple):
    text: str


class Hits(NamedTuple):
    results: list[recalling.Hit]
    total: int
    next: int | None
    warnings: list[str]


class Part(NamedTuple):
    path: str
    about: Json
    body: str
    next: int | None


class Written(NamedTuple):
    path: str
    receipt: Receipt


class Saved(NamedTuple):
    path: str
    receipt: Receipt
    warnings: list[str]


@tool("reads")
def context(vault: Vault, project: str | None = None) -> Text:
    """Call first: who you are, the rules that bind you, and the handoffs and tasks that wait."""

    def within(budget: int) -> Text:
        return Text(gathering.context(vault, budget, project).text)

    return replies.largest(within, gathering.DEFAULT_BUDGET, least=1000)


@tool("reads")
def recall(
    vault: Vault,
    query: str,
    scope: str = "",
    type: str = "",
    project: str = "",
    tags: list[str] | None = None,
    since: str = "",
    all: bool = False,
    limit: Count = recalling.DEFAULT_LIMIT,
    offset: Count = 0,
) -> Hits:
    """Search notes and tasks before you ask or decide. Whole questions work. scope: own, machine,
    shared. since: a day, or 7d. all adds archives."""
    filters = recalling.Filters(scope, type, project, tags or (), since, include_all=all)
    end = offset + min(limit or _MOST_HITS, _MOST_HITS)
    found = _first_hits(vault, query, filters, end)
    warnings = replies.warnings(found.problems)
    return replies.page(
        lambda hits, following: Hits(hits, found.total, following, warnings),
        *(found.results[offset:end], offset, found.total),
    )


def _first_hits(
    vault: Vault, query: str, filters: recalling.Filters, count: int
) -> recalling.Recalled:
    """At least `count` hits, if there are so many, in an order that does not depend on `count`.

    A longer search puts its hits in another order, so each only adds to those of the one before.
    """
    hits: dict[str, recalling.Hit] = {}
    limit = recalling.DEFAULT_LIMIT
    with cache.one_scan(vault) as vault:
        while True:
            found = recalling.recall(vault, query, filters, limit=limit)
            hits |= {hit.path: hit for hit in found.results if hit.path not in hits}
            if len(hits) >= count:
                return found._replace(results=list(hits.values()))
            if limit >= found.total:
                # Weak matches are counted, but may be left out.
                return found._replace(results=list(hits.values()), total=len(hits))
            limit *= 4


@tool("reads")
def show(vault: Vault, ref: str, offset: Count = 0) -> Part:
    """Read a note or task by path, id or title. A long body comes in parts."""
    shown = showing.show(vault, ref)
    about: Json = {"sha256": shown.sha256, "length": len(shown.body)}
    if not offset:
        warnings = replies.warnings(shown.problems)
        around = {"links": shown.links, "backlinks": shown.backlinks, "warnings": warnings}
        for share in ({"fields": shown.fields}, around):
            about |= replies.clipped(share, lambda cut: len(replies.as_text(cut)) < _ABOUT_SHARE)
    return replies.page(
        lambda body, following: Part(shown.path, about, body, following),
        *(shown.body[offset:], offset, len(shown.body)),
    )


@tool("adds")
def remember(
    vault: Vault,
    title: str,
    text: str,
    type: str = DEFAULT_TYPE,
    tags: list[str] | None = None,
    pin: bool = False,
    shared: bool = False,
    project: str | None = None,
) -> Saved:
    """Save one fact for later sessions. type: decision, preference, lesson… pin puts it in every
    context."""
    draft = remembering.Draft(title, text, type, tags or (), pin, shared, project=project)
    saved = remembering.remember(vault, draft)
    doubt = f"{saved.same_title} has the same title. If this replaces it, forget that one."
    return Saved(saved.path, saved.receipt, [doubt] if saved.same_title else [])


@tool("destroys", approval=True)
def amend(vault: Vault, ref: str, text: str, section: str | None = None) -> Written:
    """When a fact changes, replace its note's text, or the section under one heading."""
    amended = amending.amend(vault, ref, text, section or None)
    return Written(amended.path, amended.receipt)


@tool("changes")
def promote(vault: Vault, ref: str) -> Written:
    """Move your note to _shared, so that every agent knows it."""
    moved = promoting.promote(vault, ref)
    return Written(moved.path, moved.receipt)


@tool("destroys", approval=True)
def forget(vault: Vault, ref: str, reason: str) -> Written:
    """Move a wrong or obsolete note to the trash."""
    forgotten = forgetting.forget(vault, ref, reason)
    return Written(forgotten.path, forgotten.receipt)


TOOLS = [context, recall, show, remember, amend, promote, forget]
