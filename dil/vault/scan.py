"""List the vault's Markdown files, each with a stamp that changes with the file or its path."""

import os
import time
from collections.abc import Container, Iterator
from stat import S_IFDIR
from zlib import crc32

from dil import second_core
from dil.errors import BadInput
from dil.vault import Vault, layout, locate
from dil.vault.domains import TaskFolder

# A stamp that proves nothing, so that the file's content must be compared.
UNTRUSTED = 0
# Two saves in one tick of the file system's clock share a stamp. FAT's tick is the longest.
_TICK_NS = 2_000_000_000
# About 1,000 tasks, from where a second process saves more than it costs.
LONG_INDEX = 128 * 1024
_EDITOR_LEFTOVERS = (b"._", b".#", b"~$", b"~syncthing~")


class Stamps:
    """The stamp of each file. Names stay bytes until they are asked for, which few are."""

    def __init__(self) -> None:
        self.by_folder: dict[str, dict[bytes, int]] = {}

    def get(self, path: str) -> int | None:
        folder, _, name = path.rpartition("/")
        return self.by_folder.get(folder, {}).get(os.fsencode(name))

    def total(self) -> int:
        return sum(sum(stamps.values()) for stamps in self.by_folder.values())

    def untrusted(self) -> Iterator[str]:
        for folder, stamps in self.by_folder.items():
            if not all(stamps.values()):
                yield from (_path(folder, name) for name, stamp in stamps.items() if not stamp)

    def other_than(self, known: Container[int]) -> Iterator[str]:
        for folder, stamps in self.by_folder.items():
            yield from (_path(folder, name) for name, stamp in stamps.items() if stamp not in known)


def _path(folder: str, name: bytes) -> str:
    return f"{folder}/{os.fsdecode(name)}" if folder else os.fsdecode(name)


def scan(vault: Vault, folders: list[TaskFolder], *, tasks: bool, notes: bool) -> Stamps:
    """Indexes and logs are left out."""
    found, settled = Stamps(), time.time_ns() - _TICK_NS
    vault = vault.with_steady_folders() if notes else vault
    task_paths, reached = {folder.path for folder in folders}, []

    def list_tasks() -> dict[str, tuple[dict[bytes, int], list[str]]]:
        return {path: _list(vault, path, settled if tasks else None) for path in task_paths}

    def walk(waiting: list[str]) -> None:
        while waiting:
            if (path := waiting.pop()) in task_paths:
                reached.append(path)
            elif not (path and is_foreign(vault.path(path))):
                found.by_folder[path], subfolders = _list(vault, path, settled)
                waiting += subfolders

    is_shared = tasks and notes and _has_many_tasks(vault)
    wait_for_tasks = second_core.begin(list_tasks) if is_shared else list_tasks
    walk([""] if notes else [])
    listed = wait_for_tasks()
    while reached:
        walk(listed[reached.pop()][1])
    for path, (stamps, _) in listed.items() if tasks else ():
        stamps.pop(b"index.md", None)
        found.by_folder[path] = stamps
    return found


def _has_many_tasks(vault: Vault) -> bool:
    try:
        return os.path.getsize(vault.path(layout.TASK_INDEX)) > LONG_INDEX
    except OSError:
        return False


def is_foreign(folder: str) -> bool:
    """A checkout of this project or of the original, or another vault."""
    bootstrap = f"{folder}/{layout.BOOTSTRAP_FILES[0]}"
    return os.access(bootstrap, os.F_OK) and locate.is_vault(folder)


def _list(vault: Vault, folder: str, settled: int | None) -> tuple[dict[bytes, int], list[str]]:
    """The stamps of one folder's files, unless `settled` is None, and its subfolders."""
    try:
        real = os.fsencode(vault.real(folder))
        stamps, is_all = ({}, False) if settled is None else _stamps(real, folder, settled)
        subfolders = [] if is_all else _subfolders(real)
    except FileNotFoundError:
        return {}, []
    except (OSError, BadInput):
        # Reading it as a record fails in turn, which names it to the user.
        return {b"": UNTRUSTED}, []
    if folder in ("", layout.SHARED) or folder.endswith(("_meta", "handoffs")):
        stamps = {n: s for n, s in stamps.items() if not layout.is_bookkeeping(_path(folder, n))}
    for name in subfolders:
        stamps.pop(name, None)
    return stamps, [_path(folder, name) for name in subfolders if name[:1] != b"."]


def _subfolders(real: bytes) -> list[bytes]:
    return [entry.name for entry in os.scandir(real) if entry.is_dir(follow_symlinks=False)]


def _stamps(real: bytes, folder: str, settled: int) -> tuple[dict[bytes, int], bool]:
    """The stamps of the Markdown files, and whether no other name can be a subfolder.

    This loop is most of any read in a large vault.
    """
    stamps, is_all, place, stat = {}, True, crc32(os.fsencode(folder) + b"/"), os.stat
    descriptor = os.open(real, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for name in os.listdir(real):
            if name[-3:] != b".md" or (name[0] in b".~" and name.startswith(_EDITOR_LEFTOVERS)):
                is_all &= name[:1] == b"."
                continue
            try:
                s = stat(name, dir_fd=descriptor)
            except OSError:
                stamps[name] = UNTRUSTED
                continue
            if s.st_mode & S_IFDIR:  # quicker than S_ISDIR, and a false alarm does no harm
                is_all = False
            stamps[name] = (
                hash((crc32(name, place), s.st_size, s.st_mtime_ns, changed, s.st_ino))
                if (changed := s.st_ctime_ns) < settled
                else UNTRUSTED
            )
    finally:
        os.close(descriptor)
    return stamps, is_all
