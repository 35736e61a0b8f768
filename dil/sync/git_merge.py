"""Bring the remote's changes into the files. What both sides changed goes to `reconcile`.

Git's own merge is never run: it joins lines without knowing records, and writes files in place.
"""

import filecmp
import os
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from dil.errors import BadInput, Conflict
from dil.results import Finding
from dil.sync import reconcile
from dil.sync.git_commit import merge_marker
from dil.sync.git_repo import Entry, Repo, joined
from dil.sync.versions import Versions
from dil.vault import Vault, files, layout
from dil.vault.transaction import Transaction, transact

_SUBMODULE = "160000"


class Incoming(NamedTuple):
    """A file that the remote changed, with the places where its versions were unpacked."""

    entry: Entry
    base: str
    theirs: str


class Merged(NamedTuple):
    is_news: bool  # whether the remote had a commit that HEAD lacked
    received: list[Entry]
    reconciled: reconcile.Reconciled


def merge(repo: Repo, head: str, theirs: str | None) -> Merged:
    """One transaction: the remote's changes, the repairs, and the note that this was done."""
    base = repo.common_ancestor(head, theirs)
    is_news = theirs != base
    incoming = _unpacked(repo, base, theirs) if theirs and is_news else []
    vault = copy(repo.vault)
    # What comes from the remote is there already, and what goes to it is checked on its way.
    vault.allow_secret = True
    reconcile.prepare(vault)

    def plan(transaction: Transaction) -> reconcile.Reconciled:
        transaction.is_notable = head != theirs
        left = _make_way(vault, incoming)
        texts = {item.entry.path: _versions(transaction, item) for item in left}
        result = stage_texts(transaction, {path: v for path, v in texts.items() if v})
        for item in left:
            if texts[item.entry.path] is None:
                result.unresolved.extend(_deliver(vault, item))
        if is_news:
            transaction.write(merge_marker(vault), f"{theirs}\n")
        return result

    result = transact(vault, "sync", plan, undoable=False)
    receipt = [proof for proof in result.receipt if proof.path != merge_marker(vault)]
    return Merged(is_news, [item.entry for item in incoming], result._replace(receipt=receipt))


def stage_texts(transaction: Transaction, texts: Mapping[str, Versions]) -> reconcile.Reconciled:
    """Take what the remote alone changed, and reconcile with what both sides did."""
    contested = {}
    for path, versions in texts.items():
        if versions.theirs in (versions.ours, versions.base):
            continue
        if versions.ours != versions.base:
            contested[path] = versions
        elif versions.theirs is None:
            transaction.remove(path)
        else:
            transaction.write(path, versions.theirs, _action(path))
    return reconcile.stage(transaction, settled=True, versions=contested)


def _action(path: str) -> str | None:
    """What a receipt calls the write of a file that is no record."""
    if not layout.is_bookkeeping(path):
        return None
    if path.endswith((layout.TASK_COUNTER, layout.TASK_NUMBERS)):
        return "counter"
    return {"log.md": "log", "index.md": "index"}.get(os.path.basename(path).rpartition("_")[2])


def _unpack(repo: Repo, commit: str | None, paths: list[str]) -> str:
    """A new folder with these files as a checkout has them: with modes, links and filters."""
    folder = repo.new_folder()
    if commit and paths:
        checkout = ("checkout-index", f"--prefix={folder}/", "-z", "--stdin")
        repo.run(*checkout, stdin=joined(paths), index=repo.index_of(commit))
    return folder


def _is_shared(entry: Entry) -> bool:
    return _SUBMODULE not in entry[1:] and entry.path.partition("/")[0].lower() != layout.STATE


def _unpacked(repo: Repo, base: str | None, theirs: str) -> list[Incoming]:
    entries = list(filter(_is_shared, repo.difference(base, theirs)))
    old = _unpack(repo, base, [entry.path for entry in entries if entry.action != "create"])
    new = _unpack(repo, theirs, [entry.path for entry in entries if entry.action != "remove"])
    return [
        Incoming(
            entry,
            "" if entry.action == "create" else f"{old}/{entry.path}",
            "" if entry.action == "remove" else f"{new}/{entry.path}",
        )
        for entry in entries
    ]


def _lineage(path: str) -> Iterator[str]:
    """The path and its folders, as a file system that ignores case compares them."""
    path = unicodedata.normalize("NFC", path).casefold()
    while path:
        yield path
        path = os.path.dirname(path)


def _make_way(vault: Vault, incoming: list[Incoming]) -> list[Incoming]:
    """Remove at once the deleted files whose names the new ones need. Returns the other items."""
    new = [list(_lineage(item.entry.path)) for item in incoming if item.entry.action == "create"]
    new_files, new_names = {names[0] for names in new}, {name for names in new for name in names}
    left = []
    for item in incoming:
        names, place = list(_lineage(item.entry.path)), vault.path(item.entry.path)
        is_in_the_way = not item.theirs and (names[0] in new_names or new_files & {*names})
        if not is_in_the_way or vault.dry_run or not _is_same(place, item.base):
            left.append(item)
            continue
        _require_folders(vault, item.entry.path)
        files.remove(place)
        with suppress(OSError):
            os.removedirs(os.path.dirname(place))
    return left


def _is_file(path: str) -> bool:
    return os.path.islink(path) or os.path.isfile(path)


def _is_same(one: str, other: str) -> bool:
    if not (_is_file(one) and _is_file(other)):
        return _is_file(one) == _is_file(other)
    if os.path.islink(one) or os.path.islink(other):
        return all(map(os.path.islink, (one, other))) and os.readlink(one) == os.readlink(other)
    return filecmp.cmp(one, other, shallow=False)


def _require_folders(vault: Vault, path: str) -> None:
    """Nothing from the remote is written through a link, which could lead anywhere."""
    folder = path
    while folder := os.path.dirname(folder):
        if _is_file(vault.path(folder)):
            raise _clash(folder, "a file or a link here, but a folder")


def _clash(path: str, kinds: str) -> Conflict:
    message = f"{path} is {kinds} on the remote, so nothing was merged"
    return Conflict("path-clash", message, "Rename it here, and run `dil sync` again.", path)


def _versions(transaction: Transaction, item: Incoming) -> Versions | None:
    """The three texts, or None if this is no plain text file. Ours is what the disk has now."""
    vault, (path, old_mode, new_mode) = transaction.vault, item.entry
    if not vault.dry_run and (item.theirs or os.path.lexists(vault.path(path))):
        _require_folders(vault, path)
        if item.theirs and os.path.isdir(vault.path(path)) and not _is_file(vault.path(path)):
            raise _clash(path, "a folder here, but a file")
    changes_mode = item.theirs and new_mode != (old_mode if item.base else "100644")
    if changes_mode and _is_same(vault.path(path), item.base):
        return None
    if any(map(os.path.islink, (vault.path(path), item.base, item.theirs))):
        return None
    limit = None if layout.is_bookkeeping(path) else files.MAX_FILE_BYTES
    try:
        path.encode()
        base, theirs = (files.read_text(place, limit) for place in (item.base, item.theirs))
        ours = transaction.read(path)
    except (BadInput, UnicodeError):
        return None
    is_binary = any("\0" in text for text in (base, ours, theirs) if text)
    if path in (layout.TASK_LOG, layout.TASK_INDEX) and ours and theirs and ours != base != theirs:
        base = None  # it is long, and rows are united without it
    return None if is_binary else Versions(base, ours, theirs)


def _deliver(vault: Vault, item: Incoming) -> Iterator[Finding]:
    """Put an attachment or a link in its place. Of two versions, ours is kept beside it."""
    path, place = item.entry.path, vault.path(item.entry.path)
    is_ours_changed = _is_file(place) and not _is_same(place, item.base)
    if not item.theirs:
        if _is_file(place) and not is_ours_changed and not vault.dry_run:
            files.remove(place)
        return
    if is_ours_changed and not _is_same(place, item.theirs):
        kept = _free_copy_name(vault, path)
        if not vault.dry_run:
            files.move(place, vault.path(kept))
        message = f"{path} was changed on two machines; this one's version is now {kept}"
        yield Finding("warning", "conflict-copy", kept, None, message, "Keep one of the two.")
    if not vault.dry_run:
        _put(item.theirs, place)


def _free_copy_name(vault: Vault, path: str) -> str:
    stem, extension = os.path.splitext(path)
    number = 1
    while os.path.lexists(
        vault.path(name := f"{stem} (conflicted copy {vault.machine} {number}){extension}")
    ):
        number += 1
    return name


def _put(source: str, place: str) -> None:
    """The source stays, as the transaction starts again if an editor gets in."""
    twin = f"{source}{files.TEMPORARY_SUFFIX}"
    shutil.copy(source, twin, follow_symlinks=False)
    if not os.path.islink(twin):
        files.flush(twin)
    made = files.make_folder(os.path.dirname(place))
    files.move(twin, place)
    files.flush(os.path.dirname(place), *made)
