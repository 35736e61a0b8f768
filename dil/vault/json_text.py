"""Edit one value in JSON text, and leave every other byte alone.

It also reads what agent hosts allow in their settings: comments, a comma after the last item,
bare keys and single quotes. A caller that needs strict JSON checks that first.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from dil.markdown.text import in_style_of

Keys = Sequence[str | int]

_GAP = re.compile(r"(?:[\s\ufeff]+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_WORD = re.compile(r"[\w$.+-]+")


class Node(NamedTuple):
    """A value, and its offsets in the text."""

    value: Any
    lead: int  # where its key starts, in an object
    start: int
    end: int
    children: dict[str | int, "Node"]


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _scalar(text: str, at: int, *, is_key: bool = False) -> tuple[Any, int]:
    found = _STRING.match(text, at) or _WORD.match(text, at)
    token = found[0] if found else ""
    end = at + len(token)
    if token.startswith("'"):
        requoted = {"\\'": "'", '"': '\\"'}
        token = '"' + re.sub(r'\\.|"', lambda c: requoted.get(c[0], c[0]), token[1:-1]) + '"'
    elif is_key and token and not token.startswith('"'):
        return token, end
    try:
        return json.loads(token), end
    except ValueError:
        raise json.JSONDecodeError(
            f"Expecting a {'key' if is_key else 'value'}", text, at
        ) from None


def _after(mark: str, text: str, at: int) -> int:
    if not text.startswith(mark, at):
        raise json.JSONDecodeError(f"Expecting {mark!r}", text, at)
    return _skip(text, at + 1)


def _node(text: str, lead: int, start: int) -> Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        value, end = _scalar(text, start)
        return Node(value, lead, start, end, {})
    children: dict[str | int, Node] = {}
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        key, value_at = len(children), at
        if closer == "}":
            key, key_end = _scalar(text, at, is_key=True)
            value_at = _after(":", text, _skip(text, key_end))
        # Of a repeated key the last counts, and the children stay in the order of the text.
        children.pop(key, None)
        children[key] = _node(text, at, value_at)
        at = _skip(text, children[key].end)
        if not text.startswith(closer, at):
            at = _after(",", text, at)
    values = {key: child.value for key, child in children.items()}
    return Node(values if closer == "}" else [*values.values()], lead, start, at + 1, children)


def parse(text: str) -> Node:
    """Raises `json.JSONDecodeError`."""
    root = _node(text, 0, _skip(text, 0))
    if (end := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def descend(text: str, keys: Keys) -> tuple[Node, int]:
    """The deepest value on the way to `keys`, and how many of the keys lead to it."""
    node = parse(text)
    for depth, key in enumerate(keys):
        if key not in node.children:
            return node, depth
        node = node.children[key]
    return node, len(keys)


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    """One level of the text's own indentation."""
    found = re.search(r"\n([ \t]+)[\"'\w]", text)
    return found[1] if found else "  "


def _spelled(text: str, value: object, indent: str) -> str:
    return json.dumps(value, indent=_step(text), ensure_ascii=False).replace("\n", f"\n{indent}")


def _comma_after(text: str, node: Node) -> int | None:
    at = _skip(text, node.end)
    return at if text.startswith(",", at) else None


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a value, making the containers that lead to it. An index past the end appends."""
    node, depth = descend(text, keys)
    if depth < len(keys):
        for key in reversed(keys[depth + 1 :]):
            value = {key: value} if isinstance(key, str) else [value]
        return _append(text, node, keys[depth], value)
    if node.value == value:
        return text
    spelled = _spelled(text, value, _indent_at(text, node.start))
    return text[: node.start] + in_style_of(text, spelled) + text[node.end :]


def _append(text: str, parent: Node, key: str | int, value: object) -> str:
    label = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
    last = next(reversed(parent.children.values()), None)
    outer = _indent_at(text, parent.start)
    is_one_line = "\n" not in text[parent.start : parent.end]
    at = len(text[: parent.end - 1].rstrip())
    if last and is_one_line:
        entry = f" {label}{json.dumps(value, ensure_ascii=False)}"
    else:
        indent = _indent_at(text, last.lead) if last else outer + _step(text)
        entry = f"\n{indent}{label}{_spelled(text, value, indent)}"
        entry = in_style_of(text, entry + (f"\n{outer}" if is_one_line else ""))
    if last is None:
        return text[:at] + entry + text[at:]
    if _comma_after(text, last):
        return f"{text[:at]}{entry},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{entry}{text[at:]}"


def drop(text: str, keys: Keys) -> str:
    """Take out a value that is there, with its key and one comma."""
    parent, _ = descend(text, keys[:-1])
    node = parent.children[keys[-1]]
    before, after = text[: node.lead], text[node.end :]
    earlier = [child for child in parent.children.values() if child.end < node.end]
    if comma := _comma_after(text, node):
        after = text[node.end : comma] + text[comma + 1 :]
    elif earlier and (comma := _comma_after(text, earlier[-1])):
        before = before[:comma] + before[comma + 1 :]
    # The line break before the entry may be what ends a comment, so it goes only if one follows.
    ends_line = re.match(r"[ \t]*\r?\n", after)
    return (before.rstrip() if ends_line else before.rstrip(" \t")) + after
