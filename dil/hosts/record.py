"""What `dil install` has done on this machine, so that exactly that can be checked and removed."""

import json
import os
from typing import NamedTuple

from dil.errors import BadInput
from dil.hosts.pieces import KINDS, Piece
from dil.hosts.settings import Earlier
from dil.vault import domains, locate


class Installation(NamedTuple):
    host: str
    project: str | None
    place: str  # the vault, or the ssh target
    is_remote: bool
    pieces: list[Piece]


class Record(NamedTuple):
    installations: dict[tuple[str, str | None], Installation]  # by host and project
    earlier: dict[str, Earlier]  # by the real path of each file that we edited
    made: set[str]  # the files and folders that were not there before

    def paths_in_use(self) -> set[str]:
        every = self.installations.values()
        return {os.path.realpath(piece.path) for one in every for piece in one.pieces}

    def as_text(self) -> str:
        installations = [
            one._asdict() | {"pieces": [[type(piece).__name__, *piece] for piece in one.pieces]}
            for one in self.installations.values()
        ]
        in_use = self.paths_in_use()
        earlier = {path: self.earlier[path] for path in sorted(in_use & set(self.earlier))}
        content = {"installations": installations, "earlier": earlier, "made": sorted(self.made)}
        return json.dumps(content, indent=1) + "\n"


def path() -> str:
    return os.path.realpath(os.path.join(locate.user_folder("state"), "installed.json"))


def load() -> Record:
    try:
        content = domains.read_json(path()) or {"installations": [], "earlier": {}, "made": []}
        installations = [
            Installation(**one | {"pieces": [KINDS[kind](*rest) for kind, *rest in one["pieces"]]})
            for one in content["installations"]
        ]
        by_key = {(one.host, one.project): one for one in installations}
        return Record(by_key, dict(content["earlier"]), set(content["made"]))
    except (BadInput, KeyError, TypeError, ValueError):
        message = f"{path()}, the record of what was installed, is damaged"
        remedy = "Delete it. Uninstalling may then leave some empty files and the skill behind."
        raise BadInput("bad-record", message, remedy, path()) from None
