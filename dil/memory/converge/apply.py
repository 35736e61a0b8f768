"""Check a proposal, and write all of it or none."""

import os
from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from typing import NamedTuple

from dil.errors import BadInput, Conflict, DilError, Refused
from dil.markdown import frontmatter
from dil.markdown.slugs import slug
from dil.markdown.values import as_key
from dil.memory import notes
from dil.memory.converge import checks
from dil.memory.converge.filing import Filing
from dil.memory.converge.layers import CORE, Layers, is_core, layers_of, why_no_source
from dil.memory.converge.material import gather
from dil.memory.converge.proposal import SHAPE, Proposal, Rewrite, Source, is_current
from dil.results import Finding, Receipt
from dil.vault import Vault, access, layout, records, scopes
from dil.vault.note_table import note_of
from dil.vault.transaction import Transaction, transact

_LISTED = 30


class Converged(NamedTuple):
    scope: str
    profiles: list[str]  # those whose text changed
    archived: dict[str, str]  # where each note, and each earlier profile, is now
    uncited: list[str]  # archived notes that no profile links to
    diff: str
    receipt: Receipt


def apply(vault: Vault, proposal: Proposal, *, shared: bool = False) -> Converged:
    """Write the profiles and archive the notes. `shared` needs approval, except for a dry run."""
    layers = layers_of(vault, shared=shared)
    proposal = _clean(vault, proposal)
    texts = {rewrite.path: rewrite.text for rewrite in proposal.profiles}
    material = gather(vault, layers, texts, [source.path for source in proposal.archive])
    flaws = list(checks.findings(texts, material))
    cited = {target.path for target in material.cited.values()}

    def plan(transaction: Transaction) -> Converged:
        _refuse(list(_misplaced(transaction, layers, proposal)), Refused)
        # Lines checked against files that have changed since would only mislead.
        _refuse(list(_stale(transaction, proposal)), Conflict)
        _refuse(flaws, Refused)
        approval = ""
        if shared and not vault.dry_run:
            approval = access.require_approval(vault, "Converging _shared affects every agent")
        return _stage(Filing(transaction, layers, approval), proposal, cited)

    return transact(vault, "converge", plan)


def _clean(vault: Vault, proposal: Proposal) -> Proposal:
    """The proposal with vault paths, and each text checked and without a header, which is ours."""
    profiles = []
    for path, based_on, text in proposal.profiles:
        body = frontmatter.parse(notes.checked_text(vault, text)).body.strip("\n")
        if not body.strip():
            remedy = "Give its whole text. To remove a profile, use `dil forget`."
            raise BadInput("empty", f"The text of {path} is empty", remedy, path)
        profiles.append(Rewrite(vault.relative(path), based_on, body))
    archive = [Source(vault.relative(path), based_on) for path, based_on in proposal.archive]
    named = Counter([*(as_key(p.path) for p in profiles), *(source.path for source in archive)])
    if not named:
        raise BadInput("empty", "The proposal names no profile and no note", f"Give {SHAPE}.")
    for path, times in named.items():
        if times > 1:
            raise BadInput("repeated", f"The proposal names {path} twice", "Name it once.", path)
    return Proposal(profiles, archive)


def _misplaced(transaction: Transaction, layers: Layers, proposal: Proposal) -> Iterator[Finding]:
    for path, _, _ in proposal.profiles:
        if cause := _why_no_profile(transaction, layers, path):
            remedy = f"Use {layers.core} or {layers.context}/<topic>.md, with a plain name."
            yield Finding("error", "not-a-profile", path, None, cause, remedy)
    for path, _ in proposal.archive:
        if kind := _why_not_archived(transaction, layers, path):
            remedy = "Archive only the notes that `dil converge plan` lists."
            yield Finding("error", "not-a-source", path, None, f"it is {kind}", remedy)


def _is_outside(vault: Vault, layers: Layers, path: str) -> bool:
    """A symlink must lead to a file of the scope too."""
    places = (path, vault.relative(vault.real(path)))
    return any(scopes.scope_of(vault, place) != layers.scope for place in places)


def _why_no_profile(transaction: Transaction, layers: Layers, path: str) -> str | None:
    if not layers.has_profile(path) or _is_outside(transaction.vault, layers, path):
        return f"it is not among the profiles of {layers.scope}"
    if path.endswith(".md") and transaction.exists(path):
        return None
    folder, name = os.path.split(path)
    places = {
        f"{home}profiles/{place}" for home in layers.homes for place in (CORE, f"context/{name}")
    }
    if path not in places or as_key(name) != as_key(f"{slug(name.removesuffix('.md'))}.md"):
        return "no profile can have this path"
    twins = [f"{folder}/{n}" for n in transaction.names(folder) if as_key(n) == as_key(name)]
    twins += [place for place in places if is_core(path) and is_core(place)]
    return next((f"{twin} exists already" for twin in twins if transaction.exists(twin)), None)


def _why_not_archived(transaction: Transaction, layers: Layers, path: str) -> str | None:
    vault = transaction.vault
    if _is_outside(vault, layers, path):
        return f"not in {layers.scope}"
    if not path.endswith(".md") or "/." in f"/{os.path.dirname(path)}":
        return "not a note"
    if layout.is_bookkeeping(path) or notes.holds_tasks(vault, os.path.dirname(path)):
        return "a task or one of the vault's own files"
    if layout.conflict_original(path):
        return "a conflict copy"
    note = note_of(0, records.make(path, transaction.read(path) or "", {}))
    return "out of use already" if note.shelved else why_no_source(note)


def _stale(transaction: Transaction, proposal: Proposal) -> Iterator[Finding]:
    for path, based_on in [*(rewrite[:2] for rewrite in proposal.profiles), *proposal.archive]:
        text = transaction.read(path)
        if not is_current(based_on, text):
            cause = "its digest is stale: it is not the file that the plan showed"
            if text is None or based_on is None:
                state = "does not exist" if text is None else "exists"
                cause = f"based_on is stale: it {state}, and null is for a new profile alone"
            remedy = "Run `dil converge plan` again, and take in what has changed."
            yield Finding("error", "stale-digest", path, None, cause, remedy)


def _refuse(found: list[Finding], kind: type[DilError]) -> None:
    """One error for all the findings, so that one more try can mend them all."""
    if not found:
        return
    found.sort(key=lambda finding: (finding.path, finding.line or 0))
    lines = [f"{f.path}{f':{f.line}' if f.line else ''}: {f.message}" for f in found[:_LISTED]]
    if len(found) > _LISTED:
        lines.append(f"and {len(found) - _LISTED} more")
    message = "\n  ".join(["Nothing was written:", *lines])
    remedy = " ".join(dict.fromkeys(finding.remedy for finding in found))
    raise kind(found[0].code, message, remedy, found[0].path, findings=found)


def _stage(filing: Filing, proposal: Proposal, cited: set[str]) -> Converged:
    transaction = filing.transaction
    written, archived = [], {}
    diff: list[str] = []
    for path, based_on, text in proposal.profiles:
        old = notes.open_note(transaction, path) if based_on else None
        before = old.body.strip() if old else ""
        if before == text.strip():
            transaction.confirm(path)
            continue
        if old:
            archived[path] = filing.rewrite_profile(path, old, text)
        else:
            filing.create_profile(path, text)
        written.append(path)
        lines = before.split("\n") if before else [], text.split("\n")
        diff += unified_diff(*lines, path if old else "/dev/null", path, lineterm="")
    for path, _ in proposal.archive:
        archived[path] = filing.archive(path, notes.open_note(transaction, path))
    uncited = [path for path, _ in proposal.archive if path not in cited]
    return Converged(
        filing.layers.scope, written, archived, uncited, "\n".join(diff), transaction.receipt
    )
