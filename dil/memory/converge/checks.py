"""The rules for a profile's text. They compare words, not meaning, and never touch the disk."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dil.markdown.text import shorten
from dil.markdown.values import as_day
from dil.memory.converge.changes import Fact, changes
from dil.memory.converge.layers import MAX_CORE, is_core
from dil.memory.converge.statements import Statement, statements, without_links
from dil.memory.converge.terms import Evidence, literals, terms
from dil.results import Finding
from dil.vault.layout import is_profile

_REMEDIES = {
    "no-source": "End the line with a [[link]] to its note, or give its section a Sources: line.",
    "bad-link": "Copy each link from `dil converge plan`.",
    "not-in-sources": "Copy numbers, paths and code exactly, and link the note that has them.",
    "no-trace": (
        "Write a changed fact once, followed by (Updated YYYY-MM-DD, was: the old words)."
        " If it has not changed, keep the old line as it is."
    ),
    "false-trace": "After was:, quote the earlier profile or a linked note.",
    "core-too-long": "Move what only some work needs to a profile under profiles/context/.",
}


class Cited(NamedTuple):
    """What a link leads to."""

    evidence: Evidence | None  # None if there is no one record
    flaw: str | None = None  # why it is no source
    path: str = ""


class Material(NamedTuple):
    """What the new texts are checked against."""

    earlier: Mapping[str, str]  # the text of each profile of the scope, by path
    archived: Sequence[Evidence]  # each note that goes to the archive
    cited: Mapping[str, Cited]  # by each link that the profiles will hold


def findings(texts: Mapping[str, str], material: Material) -> Iterator[Finding]:
    """What is wrong with the new profiles. A statement that an earlier one has is not new."""
    earlier = [Fact(path, s) for path, text in material.earlier.items() for s in statements(text)]
    known_texts = {fact.statement.text for fact in earlier}
    known_links = {link for fact in earlier for link in fact.statement.links}
    said = [*(Evidence(fact.statement.text) for fact in earlier), *material.archived]
    new, written = [], set()
    for path, text in texts.items():
        yield from _core_too_long(path, text)
        for statement in statements(text):
            written.add(statement.text)
            for link in statement.links:
                if link not in known_links and not (cited := material.cited[link]).evidence:
                    yield _finding("bad-link", path, statement.line, f"[[{link}]] {cited.flaw}")
            if statement.text not in known_texts:
                fact = Fact(path, statement, _sources(statement, material))
                yield from _unfounded(fact, material)
                yield from _false_traces(fact, said)
                new.append(fact)
    rewritten = [fact for fact in earlier if fact.path in texts and not fact.statement.is_label]
    yield from _untraced_changes(
        [fact for fact in rewritten if fact.statement.text not in written],
        [fact for fact in rewritten if fact.statement.text in written],
        [fact for fact in new if not fact.statement.is_label],
    )


def _finding(code: str, path: str, line: int, message: str) -> Finding:
    return Finding("error", code, path, line, message, _REMEDIES[code])


def _core_too_long(path: str, text: str) -> Iterator[Finding]:
    counted = without_links(text).strip()
    if is_core(path) and len(counted) > MAX_CORE:
        message = f"the core profile passes {MAX_CORE:,} characters here, and has {len(counted):,}"
        yield _finding("core-too-long", path, counted.count("\n", 0, MAX_CORE) + 1, message)


def _sources(statement: Statement, material: Material) -> list[Evidence]:
    """A profile vouches only for what it says already, or it could vouch for anything."""
    return [
        cited.evidence
        for cited in (material.cited[link] for link in statement.cites)
        if cited.evidence
        and (not cited.flaw or (is_profile(cited.path) and cited.evidence.says(statement.claim)))
    ]


def _unfounded(fact: Fact, material: Material) -> Iterator[Finding]:
    statement = fact.statement
    if not fact.sources and not statement.is_label:
        flaws = (f"; [[{link}]] {material.cited[link].flaw}" for link in statement.cites[:3])
        message = f"{shorten(statement.claim, 60)!r} has no link to a source{''.join(flaws)}"
        yield _finding("no-source", fact.path, statement.line, message)
        return
    for kind, literal in dict.fromkeys(literals(statement.claim)):
        if not any(source.holds(kind, literal) for source in fact.sources):
            message = f"the {kind} {shorten(literal, 80)} is not in the line's sources"
            yield _finding("not-in-sources", fact.path, statement.line, message)


def _false_traces(fact: Fact, said: Sequence[Evidence]) -> Iterator[Finding]:
    path, statement = fact.path, fact.statement
    is_garbled = re.search(r"(?i)\(Updated\b[^()]*\bwas\b", statement.claim)
    if is_garbled or any(as_day(trace.day) != trace.day for trace in statement.traces):
        message = "the trace is not in the form (Updated YYYY-MM-DD, was: X)"
        yield _finding("no-trace", path, statement.line, message)
    for _, was in statement.traces:
        if not any(evidence.says(was) for evidence in [*fact.sources, *said]):
            message = f"neither an earlier profile nor a source said {shorten(was, 60)!r}"
            yield _finding("false-trace", path, statement.line, message)


def _untraced_changes(dropped: list[Fact], kept: list[Fact], new: list[Fact]) -> Iterator[Finding]:
    for old, fact, lost in changes(dropped, kept, new):
        if not any(lost.intersection(terms(trace.was)) for trace in fact.statement.traces):
            message = f"this changes {shorten(old.statement.claim, 80)!r} with no trace of it"
            yield _finding("no-trace", fact.path, fact.statement.line, message)
