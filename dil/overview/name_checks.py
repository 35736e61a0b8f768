"""The checks of `dil doctor` on the names of all files and folders, Markdown or not."""

import os
import re
from collections.abc import Iterator

from dil.markdown.slugs import RESERVED_ON_WINDOWS
from dil.markdown.values import as_key
from dil.results import Finding
from dil.vault import Vault, files, layout, scan

_ILLEGAL = r'[<>:"\\|?*\x00-\x1f\x7f]|[. ]$'
_BREAKS_A_LINK = r"[#^\[\]]"
# What Syncthing, iCloud, git's merge tools and DIL itself leave when they are cut short.
_LEFTOVER = (
    r"(\.syncthing\.|~syncthing~).*\.tmp|\..*\.icloud|.*\.md\.(orig|rej)"
    rf"|.*{re.escape(files.TEMPORARY_SUFFIX)}"
)
# Nearly every name is like this, and needs no closer look.
_PLAIN = re.compile(r"(?!(?i:con|prn|aux|nul|com|lpt))[\w-]+(\.md)?", re.ASCII)


def listing(vault: Vault) -> dict[str, list[os.DirEntry[str]]]:
    """The entries of each folder that a scan visits, by its path with a final slash."""
    found = {}
    waiting = [""]
    for folder in waiting:
        try:
            found[folder] = list(os.scandir(vault.path(folder)))
        except OSError:
            # The scan names a folder that cannot be listed.
            continue
        waiting += [
            f"{folder}{entry.name}/"
            for entry in found[folder]
            if entry.is_dir(follow_symlinks=False)
            and entry.name[0] != "."
            and not scan.is_foreign(entry.path)
        ]
    return found


def findings(folders: dict[str, list[os.DirEntry[str]]]) -> Iterator[Finding]:
    for folder, entries in sorted(folders.items()):
        first_of: dict[str, str] = {}
        for entry in sorted(entries, key=lambda entry: entry.name):
            name = os.fsencode(entry.name).decode(errors="replace")
            path = os.fsencode(folder).decode(errors="replace") + name
            if (twin := first_of.setdefault(as_key(name), path)) != path:
                message = f"{path} and {twin} are one name on macOS, Windows and Android"
                remedy = "Rename one of them before you sync, or one can replace the other."
                yield Finding("error", "name-clash", path, None, message, remedy)
            if not _PLAIN.fullmatch(name):
                yield from _of_name(path, name)
            if entry.is_symlink() and name[0] != "." and os.path.isdir(entry.path):
                message = f"{path} is a link to a folder, in which no notes are looked for"
                remedy = "Move the folder into the vault if it holds notes."
                yield Finding("warning", "linked-folder", path, None, message, remedy)


def _of_name(path: str, name: str) -> Iterator[Finding]:
    if original := layout.conflict_original(name):
        message = f"{path} is an unmerged conflict copy of {original}"
        remedy = (
            "Run `dil reconcile`." if name.endswith(".md") else "Keep the right one of the two."
        )
        yield Finding("error", "conflict-copy", path, None, message, remedy)
    elif re.fullmatch(_LEFTOVER, name):
        message = f"{path} is left from a transfer or a merge that has not finished"
        remedy = "Let the sync finish. If the file is still there then, delete it."
        yield Finding("warning", "sync-leftover", path, None, message, remedy)
    elif re.search(_ILLEGAL, name) or re.match(RESERVED_ON_WINDOWS, name):
        message = f"{path} has a name that Windows or Android cannot store"
        remedy = 'Rename it, without < > : " \\ | ? *, a last dot or a device name such as CON.'
        yield Finding("warning", "illegal-name", path, None, message, remedy)
    elif name.endswith(".md") and re.search(_BREAKS_A_LINK, name):
        message = f"{path} has a name that a wikilink cannot hold"
        yield Finding("warning", "illegal-name", path, None, message, "Rename it, without # ^ [ ].")
