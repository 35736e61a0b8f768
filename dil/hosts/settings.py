"""A host's settings file, in JSON or TOML: read it, set a value, and take it out without trace."""

import json
import re
import tomllib
from typing import Any, Literal

import tomlkit
from tomlkit.items import InlineTable

from dil.errors import BadInput
from dil.hosts import appended
from dil.markdown.text import BOM
from dil.vault import json_text
from dil.vault.json_text import Keys

# `jsonc` is JSON in which the host allows comments and the like.
Syntax = Literal["json", "jsonc", "toml"]
# What stood in a file before our edits, by place. None is a place that was not there.
Earlier = dict[str, str | None]
_BLANK_FILE = "blank"


class Settings:
    """`text` follows each edit. `earlier` is filled in by `put`, for a later `drop`."""

    def __init__(self, path: str, syntax: Syntax, text: str, earlier: Earlier) -> None:
        self.path, self.syntax, self.text, self.earlier = path, syntax, text, earlier

    def _refusal(self, cause: str, line: int | None = None) -> BadInput:
        remedy = "Correct that file and run the command again. Nothing was changed."
        return BadInput("bad-settings", f"{self.path} {cause}", remedy, self.path, line=line)

    def _content(self) -> Any:
        text = self.text.removeprefix(BOM)
        try:
            if self.syntax == "toml":
                return tomllib.loads(text)
            if not text.strip():
                return {}
            return json.loads(text) if self.syntax == "json" else json_text.parse(text).value
        except (ValueError, RecursionError) as error:
            language = "TOML" if self.syntax == "toml" else "JSON"
            line = getattr(error, "lineno", None)
            raise self._refusal(f"is not valid {language}: {error}", line) from None

    def get(self, keys: Keys, kind: type = dict) -> Any:
        """The value, or None if it is not there. Anything of another shape is refused."""
        value = self._content()
        for depth, key in enumerate(keys):
            self._require(value, dict, keys[:depth])
            if key not in value:
                return None
            value = value[key]
        self._require(value, kind, keys)
        return value

    def _require(self, value: object, kind: type, keys: Keys) -> None:
        if not isinstance(value, kind):
            place = ".".join(map(str, keys)) or "the top level"
            raise self._refusal(f"has a value of the wrong type at {place}")

    def was_absent(self, keys: Keys) -> bool:
        return self.earlier.get(json.dumps(keys), "") is None

    def put(self, keys: Keys, value: Any) -> None:
        (self._put_toml if self.syntax == "toml" else self._put_json)(keys, value)

    def drop(self, keys: Keys) -> None:
        (self._drop_toml if self.syntax == "toml" else self._drop_json)(keys)
        self._content()

    def _put_json(self, keys: Keys, value: Any) -> None:
        if not self.text.removeprefix(BOM).strip():
            self.earlier[_BLANK_FILE], self.text = self.text, "{}\n"
        node, depth = json_text.descend(self.text, keys)
        if depth < len(keys) and not node.children:
            self.earlier.setdefault(json.dumps(keys[:depth]), self.text[node.start : node.end])
        for end in range(depth + 1, len(keys) + 1):
            self.earlier[json.dumps(keys[:end])] = None
        self.text = json_text.put(self.text, keys, value)

    def _drop_json(self, keys: Keys) -> None:
        """A container that this empties goes too if we made it, else gets its old spelling."""
        text = self.text = json_text.drop(self.text, keys)
        parent, _ = json_text.descend(text, keys[:-1])
        before = self.earlier.get(json.dumps(keys[:-1]), "")
        if "".join(text[parent.start : parent.end].split()) in ("{}", "[]"):
            if before is None:
                self._drop_json(keys[:-1])
            elif before:
                self.text = text[: parent.start] + before + text[parent.end :]
        if self.text.strip() == "{}":
            self.text = self.earlier.get(_BLANK_FILE, self.text) or ""

    def _toml_parent(self, keys: Keys) -> tuple[tomlkit.TOMLDocument, Any]:
        document = tomlkit.parse(self.text.removeprefix(BOM))
        parent: Any = document
        for key in keys[:-1]:
            parent = parent.get(key, {})
        return document, parent

    def _save_toml(self, document: tomlkit.TOMLDocument) -> None:
        self.text = BOM * self.text.startswith(BOM) + document.as_string()

    def _put_toml(self, keys: Keys, value: Any) -> None:
        document, parent = self._toml_parent(keys)
        if self.get(keys[:-1]) is None or (len(keys) == 2 and not isinstance(parent, InlineTable)):
            # tomlkit would put a new table between another and the comment above that one.
            lines = [f"{key} = {_inline(item).as_string()}" for key, item in value.items()]
            header = f"[{'.'.join(map(str, keys))}]"
            self.text = appended.append(self.text, "\n".join([header, *lines]))
            self.earlier[json.dumps(keys)] = None
        else:
            parent[keys[-1]] = _inline(value)
            self._save_toml(document)
        self._content()

    def _drop_toml(self, keys: Keys) -> None:
        # tomlkit counts the comments below a table as the table's, and would remove them with it.
        header = rf"\[{re.escape('.'.join(map(str, keys)))}(\.\w+)?\]"
        lines = r"(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?)*\r?\n[ \t]*[^\s#\[][^\r\n]*)*"
        while table := re.search(rf"(?<![^\n{BOM}]){header}[^\r\n]*{lines}", self.text):
            self.text = appended.cut(self.text, *table.span())
        if self.get(keys, object) is not None:
            document, parent = self._toml_parent(keys)
            del parent[keys[-1]]
            self._save_toml(document)


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table
