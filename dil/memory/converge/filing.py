"""Stage the files of a convergence: profiles in their place, and all that they replace archived."""

import os
from datetime import UTC, datetime

from dil import clock
from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.text import in_style_of, terminated
from dil.memory import notes
from dil.memory.converge.layers import STAMP, Layers, is_core
from dil.memory.promote import stem_of, with_move
from dil.vault import records, scopes
from dil.vault.projects import GENERAL
from dil.vault.transaction import Transaction


class Filing:
    def __init__(self, transaction: Transaction, layers: Layers, approval: str) -> None:
        self.transaction, self.layers, self.approval = transaction, layers, approval
        # Whole seconds would make a note of the same second look newer than the convergence.
        self.stamp = {STAMP: datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")}

    def create_profile(self, path: str, text: str) -> None:
        topic = os.path.basename(path).removesuffix(".md")
        title = "Core profile" if is_core(path) else f"Profile: {topic}"
        header = scopes.note_header(
            self.layers.scope,
            title,
            category="profiles",
            memoryType="profile",
            tags=["profile", "core" if is_core(path) else topic],
            project=GENERAL,
            **self.stamp,
        )
        self.transaction.write(path, frontmatter.render(header, f"{text}\n"))
        self._record(path, title, "create", "converge")

    def rewrite_profile(self, path: str, old: Document, text: str) -> str:
        """Keeps the header's other keys. Returns where the earlier text went."""
        today, title = clock.local_today(), records.title_of(path, old)
        copy = self._in_archive(path, f"{stem_of(path, old)}-{today}")
        # With a title of its own and no former path, the copy draws no link off the profile.
        changes = {"title": f"{title} (until {today})", "previous_paths": None}
        self.transaction.move(path, copy, frontmatter.edit(old, changes, path).text)
        self._record(copy, str(changes["title"]), "create", f"converge: earlier text of {path}")
        edited = frontmatter.edit(old, {"updated": today, **self.stamp}, path)
        header = terminated(edited.text[: edited.body_start])
        self.transaction.write(path, header + in_style_of(header, f"\n{text}\n"))
        self._record(path, title, "update", "converge")
        return copy

    def archive(self, path: str, document: Document) -> str:
        """Returns where the note went."""
        target = self._in_archive(path, os.path.basename(path).removesuffix(".md"))
        self.transaction.move(path, target, with_move(document, path, self.stamp).text)
        scopes.index_note(self.transaction, path, scope=self.layers.scope)
        self._record(
            target, records.title_of(path, document), "relocate", scopes.CONVERGED_FROM + path
        )
        return target

    def _in_archive(self, path: str, stem: str) -> str:
        folder = os.path.dirname(self.layers.in_archive(path))
        return notes.free_path(self.transaction, folder, stem)

    def _record(self, path: str, title: str, action: str, reason: str) -> None:
        scope = self.layers.scope
        scopes.index_note(self.transaction, path, title, scope=scope)
        scopes.log_note(self.transaction, path, action, reason + self.approval, scope)
