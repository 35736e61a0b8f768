"""Keep every reply small enough for a model's context: in pages where it can be, else clipped."""

import json
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from dil.results import Finding, plain

T = TypeVar("T")
Json = dict[str, Any]

MAX_REPLY = 20_000
_ENVELOPE = 500  # what the protocol wraps around a result
_PROBLEMS_NAMED = 3


def as_text(value: Any) -> str:
    # A file's name can hold bytes that are not UTF-8, which the transport could not send.
    text = json.dumps(plain(value), ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace").decode()


def fits(reply: Any) -> bool:
    """A result travels twice, as data and as text, and both count."""
    data = json.dumps(plain(reply), ensure_ascii=False)
    return len(data) + len(json.dumps(data, ensure_ascii=False)) <= MAX_REPLY - _ENVELOPE


def largest(build: Callable[[int], T], most: int, least: int = 1) -> T:
    """`build(n)` for the largest n up to `most` whose reply fits, or else for `least`."""
    if fits(reply := build(most)):
        return reply
    too_large = bisect_left(range(most), True, lo=least, key=lambda n: not fits(build(n)))
    return build(max(too_large - 1, least))


def page(build: Callable[[Any, int | None], T], items: Sequence[Any], at: int, total: int) -> T:
    """A reply with as many of the items as fit. They start at `at`; `build` gets the next start."""

    def first(count: int) -> T:
        return build(items[:count], at + count if at + count < total else None)

    return largest(first, min(len(items), MAX_REPLY))


def clipped(value: Any, is_small: Callable[[Any], bool] = fits) -> Any:
    """The value, with its longest texts and lists cut until it is small. Each cut is marked."""
    value, width = plain(value), MAX_REPLY
    cut = value
    while not is_small(cut) and width > 10:
        width = width * 2 // 3
        cut = {key: _cut(item, width) for key, item in value.items()}
    return cut


def _cut(value: Any, width: int) -> Any:
    most = width // 20 + 1
    if isinstance(value, str):
        return value if len(value) <= width else f"{value[:width]}… [cut]"
    if isinstance(value, list):
        more = [f"… [{len(value) - most} more cut]"] if len(value) > most else []
        return [*(_cut(item, width) for item in value[:most]), *more]
    if isinstance(value, dict):
        most = max(most, 4)
        kept = {_cut(key, width): _cut(item, width) for key, item in list(value.items())[:most]}
        return kept | ({"…": f"[{len(value) - most} more cut]"} if len(value) > most else {})
    return value


def warnings(problems: Sequence[Finding]) -> list[str]:
    """The files that a read could not show truly."""
    named = [f"{problem.message}. {problem.remedy}" for problem in problems[:_PROBLEMS_NAMED]]
    more = len(problems) - len(named)
    return [*named, *([f"{more} more; `dil doctor` lists them."] if more else [])]
