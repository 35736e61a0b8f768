"""Text from a caller, checked before it comes near a file."""

from typing import Protocol

from dil.errors import BadInput
from dil.markdown.text import BOM, with_lf, without_controls
from dil.markdown.values import as_tags
from dil.vault import files, secrets

MAX_LINE = 1000


class Caller(Protocol):
    """A `Vault`, or whatever stands for the caller in a write outside one."""

    @property
    def allow_secret(self) -> bool: ...


def text(caller: Caller, value: str, what: str = "the text") -> str:
    """Free text, with LF line ends and no blank lines around it."""
    try:
        size = len(value.encode())
    except UnicodeEncodeError:
        raise BadInput("not-utf8", f"{what.capitalize()} is not UTF-8", "Convert it.") from None
    if size > files.MAX_FILE_BYTES:
        raise files.too_large(what.capitalize())
    if "\0" in value:
        message = f"{what.capitalize()} holds a NUL character, so it is binary or UTF-16"
        raise BadInput("not-text", message, "Give text in UTF-8.")
    value = with_lf(value.removeprefix(BOM)).replace("\r", "\n")
    if not caller.allow_secret:
        secrets.refuse(value, what)
    blank = len(value) - len(value.lstrip())
    return value[value.rfind("\n", 0, blank) + 1 :].rstrip()


def line(caller: Caller, value: str, what: str, *, required: bool = False) -> str:
    """A value for one header line."""
    if len(value) > MAX_LINE:
        message = f"{what.capitalize()} is over the limit of {MAX_LINE:,} characters"
        raise BadInput("too-long", message, "Shorten it, and put the rest in the text.")
    value = text(caller, value, what).strip()
    if without_controls(value) != value:
        message = f"{what.capitalize()} holds a line break or a control character"
        raise BadInput("not-one-line", message, "Write it on one line, with spaces for tabs.")
    if required and not value:
        raise BadInput("empty", f"{what.capitalize()} is empty", "Give it a value.")
    return value


def cell(caller: Caller, value: str, what: str, *, required: bool = False) -> str:
    """A value that reaches the task index, which the original's tools split at every bar."""
    value = line(caller, value, what, required=required)
    if "|" in value:
        message = f"{what.capitalize()} holds a |, which would break the task index"
        raise BadInput("bar-in-cell", message, "Write it without the bar.")
    return value


def tags(caller: Caller, values: list[str]) -> list[str]:
    return as_tags([line(caller, tag, "a tag") for tag in values])
