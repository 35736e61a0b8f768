"""The kinds of thing that `dil install` puts into a file.

Each can be added to a text, found in it and removed from it. None of them touches the disk.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dil.errors import BadInput, Conflict
from dil.hosts import appended
from dil.hosts.settings import Earlier, Settings, Syntax
from dil.hosts.texts import END, SIGNATURE, START
from dil.markdown.sections import prose_lines
from dil.markdown.text import BOM, in_style_of, with_lf
from dil.vault import files
from dil.vault.json_text import Keys

_OUR_HOOK = r" hook (session-start|stop) --host \w+ --assistant "
_OUR_VARIABLES = ("DIL_PYTHON", "XDG_CACHE_HOME")


def _block_span(path: str, text: str) -> tuple[int, int] | None:
    marks = [
        (mark, at + line.index(mark))
        for at, line in prose_lines(text)
        for mark in (START, END)
        if line.lstrip(f"{BOM} \t").startswith(mark)
    ]
    if not marks:
        return None
    if [mark for mark, _ in marks] != [START, END]:
        remedy = f"Leave one {START} and, below it, one {END}; or remove them all."
        raise BadInput("bad-markers", f"The DIL markers in {path} are not one pair", remedy, path)
    return marks[0][1], marks[1][1] + len(END)


def has_own_text(path: str) -> bool:
    """Whether an instruction file holds more than our block."""
    text = (files.read_bytes(path, None) or b"").decode(errors="replace")
    return bool(re.sub(f"(?s){START}.*{END}", "", text).strip(f"{BOM} \t\r\n"))


class Block(NamedTuple):
    """Instructions between markers, in a file that is the user's."""

    what: str
    path: str
    value: str

    def add(self, text: str, earlier: Earlier) -> str:
        if span := _block_span(self.path, text):
            start, end = span
            if SIGNATURE not in text[start:end]:
                earlier.setdefault("block", text[start:end])
            return text[:start] + in_style_of(text, self.value) + text[end:]
        text = appended.append(text, self.value)
        if not _block_span(self.path, text):
            message = f"{self.path} ends inside a code fence"
            raise BadInput("open-fence", message, "Close the fence.", self.path)
        earlier["block"] = None
        return text

    def remove(self, text: str, earlier: Earlier) -> str:
        start, end = _block_span(self.path, text) or (0, 0)
        if start == end or not ("block" in earlier or SIGNATURE in text[start:end]):
            return text
        if replaced := earlier.get("block"):
            return text[:start] + replaced + text[end:]
        return appended.cut(text, start, end)

    def is_in(self, text: str) -> bool:
        return _block_span(self.path, text) is not None


class WholeFile(NamedTuple):
    """A file of ours. One that the user wrote or edited is theirs, and stays as it is."""

    what: str
    path: str
    value: str

    def add(self, text: str, earlier: Earlier) -> str:
        if text and _digest(text) != earlier.get("digest"):
            return text
        earlier["digest"] = _digest(self.value)
        return self.value

    def remove(self, text: str, earlier: Earlier) -> str:
        return "" if _digest(text) == earlier.get("digest") else text

    def is_in(self, text: str) -> bool:
        return bool(text)


def _digest(text: str) -> str | None:
    return files.digest(with_lf(text).encode())


class Server(NamedTuple):
    """The registration of `dil mcp`. Keys that the user adds to it survive an update."""

    what: str
    path: str
    value: dict[str, Any]
    syntax: Syntax
    keys: Keys

    def add(self, text: str, earlier: Earlier) -> str:
        settings = Settings(self.path, self.syntax, text, earlier)
        entry = settings.get(self.keys)
        if entry is None:
            settings.put(self.keys, {key: value for key, value in self.value.items() if value})
            return settings.text
        if not self._is_ours(settings, entry):
            message = f"{self.path} has an MCP server named dil that `dil install` did not add"
            raise Conflict("name-taken", message, "Remove or rename that entry.", self.path)
        for key, value in self.value.items():
            if isinstance(value, dict):
                variables = settings.get([*self.keys, key]) or {}
                value = value | {k: v for k, v in variables.items() if k not in _OUR_VARIABLES}
            if value != entry.get(key, type(value)()):
                settings.put([*self.keys, key], value)
        return settings.text

    def remove(self, text: str, earlier: Earlier) -> str:
        settings = Settings(self.path, self.syntax, text, earlier)
        entry = settings.get(self.keys)
        if entry is not None and self._is_ours(settings, entry):
            settings.drop(self.keys)
        return settings.text

    def _is_ours(self, settings: Settings, entry: dict[str, Any]) -> bool:
        return settings.was_absent(self.keys) or " mcp --assistant " in " ".join(argv_of(entry))

    def entry_in(self, text: str) -> Any:
        return Settings(self.path, self.syntax, text, {}).get(self.keys)

    def is_in(self, text: str) -> bool:
        return self.entry_in(text) is not None


def argv_of(entry: dict[str, Any]) -> list[str]:
    """The command line of a server's registration, in any host's shape."""
    parts = [entry.get("command", []), entry.get("args", [])]
    return [str(word) for part in parts for word in (part if isinstance(part, list) else [part])]


class Hooks(NamedTuple):
    """Our handlers, after the user's own. `value` is a settings file that holds only ours."""

    what: str
    path: str
    value: dict[str, Any]
    syntax: Syntax

    def add(self, text: str, earlier: Earlier) -> str:
        settings = Settings(self.path, self.syntax, text, earlier)
        if "version" in self.value and settings.get(["version"], object) is None:
            settings.put(["version"], self.value["version"])
        for event, [item] in self.value["hooks"].items():
            listed = settings.get(["hooks", event], list) or []
            [(_, command)] = _our_handlers([item])
            for keys, _ in _our_handlers(listed):
                settings.put(["hooks", event, *keys, "command"], command)
            if not any(_our_handlers(listed)):
                settings.put(["hooks", event, len(listed)], item)
        return settings.text

    def remove(self, text: str, earlier: Earlier) -> str:
        settings = Settings(self.path, self.syntax, text, earlier)
        for event in self.value["hooks"]:
            listed = settings.get(["hooks", event], list) or []
            for keys, _ in reversed(list(_our_handlers(listed))):
                is_alone = len(keys) == 1 or len(listed[int(keys[0])]["hooks"]) == 1
                settings.drop(["hooks", event, *(keys[:1] if is_alone else keys)])
        if settings.was_absent(["version"]) and list(settings.get([])) == ["version"]:
            settings.drop(["version"])
        return settings.text

    def commands_in(self, text: str) -> list[str]:
        """Our command for each event that has one."""
        settings = Settings(self.path, self.syntax, text, {})
        listed = (settings.get(["hooks", event], list) or [] for event in self.value["hooks"])
        return [found[0][1] for items in listed if (found := list(_our_handlers(items)))]

    def is_in(self, text: str) -> bool:
        return len(self.commands_in(text)) == len(self.value["hooks"])


def _our_handlers(listed: list[Any]) -> Iterator[tuple[Keys, str]]:
    """The place and command of each. Cursor lists handlers, and the others groups of them."""
    for number, item in enumerate(listed):
        if not isinstance(item, dict):
            continue
        if isinstance(item.get("hooks"), list):
            for keys, command in _our_handlers(item["hooks"]):
                yield [number, "hooks", *keys], command
        elif re.search(_OUR_HOOK, str(item.get("command"))):
            yield [number], item["command"]


Piece = Block | WholeFile | Server | Hooks
KINDS = {kind.__name__: kind for kind in (Block, WholeFile, Server, Hooks)}
