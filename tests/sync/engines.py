"""What three kinds of sync engine do to files, imitated on plain folders."""

import os
from collections import Counter, defaultdict
from pathlib import Path

from diff_match_patch import diff_match_patch

from dil.sync.git_merge import stage_texts
from dil.sync.versions import Versions
from dil.vault.transaction import transact
from tests.helpers import write


def texts(root):
    """The files that travel, by path."""
    found = {}
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for name in names:
            with open(f"{folder}/{name}", encoding="utf-8", newline="") as file:
                found[f"{folder}/{name}"[len(str(root)) + 1 :]] = file.read()
    return found


def put(root, path, text):
    if text is None:
        Path(root, path).unlink(missing_ok=True)
    else:
        write(root, path, text)


def git_merge(vault, base, theirs):
    """Merge the remote's files into the vault, as `dil sync` does once it has fetched them."""
    ours = texts(vault.root)
    changed = {p: Versions(base.get(p), ours.get(p), theirs.get(p)) for p in sorted(base | theirs)}
    return transact(vault, "sync", lambda t: stage_texts(t, changed), undoable=False)


class Git:
    """Whole trees and a common ancestor. A partial delivery is a merge whose push fails."""

    def __init__(self, vaults, random):
        self.remote = texts(vaults[0].root)
        self.bases = {vault.machine: self.remote for vault in vaults}

    def exchange(self, vault, *, whole):
        git_merge(vault, self.bases[vault.machine], self.remote)
        if whole:
            self.remote = texts(vault.root)
        self.bases[vault.machine] = self.remote


class ConflictCopies:
    """Peers with a version vector for each file, as in Syncthing. An edit beats a deletion."""

    def __init__(self, vaults, random):
        self.vaults, self.random = vaults, random
        self.seen = {vault.machine: texts(vault.root) for vault in vaults}
        self.vectors = {vault.machine: defaultdict(Counter) for vault in vaults}
        self.copies = 0
        for vault in vaults:
            self._age(vault, self.seen[vault.machine])

    def exchange(self, vault, *, whole):
        peers = [peer for peer in self.vaults if peer is not vault]
        self._scan(vault)
        for peer in peers if whole else [self.random.choice(peers)]:
            self._scan(peer)
            for path in sorted(self.vectors[peer.machine]):
                if whole or self.random.random() < 0.5:
                    self._pull(vault, peer, path)

    def _scan(self, vault):
        now, before = texts(vault.root), self.seen[vault.machine]
        # Syncthing takes a new modification time for a change, whatever the content.
        saved = {p for p in now if now[p] != before.get(p) or os.stat(vault.path(p)).st_mtime}
        for path in saved | (before.keys() - now.keys()):
            self.vectors[vault.machine][path][vault.machine] += 1
        self._age(vault, saved)
        self.seen[vault.machine] = now

    def _age(self, vault, paths):
        for path in paths:
            os.utime(vault.path(path), (0, 0))

    def _pull(self, vault, peer, path):
        own, other = (self.vectors[v.machine][path] for v in (vault, peer))
        if other <= own:
            return
        ours, winner = (self.seen[v.machine].get(path) for v in (vault, peer))
        if not own <= other and ours is not None and ours != winner:
            if winner is None:
                winner = ours
            else:
                winner, loser = self.random.sample([ours, winner], 2)
                self.copies += 1
                mark = f".sync-conflict-20270105-{self.copies:06}-ABCDEFG"
                put(vault.root, mark.join(os.path.splitext(path)), loser)
        if not own <= other:
            own[vault.machine] += 1
        own |= other
        put(vault.root, path, winner)
        self.seen[vault.machine].pop(path, None)
        if winner is not None:
            self.seen[vault.machine][path] = winner
            self._age(vault, [path])


class TextMerge:
    """A server, and a silent merge by characters, as in Obsidian Sync."""

    def __init__(self, vaults, random):
        self.random = random
        self.server = texts(vaults[0].root)
        self.bases = {vault.machine: dict(self.server) for vault in vaults}
        for vault in vaults:
            Path(vault.root, ".obsidian").mkdir()

    def exchange(self, vault, *, whole):
        own, bases = texts(vault.root), self.bases[vault.machine]
        for path in sorted({*own, *self.server}):
            if whole or self.random.random() < 0.5:
                base, ours, theirs = (side.get(path) for side in (bases, own, self.server))
                if base is None and None not in (ours, theirs) and ours != theirs:
                    # With no ancestor there is nothing to patch, so both files are kept.
                    copy = f" (Conflicted copy {vault.machine} {len(self.server)})"
                    put(vault.root, copy.join(os.path.splitext(path)), ours)
                merged = self._merged(base, ours, theirs)
                self.server[path] = bases[path] = merged
                if merged != own.get(path):
                    put(vault.root, path, merged)

    def _merged(self, base, ours, theirs):
        if ours in (base, theirs):
            return theirs
        if theirs == base or theirs is None:
            return ours
        if ours is None or base is None:
            return theirs
        library = diff_match_patch()
        library.Diff_Timeout = 0
        # A patch that finds no place is dropped, and one that finds a wrong place overwrites.
        return library.patch_apply(library.patch_make(base, ours), theirs)[0]


ENGINES = {"git": Git, "conflict-copies": ConflictCopies, "text-merge": TextMerge}
