"""Put the board's contents, style and script into one file."""

import json
import os
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files as package_files
from io import BytesIO
from string import Template
from typing import NamedTuple

from dil.errors import BadInput
from dil.overview.board.contents import Contents, Entry, with_contents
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
    page, tasks, needs = with_contents(vault, _page)
    if not vault.dry_run:
        files.replace(path, page)
    return Board(path, tasks, needs)


def _checked(vault: Vault, path: str) -> str:
    remedy = "Name a file, such as board.html."
    if os.path.exists(path) and not os.path.isfile(path):
        raise BadInput("not-a-file", f"{path} is not a regular file", remedy, path)
    if vault.holds(path) and not os.path.realpath(path).lower().endswith((".html", ".htm")):
        message = f"{path} is in the vault, where a page could replace a record"
        raise BadInput("bad-output", message, remedy, path)
    return path


def _page(shown: Contents, tasks: Iterator[Entry]) -> tuple[bytes, int, int]:
    """The page, with its numbers of tasks and of needs.

    Its policy lets only its own style and script run, and lets nothing load.
    """
    style, script = _asset("board.css"), "\n".join(map(_asset, _SCRIPTS))
    assets = {"style": style, "style_hash": _hash(style)}
    assets |= {"script": script, "script_hash": _hash(script)}
    above, below = (Template(t).substitute(assets) for t in _asset("board.html").split("$data"))
    # Changes stay lists, since there can be 100,000s and their keys would outweigh them.
    rest = plain(shown._replace(lately=[])) | {"lately": shown.lately}
    page, count = BytesIO(), 0
    page.write(above.encode() + _json(rest).removesuffix(b"}") + b',"tasks":[')
    for count, task in enumerate(tasks, 1):
        page.write(b"," * (count > 1) + _json(task))
    page.write(b"]}" + below.encode())
    return page.getvalue(), count, sum(map(len, shown.needs))


def _json(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # With no <, no text can end the element that holds the data.
    return text.replace("<", "\\u003c").encode(errors="replace")


def _asset(name: str) -> str:
    return package_files("dil.overview.board").joinpath(name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
