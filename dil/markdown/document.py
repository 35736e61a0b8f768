"""A Markdown file as parsed. The cache hands these out without importing a parser."""

from typing import NamedTuple

from dil.markdown.text import with_lf

Value = str | list["Value"] | dict[str, "Value"]

# Faults that leave the header's meaning open, so that editing it would be a guess.
UNSAFE_TO_EDIT = {"unclosed-header", "repeated-key", "conflict-markers", "header-too-large"}
MAX_DEPTH = 20


class TooDeep(Exception):
    """A value nests more than MAX_DEPTH levels."""


class Parsed(NamedTuple):
    value: Value
    end: int  # the offset at which the value stops, and a comment may start
    decorated: bool  # whether it has an anchor, an alias or a tag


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
