"""Which folder is the vault, and where this user's own files go."""

import os
import re
import sys
import time
from typing import Literal, NamedTuple

from dil.errors import BadInput, Missing
from dil.vault import files

BASE_VARIABLES = ("BASE_DIL", "DIL_BASE", "CLAWVAULT_BASE")
PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_TEMPLATE_DATE = "2027-01-01"
_USER_FOLDERS = {"cache": ".cache", "config": ".config", "state": ".local/state"}


class Location(NamedTuple):
    root: str
    source: str


def user_folder(kind: Literal["cache", "config", "state"]) -> str:
    """By the XDG rules on every system, since the shell launcher must agree on the place."""
    base = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if not os.path.isabs(base):
        base = os.path.join(os.path.expanduser("~"), _USER_FOLDERS[kind])
    return os.path.join(base, "dil")


def shipped(path: str) -> str:
    """A file of the repository's root, which the wheel carries in `dil/shipped`."""
    inside = os.path.join(PACKAGE, "shipped")
    return os.path.join(inside if os.path.isdir(inside) else os.path.dirname(PACKAGE), path)


def template(path: str) -> str:
    """A file of a new vault, dated today."""
    text = files.read_text(shipped(path)) or ""
    return text.replace(_TEMPLATE_DATE, time.strftime("%Y-%m-%d"))


def is_vault(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, "_shared"))


def is_checkout(folder: str) -> bool:
    """Whether the folder is this project's source, whose `_shared/` is only a template."""
    return is_vault(folder) and os.path.isfile(os.path.join(folder, "dil", "vault", "locate.py"))


def absolute_folder(path: str) -> str:
    if re.match(r"[A-Za-z]:[\\/]|\\\\", path):
        remedy = "Give a path of this system; under WSL, D:\\My Vault is '/mnt/d/My Vault'."
        raise BadInput("windows-path", f"{path} is a Windows path", remedy, path)
    folder = os.path.abspath(os.path.expanduser(path))
    if is_checkout(folder):
        message = f"{folder} is DIL's source, and its _shared/ is only a template"
        raise Missing("not-a-vault", message, "Run `dil init DIR` with another folder.", folder)
    return folder


def _default_record() -> str:
    return os.path.join(user_folder("config"), "default-vault")


def recorded_default() -> str | None:
    return (files.read_text(_default_record()) or "").strip("\ufeff\r\n") or None


def record_default(root: str) -> None:
    files.replace(_default_record(), os.fsencode(root) + b"\n")


def first_vault() -> str:
    """Where a vault is made when none is named."""
    return os.path.join(os.path.expanduser("~"), "DIL")


def _above(script: str) -> str | None:
    folder = os.path.abspath(script)
    while folder != (parent := os.path.dirname(folder)):
        if is_vault(parent) and not is_checkout(parent):
            return parent
        folder = parent
    return None


def named_location(base: str | None = None, script: str | None = None) -> Location | None:
    """The folder that the flag, the environment, the script's place or the default names."""
    if base is not None and not base.strip():
        raise BadInput("empty-base", "The vault's path is empty", "Give a folder, or drop --base.")
    for source, path in [("--base", base), *((v, os.environ.get(v)) for v in BASE_VARIABLES)]:
        if path:
            return Location(absolute_folder(path), source)
    # The launcher passes on the path by which it was called: a link to it may be in a vault.
    running = sys.argv[0] if os.path.isfile(sys.argv[0]) else PACKAGE
    script = script or os.environ.get("DIL_SCRIPT") or running
    if root := _above(script) or _above(os.path.realpath(script)):
        return Location(root, "above the script")
    default = recorded_default()
    return Location(absolute_folder(default), "recorded default") if default else None


def find(base: str | None = None, script: str | None = None) -> Location:
    location = named_location(base, script)
    if location is None:
        remedy = "Run `dil init` to make one, or name yours with --base or BASE_DIL."
        raise Missing("no-vault", "There is no vault yet", remedy)
    if not is_vault(location.root):
        message = f"{location.root} ({location.source}) is not a vault: it has no _shared/ folder"
        remedy = f"Check the path, or run `dil init {location.root}` to make a vault there."
        raise Missing("not-a-vault", message, remedy, location.root)
    return location
