"""Write header values so that any YAML parser reads back the same text."""

import json
import re
from collections.abc import Mapping, Sequence

from dil import clock
from dil.markdown.document import Value

Writable = str | int | Sequence["Writable"] | Mapping[str, "Writable"]

_FORBIDDEN = (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)
_ESCAPES = {code: f"\\u{code:04x}" for code in _FORBIDDEN}
_NOT_TEXT = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


class Verbatim(str):
    """A text that is YAML already: quoted, or empty."""

    __slots__ = ()


def quoted(text: str) -> Verbatim:
    # A JSON string is a YAML string, once the characters that YAML forbids are escaped too.
    return Verbatim(json.dumps(text, ensure_ascii=False).translate(_ESCAPES))


def as_value(value: Writable) -> Value:
    """The value as a header holds it, where every scalar is a text."""
    if isinstance(value, str):
        return str(json.loads(value) if value and isinstance(value, Verbatim) else value)
    if isinstance(value, Mapping):
        return {key: as_value(item) for key, item in value.items()}
    return _inline(value) if isinstance(value, int) else list(map(as_value, value))


def _inline(value: Writable) -> str:
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, int):
        return json.dumps(value)
    if isinstance(value, str):
        is_safe = re.fullmatch(r"(?:[^\W\d]|/)(?:[\w./@+ -]*[\w./@+-])?", value)
        return value if is_safe and value.lower() not in _NOT_TEXT else quoted(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_inline(k)}: {_inline(v)}" for k, v in value.items()) + "}"
    return "[" + ", ".join(map(_inline, value)) + "]"


def _is_time(text: str) -> bool:
    shaped = re.fullmatch(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?", text, re.ASCII)
    return shaped is not None and clock.seconds_of(text) is not None


def render_entry(key: str, value: Writable, indent: str | None = None) -> str:
    """The lines of one entry. A list takes a line per item if `indent` is given, or for objects."""
    if isinstance(value, str) and not isinstance(value, Verbatim):
        if not value:
            return f"{key}:\n"
        if _is_time(value):
            return f"{key}: {value}\n"
    if isinstance(value, list) and value and (indent is not None or isinstance(value[0], Mapping)):
        margin = "  " if indent is None else indent
        return f"{key}:\n" + "".join(_item(item, margin) for item in value)
    return f"{key}: {_inline(value)}\n"


def _item(item: Writable, indent: str) -> str:
    if isinstance(item, Mapping) and item:
        pairs = (f"{_inline(key)}: {_inline(value)}\n" for key, value in item.items())
        return f"{indent}- " + f"{indent}  ".join(pairs)
    return f"{indent}- {_inline(item)}\n"
