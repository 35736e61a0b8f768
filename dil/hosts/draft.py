"""Edits to the files of several hosts. None is written until all are known to be possible."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from dil.errors import Conflict
from dil.hosts import record
from dil.hosts.pieces import Piece, Server, WholeFile
from dil.results import Proof, Receipt
from dil.vault import files


class Change(NamedTuple):
    host: str
    what: str
    action: str  # add, update, remove, unchanged, or keep for what is not ours alone
    path: str
    text: str  # in a dry run, what would go into a file of the user's


class Draft:
    def __init__(self) -> None:
        self.record = record.load()
        self.changes: list[Change] = []
        # By real path, since hosts share files through links. None is no file.
        self._before: dict[str, str | None] = {}
        self._after: dict[str, str] = {}
        self._private: set[str] = set()

    def _text(self, real: str) -> str:
        if real not in self._before:
            self._before[real] = files.read_text(real, None)
        return self._after.get(real, self._before[real] or "")

    def add(self, host: str, piece: Piece) -> None:
        real = os.path.realpath(piece.path)
        text = self._text(real)
        self._after[real] = piece.add(text, self.record.earlier.setdefault(real, {}))
        shown = piece.value if isinstance(piece.value, str) else json.dumps(piece.value)
        if self._after[real] != text:
            action = "update" if piece.is_in(text) else "add"
        else:
            action = "keep" if isinstance(piece, WholeFile) and text != shown else "unchanged"
        is_shown = action in ("add", "update") and not isinstance(piece, WholeFile)
        self.changes.append(Change(host, piece.what, action, piece.path, shown * is_shown))
        if isinstance(piece, Server):
            self._private.add(real)

    def remove(self, host: str, piece: Piece) -> None:
        """Take a piece out, unless another installation relies on its file."""
        real = os.path.realpath(piece.path)
        text = self._text(real)
        if real not in self.record.paths_in_use():
            self._after[real] = piece.remove(text, self.record.earlier.get(real, {}))
        if self._text(real) != text:
            self.changes.append(Change(host, piece.what, "remove", piece.path, ""))
        elif real in self.record.earlier and piece.is_in(text):
            self.changes.append(Change(host, piece.what, "keep", piece.path, ""))

    def _writes(self) -> dict[str, str | None]:
        return {
            path: None if not text and path in self.record.made else text
            for path, text in self._after.items()
            if text != (self._before[path] or "")
        }

    def receipt(self, *, from_disk: bool) -> Receipt:
        proofs = []
        for path, text in self._writes().items():
            planned = None if text is None else text.encode()
            data = files.read_bytes(path, None) if from_disk else planned
            action = "create" if self._before[path] is None else "update"
            # A settings file may hold credentials, so it is not quoted.
            ours = (c.what for c in self.changes if os.path.realpath(c.path) == path)
            excerpt = ", ".join(dict.fromkeys(ours))
            proofs.append(Proof(path, action if data else "remove", files.digest(data), excerpt))
        return proofs

    def check(self) -> None:
        for path in self._writes():
            files.require_writable(path)

    def commit(self) -> Receipt:
        """The record is saved first and dropped last, so that a run cut short can be repeated."""
        writes, made = self._writes(), self.record.made
        if self.record.installations:
            for path in [*writes, record.path()]:
                while not os.path.lexists(path):
                    made.add(path)
                    path = os.path.dirname(path)
        if any(change.action in ("add", "update") for change in self.changes):
            self._save_record()
        for path, text in writes.items():
            self._write(path, text)
        receipt = self.receipt(from_disk=True)
        if not self.record.installations:
            files.remove(record.path())
        for path in sorted(made, reverse=True):
            # Only an empty folder yields.
            with suppress(OSError):
                os.rmdir(path)
        made -= {path for path in made if not os.path.lexists(path) and path != record.path()}
        if self.record.installations:
            self._save_record()
        return receipt

    def _save_record(self) -> None:
        if (text := self.record.as_text()) != files.read_text(record.path()):
            files.replace(record.path(), text.encode())

    def _write(self, path: str, text: str | None) -> None:
        if files.read_text(path, None) != self._before[path]:
            remedy = "Run the command again; it goes on where it stopped."
            raise Conflict("changed-meanwhile", f"{path} changed meanwhile", remedy, path)
        if text is None:
            files.remove(path)
            return
        files.replace(path, text.encode())
        if self._before[path] is None and path in self._private:
            # The host will keep credentials in this file.
            os.chmod(path, 0o600)
