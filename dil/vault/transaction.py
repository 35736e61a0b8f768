"""One operation, one transaction: lock, read, check, stage, commit, and prove it from disk."""

import os
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from dil import clock
from dil.errors import Conflict
from dil.markdown import tables
from dil.markdown.text import in_style_of, shorten, terminated
from dil.results import Proof, Receipt
from dil.vault import Vault, cache, excerpts, files, history, journal, layout, secrets
from dil.vault.lock import locked

T = TypeVar("T")
ATTEMPTS = 20


class _Change(NamedTuple):
    action: str
    text: str | None  # None removes the file
    moved_to: str | None = None


class Transaction:
    """Collects an operation's changes. Reads see them; the disk does not, until the commit."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        # Filled in by the commit, so an operation can put it into its result beforehand.
        self.receipt: Receipt = []
        # For an undo, the number of the history's entry that it reverses.
        self.undoes: int | None = None
        # Whether the history is to have it even if it changes no file.
        self.is_notable = False
        # The cache's views that are to take in what it writes.
        self.views: list[cache.View] = []
        self._seen: dict[str, str | None] = {}
        self._changes: dict[str, _Change] = {}
        self._indexes: dict[str, tuple[dict[str, str | None], str]] = {}
        self._logs: dict[str, tuple[list[str], str]] = {}

    def read(self, path: str) -> str | None:
        if path in self._changes:
            return self._changes[path].text
        return self._original(path)

    def _original(self, path: str) -> str | None:
        if path not in self._seen:
            self._seen[path] = self.vault.read(path)
        return self._seen[path]

    def expect(self, path: str, text: str | None) -> None:
        """Start again unless the file still has this text, which the caller read by other means."""
        if self.read(path) != text:
            raise journal.Overtaken
        if path not in self._changes:
            self._seen[path] = text  # so that a long log is held once

    def exists(self, path: str) -> bool:
        if path in self._changes:
            return self._changes[path].text is not None
        return os.path.lexists(self.vault.path(path))

    def names(self, folder: str) -> list[str]:
        """The names in a folder, with those that this transaction adds."""
        start = len(folder) + 1
        added = (path[start:] for path in self._changes if path.startswith(f"{folder}/"))
        return [*self.vault.names(folder), *(name for name in added if "/" not in name)]

    def write(self, path: str, text: str, action: str | None = None) -> None:
        before = self._original(path)
        self._guard(text, path, known=self.read(path) or "")
        self._put(path, text, action or ("create" if before is None else "update"))

    def move(self, source: str, target: str, text: str | None = None) -> None:
        """Move a file, with new text if that is given. The target must be free."""
        old = self.read(source)
        if old is None or self.read(target) is not None:
            cause = f"{source} is gone" if old is None else f"{target} exists already"
            raise Conflict("cannot-move", f"Cannot move: {cause}", "Look at both, then retry.")
        if text is not None:
            self._guard(text, target, known=old)
        self._put(target, old if text is None else text, "move")
        self._changes[source] = _Change("remove", None, target)

    def remove(self, path: str) -> None:
        self._original(path)
        self._changes[path] = _Change("remove", None)

    def confirm(self, path: str) -> None:
        """Prove that a file needs no change."""
        text = self.read(path) or ""
        digest = files.digest(text.encode())
        self.receipt.append(Proof(path, "unchanged", digest, excerpts.of_new(text)))

    def put_row(self, index: str, key: str, row: str | None, blank: str) -> None:
        """Set or remove the index row whose first cell is `key`. `blank` starts a new index."""
        self._indexes.setdefault(index, ({}, blank))[0][key] = row

    def log(self, log: str, cells: list[str], blank: str) -> None:
        row = tables.render_row(cells)
        self._guard(row, "the log entry")
        self._logs.setdefault(log, ([], blank))[0].append(row)

    def _put(self, path: str, text: str, action: str) -> None:
        if not layout.is_bookkeeping(path) and len(text.encode()) > files.MAX_FILE_BYTES:
            raise files.too_large(path)
        self._changes[path] = _Change(action, text)

    def _guard(self, text: str, what: str, known: str = "") -> None:
        if not self.vault.allow_secret:
            secrets.refuse(text, what, known)

    def _indexed(self, path: str) -> str:
        rows, blank = self._indexes[path]
        text = self.read(path) or ""
        if "|" not in text:
            text = f"{text}\n{blank[blank.index('|') :]}" if text.strip() else blank
        return tables.put_rows(text, rows)

    def staged(self) -> dict[str, str | None]:
        """The whole text that each touched file would have after the commit, or None."""
        texts = {path: change.text for path, change in self._changes.items()}
        texts |= {path: self._indexed(path) for path in self._indexes}
        for path, (rows, blank) in self._logs.items():
            text = terminated(texts.get(path) or self.vault.read(path) or blank)
            texts[path] = text + in_style_of(text, "".join(f"{row}\n" for row in rows))
        return texts

    def commit(self, operation: str, *, undoable: bool) -> None:
        redoable = {path for path in self._indexes if path not in self._changes}
        for path in self._indexes:
            self._changes[path] = _Change("index", self._indexed(path))
        changes = {
            path: change
            for path, change in self._changes.items()
            if change.text != self._original(path)
        }
        contents = {path: c.text.encode() for path, c in changes.items() if c.text is not None}
        if not self.vault.dry_run and (changes or self._logs or self.is_notable):
            for path in [*changes, *self._logs]:
                files.require_writable(self.vault.real(path))
            steps = self._steps(changes, contents, redoable)
            entry = history.Entry(
                operation,
                self.vault.machine,
                self.vault.actor,
                self.vault.session,
                clock.timestamp(),
                self.vault.approved_by,
                self.undoes,
                self._reversal(changes, contents) if undoable else None,
            )
            journal.commit(self.vault, journal.Journal(entry, steps, self._appends()), contents)
        self.receipt += [self._proof(p, c.action, contents.get(p)) for p, c in changes.items()]
        self.receipt += [
            self._proof_of_row(p, "log", rows[0]) for p, (rows, _) in self._logs.items()
        ]

    def _reversal(
        self, changes: dict[str, _Change], contents: dict[str, bytes]
    ) -> history.Reversal:
        records = {path: c for path, c in changes.items() if not layout.is_bookkeeping(path)}
        return history.Reversal(
            before={path: self._seen[path] for path in records},
            after={path: files.digest(contents.get(path)) for path in records},
            moves={path: change.moved_to for path, change in records.items() if change.moved_to},
            rows={
                index: tables.get_rows(self._seen[index] or "", rows)
                for index, (rows, _) in self._indexes.items()
                if index != layout.TASK_INDEX
            },
        )

    def _steps(
        self, changes: dict[str, _Change], contents: dict[str, bytes], redoable: set[str]
    ) -> list[journal.Step]:
        """Records first, so that a late save by an editor can still stop the whole write."""
        renames = {
            change.moved_to: path
            for path, change in changes.items()
            if change.moved_to in changes
            and changes[change.moved_to].text == self._seen[path]
            and not os.path.islink(self.vault.path(path))
        }
        steps = []
        for number, (path, change) in enumerate(changes.items()):
            if renames.get(change.moved_to or "") != path:
                before = self._seen[path]
                steps.append(
                    journal.Step(
                        path,
                        before=None if before is None else files.digest(before.encode()),
                        after=files.digest(contents.get(path)),
                        staged=str(number) if path in contents and path not in renames else None,
                        moved_to=change.moved_to,
                        renamed_from=renames.get(path),
                        rows=self._indexes[path][0] if path in redoable else None,
                    )
                )
        return sorted(steps, key=lambda s: (layout.is_bookkeeping(s.path), s.after is None))

    def _appends(self) -> list[journal.Append]:
        appends = []
        for path, (rows, blank) in self._logs.items():
            real = self.vault.real(path)
            if os.path.lexists(real) and not os.path.isfile(real):
                raise files.not_a_file(real)
            size = os.path.getsize(real) if os.path.exists(real) else 0
            appends.append(journal.Append(path, size, rows, blank))
        return appends

    def _proof(self, path: str, action: str, data: bytes | None) -> Proof:
        if data is not None and path in self._indexes:
            row = next(filter(None, reversed(self._indexes[path][0].values())), "")
            return self._proof_of_row(path, action, row, data)
        if data is not None and not self.vault.dry_run:
            data = self.vault.read_bytes(path)
        if data is None:
            return Proof(path, action, None, "")
        excerpt = excerpts.of_change(self._seen[path], data.decode(errors="replace"))
        return Proof(path, action, files.digest(data), shorten(excerpt, excerpts.WIDTH))

    def _proof_of_row(self, path: str, action: str, row: str, data: bytes | None = None) -> Proof:
        is_dry = self.vault.dry_run
        digest = files.digest(data) if is_dry else files.digest_at(self.vault.real(path))
        return Proof(path, action, digest, shorten(row, excerpts.WIDTH))


def transact(
    vault: Vault,
    operation: str,
    plan: Callable[[Transaction], T],
    *,
    undoable: bool = True,
) -> T:
    """Run `plan` under the lock and commit what it staged. It runs again if an editor gets in."""
    if vault.create_on_write:
        from dil.vault.create import create_first_vault

        create_first_vault(vault)

    def attempt() -> tuple[T, Transaction]:
        for _ in range(ATTEMPTS):
            transaction = Transaction(vault)
            try:
                result = plan(transaction)
                transaction.commit(operation, undoable=undoable)
            except journal.Overtaken:
                cache.forget_scan(vault)
                continue
            return result, transaction
        message = "The files kept changing while they were being written, so nothing was written"
        raise Conflict("changed-meanwhile", message, "Let the editor or sync finish, then retry.")

    if vault.dry_run:
        return attempt()[0]
    with locked(vault.lock_path, vault.lock_wait):
        journal.recover(vault)
        # Others may have written since a look that was taken without the lock.
        cache.forget_scan(vault)
        result, done = attempt()
    cache.note_written(vault, [proof.path for proof in done.receipt if proof.sha256], done.views)
    return result


def mark_irreversible(vault: Vault, operation: str) -> None:
    """Tell `dil undo` of an action that changed something without a transaction."""

    def plan(transaction: Transaction) -> None:
        transaction.is_notable = True

    transact(vault, operation, plan, undoable=False)
