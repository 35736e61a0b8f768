"""Shapes that the results of many operations share."""

from typing import Any, Literal, NamedTuple


class Finding(NamedTuple):
    """Something wrong in the vault, and what to do about it."""

    severity: Literal["error", "warning"]
    code: str
    path: str
    line: int | None
    message: str
    remedy: str


class Proof(NamedTuple):
    """One file that a write touched, as read back from disk. A removed file has no digest."""

    path: str
    action: str
    sha256: str | None
    excerpt: str


Receipt = list[Proof]


def plain(value: Any) -> Any:
    """A result as the dictionaries, lists and scalars that JSON can hold."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value
