"""Put the board's contents, style and script into one file."""

import json
import os
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files as package_files
from string import Template
from typing import NamedTuple

from dil.errors import BadInput
from dil.overview.board.contents import Contents, contents
from dil.results import plain
from dil.vault import Vault, cache, files

_SCRIPTS = ("elements.js", "panels.js", "columns.js", "detail.js", "board.js")


class Board(NamedTuple):
    path: str
    tasks: int
    needs: int  # how many things need the person


def board(vault: Vault, output: str | os.PathLike[str] | None = None) -> Board:
    """Write the page to `output`. By default it goes beside the cache, where no sync finds it."""
    if output is None:
        path = cache.path_of(vault).removesuffix(".sqlite") + ".html"
    else:
        path = _checked(vault, os.path.abspath(os.path.expanduser(output)))
    shown = contents(vault)
    if not vault.dry_run:
        files.replace(path, page(shown).encode(errors="replace"))
    return Board(path, len(shown.tasks), sum(map(len, shown.needs)))


def _checked(vault: Vault, path: str) -> str:
    remedy = "Name a file, such as board.html."
    if os.path.exists(path) and not os.path.isfile(path):
        raise BadInput("not-a-file", f"{path} is not a regular file", remedy, path)
    if vault.holds(path) and not os.path.realpath(path).lower().endswith((".html", ".htm")):
        message = f"{path} is in the vault, where a page could replace a record"
        raise BadInput("bad-output", message, remedy, path)
    return path


def page(shown: Contents) -> str:
    """The page's policy lets only its own style and script run, and lets nothing load."""
    style, script = _asset("board.css"), "\n".join(map(_asset, _SCRIPTS))
    # Changes stay lists, since there can be 100,000s and their keys would outweigh them.
    bulk = {"tasks": shown.tasks, "lately": shown.lately}
    data = plain(shown._replace(tasks=[], lately=[])) | bulk
    return Template(_asset("board.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # With no <, no text can end the element that holds the data.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return package_files("dil.overview.board").joinpath(name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
