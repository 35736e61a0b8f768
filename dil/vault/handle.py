"""A vault as one caller holds it. Operations take this as their first argument."""

import os
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from dil.errors import BadInput, Missing
from dil.vault import domains, files, identity, layout, locate
from dil.vault.lock import WAIT_SECONDS


class Vault:
    """Holds nothing that was read from a record, so it never goes stale. See `open_vault`."""

    def __init__(
        self,
        location: locate.Location,
        machine: str | None = None,
        assistant: str | None = None,
    ) -> None:
        self.root, self.source = location
        self._real_root = os.path.join(os.path.realpath(self.root), "")
        self._is_link: Callable[[str], bool] = os.path.islink
        self._machine, self._assistant = machine, assistant
        self.model = identity.model()
        self.dry_run = False
        self.approved_by: str | None = None
        self.allow_secret = False
        self.create_on_write = False
        self.scan: Any = None  # the cache's, within `cache.one_scan`
        self.lock_wait = WAIT_SECONDS
        # Receives progress and notices meant for a person.
        self.report: Callable[[str], None] = lambda _line: None

    @cached_property
    def machine(self) -> str:
        return str(identity.machine(self._machine).value)

    @cached_property
    def assistant(self) -> str | None:
        return identity.assistant(self.root, self._assistant).value

    @cached_property
    def session(self) -> str | None:
        return identity.session().value

    def identity_sources(self) -> dict[str, str]:
        return {
            "machine": identity.machine(self._machine).source,
            "assistant": identity.assistant(self.root, self._assistant).source,
            "session": identity.session().source,
        }

    @property
    def actor(self) -> str:
        """The name that goes into a log."""
        return self.assistant or identity.UNKNOWN

    @property
    def scope(self) -> str | None:
        return self.assistant and f"{self.machine}/{self.assistant}"

    def require_scope(self) -> str:
        if not self.scope:
            remedy = "Pass --assistant NAME, or set ASSISTANT_ID."
            raise Missing("no-identity", "Cannot tell which assistant is calling", remedy)
        return self.scope

    def path(self, path: str) -> str:
        """The absolute form of a vault path, for showing."""
        return os.path.join(self.root, path)

    def real(self, path: str) -> str:
        """The file behind a vault path. Refuses one that leads outside, by `..` or a symlink."""
        real = self._real_root
        for name in path.split("/"):
            if name in ("", ".", "..") or self._is_link(real := real + name):
                return self._resolved(path)
            real += "/"
        return real[:-1]

    def with_steady_folders(self) -> "Vault":
        """For reading many files at once: it asks only once whether a folder is a link."""
        from copy import copy

        twin = copy(self)
        twin._is_link = lru_cache(maxsize=64)(os.path.islink)
        return twin

    def holds(self, path: str) -> bool:
        """Whether a path of this system lies inside the vault."""
        return os.path.join(os.path.realpath(path), "").startswith(self._real_root)

    def _resolved(self, path: str) -> str:
        real = os.path.realpath(self.path(path))
        inside = os.path.join(real, "")
        if self.holds(real) or any(
            inside.startswith(os.path.join(os.path.realpath(domain.task_dir), ""))
            for domain in domains.load(self.root).values()
            if os.path.isabs(domain.task_dir)
        ):
            return real
        remedy = "Use a path inside the vault. Links that lead out of it are not followed."
        raise BadInput("outside-vault", f"{path} leads outside the vault", remedy, path)

    def relative(self, path: str) -> str:
        """The vault path for one that a user gave, absolute or not."""
        if "\0" in path:
            raise BadInput("bad-path", "A path cannot hold a NUL character", "Remove it.")
        absolute = os.path.normpath(self.path(path))
        self.real(absolute)
        folder, name = os.path.split(absolute)
        for spelling in (absolute, os.path.join(os.path.realpath(folder), name)):
            for root in (os.path.join(self.root, ""), self._real_root):
                if spelling.startswith(root):
                    return spelling.removeprefix(root)
        return absolute

    def read_bytes(self, path: str) -> bytes | None:
        limit = None if layout.is_bookkeeping(path) else files.MAX_FILE_BYTES
        return files.read_bytes(self.real(path), limit)

    def read(self, path: str) -> str | None:
        """The file's text, or None if there is no such file."""
        data = self.read_bytes(path)
        return None if data is None else files.decode(data, self.path(path))

    def names(self, folder: str) -> list[str]:
        return files.list_names(self.real(folder))

    @property
    def lock_path(self) -> str:
        return self.real(f"{layout.STATE}/lock")

    def state_path(self, name: str = "") -> str:
        """A file of this copy's own. A `.dil/` that was copied from elsewhere is never read."""
        return self.real(f"{layout.STATE}/{os.stat(self.root).st_ino}/{name}".rstrip("/"))


def open_vault(
    base: str | os.PathLike[str] | None = None,
    *,
    machine: str | None = None,
    assistant: str | None = None,
    model: str | None = None,
    approved_by: str | None = None,
    dry_run: bool = False,
    create: bool = False,
) -> Vault:
    """Find the vault and say who is calling. What is not given comes from the environment.

    With `create`, a user who has no vault at all gets `~/DIL` on the first write.
    """
    named = None if base is None else os.fspath(base)
    if create and not dry_run and locate.named_location(named) is None:
        vault = Vault(locate.Location(locate.first_vault(), "new default"), machine, assistant)
        vault.create_on_write = True
    else:
        vault = Vault(locate.find(named), machine, assistant)
    vault.model = identity.model(model)
    vault.approved_by = (approved_by or "").strip() or None
    vault.dry_run = dry_run
    return vault
