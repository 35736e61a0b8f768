"""List the vault's Markdown files, each with a stamp that changes with the file or its path."""

import os
import time
from zlib import crc32

from dil.errors import BadInput
from dil.vault import Vault, layout, locate
from dil.vault.domains import TaskFolder

# A stamp that proves nothing, so that the file's content must be compared.
UNTRUSTED = 0
# Two saves in one tick of the file system's clock share a stamp. FAT's tick is the longest.
_TICK_NS = 2_000_000_000
_EDITOR_LEFTOVERS = ("._", ".#", "~$", "~syncthing~")


def scan(vault: Vault, folders: list[TaskFolder], *, tasks: bool, notes: bool) -> dict[str, int]:
    """Stamps by vault path. Indexes and logs are left out."""
    stamps: dict[str, int] = {}
    settled = time.time_ns() - _TICK_NS
    task_paths = {folder.path for folder in folders}
    for path in task_paths if tasks else ():
        _list(vault, path, stamps, settled)
        stamps.pop(f"{path}/index.md", None)
    waiting = [""] if notes else []
    while waiting:
        path = waiting.pop()
        subfolders = _list(vault, path, None if path in task_paths else stamps, settled)
        waiting += [sub for sub in subfolders if not is_foreign(vault.path(sub))]
    return stamps


def is_foreign(folder: str) -> bool:
    """A checkout of this project or of the original, or another vault."""
    bootstrap = os.path.join(folder, layout.BOOTSTRAP_FILES[0])
    return locate.is_vault(folder) and os.path.exists(bootstrap)


def _list(vault: Vault, folder: str, stamps: dict[str, int] | None, settled: int) -> list[str]:
    """Stamp the files of one folder, and return its subfolders."""
    prefix = f"{folder}/" if folder else ""
    has_bookkeeping = folder in ("", layout.SHARED) or folder.endswith(("_meta", "handoffs"))
    subfolders = []
    try:
        descriptor = os.open(vault.real(folder), os.O_RDONLY | os.O_DIRECTORY)
    except FileNotFoundError:
        return []
    except (OSError, BadInput):
        # Reading it as a record fails in turn, which names it to the user.
        if stamps is not None:
            stamps[prefix] = UNTRUSTED
        return []
    place = crc32(os.fsencode(prefix))
    try:
        for entry in os.scandir(descriptor):
            name = entry.name
            if entry.is_dir(follow_symlinks=False):
                if name[0] != ".":
                    subfolders.append(prefix + name)
            elif stamps is not None and name[-3:] == ".md":
                if (name[0] in ".~" and name.startswith(_EDITOR_LEFTOVERS)) or (
                    has_bookkeeping and layout.is_bookkeeping(prefix + name)
                ):
                    continue
                try:
                    s, path = entry.stat(), crc32(name.encode(), place)
                except (OSError, UnicodeError):
                    stamps[prefix + name] = UNTRUSTED
                    continue
                stamps[prefix + name] = (
                    hash((path, s.st_size, s.st_mtime_ns, changed, s.st_ino))
                    if (changed := s.st_ctime_ns) < settled
                    else UNTRUSTED
                )
    finally:
        os.close(descriptor)
    return subfolders
