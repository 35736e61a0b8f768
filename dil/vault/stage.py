"""The folder in which a write's files wait for their place. Callers hold the lock.

No temporary file stands among the records, so a killed write leaves nothing there to be synced.
"""

import os

from dil.vault import Vault, files, layout

_STAGE = "stage"
_KEPT = "kept"


def path_of(vault: Vault, name: str = "") -> str:
    return vault.state_path(f"{_STAGE}/{name}")


def prepare(vault: Vault) -> None:
    """Make the stage, out of git's sight."""
    # The undo history beside it holds the text of notes that may be private.
    changed = files.make_folder(vault.state_path(), 0o700) + files.make_folder(path_of(vault))
    if not os.path.exists(ignore := vault.real(f"{layout.STATE}/.gitignore")):
        put(vault, ignore, b"*\n")
    files.flush(*changed)


def hide_from_syncthing(vault: Vault) -> None:
    if os.path.exists(vault.path(".stfolder")):
        patterns = vault.read(".stignore") or ""
        if layout.STATE not in (line.strip("/ \r") for line in patterns.split("\n")):
            # First, because the first pattern that matches decides.
            put(vault, vault.real(".stignore"), f"/{layout.STATE}\n{patterns}".encode())


def put(vault: Vault, target: str, data: bytes, like: str | None = None) -> None:
    """Write one file at once, durably and atomically."""
    files.replace(target, data, like, temporary=path_of(vault, "passing"))


def clear(vault: Vault) -> None:
    for name in files.list_names(path_of(vault)):
        files.remove(path_of(vault, name))


def keep(vault: Vault, name: str, path: str) -> None:
    """Set aside staged text that could not go to `path`, for `dil doctor` to name."""
    source = path_of(vault, name)
    target = vault.state_path(f"{_KEPT}/{path.lstrip('/')}")
    if (data := files.read_bytes(source, None)) is not None:
        while files.read_bytes(target, None) not in (None, data):
            target += "~"
        put(vault, target, data, like=source)


def kept(vault: Vault) -> dict[str, str]:
    """Each file that was set aside, and the vault path that it was meant for."""
    top = vault.state_path(_KEPT)
    found = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    return {path: os.path.relpath(path, top).rstrip("~") for path in sorted(found)}
