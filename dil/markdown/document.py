"""A Markdown file as parsed. The cache hands these out without importing a parser."""

from typing import NamedTuple

from dil.markdown.text import with_lf

Value = str | list["Value"] | dict[str, "Value"]

# Faults that leave the header's meaning open, so that editing it would be a guess.
UNSAFE_TO_EDIT = {"unclosed-header", "repeated-key", "conflict-markers", "header-too-large"}


class Fault(NamedTuple):
    code: str
    line: int
    message: str
    remedy: str


class Document(NamedTuple):
    text: str  # every character of the file, BOM and CRLF included
    has_header: bool
    body_start: int
    fields: dict[str, Value]
    key_lines: dict[str, int]
    faults: list[Fault]

    @property
    def body(self) -> str:
        """What follows the header, with LF line ends."""
        return with_lf(self.text[self.body_start :])

    def get(self, key: str) -> str:
        """A field as text: empty if it is absent or a collection."""
        value = self.fields.get(key)
        return value.strip() if isinstance(value, str) else ""
