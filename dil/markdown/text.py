"""Lines and line ends. Only LF and CRLF end a line, unlike in `str.splitlines`."""

import re
from collections.abc import Iterator

BOM = "\ufeff"
# What no one-line value may hold: control characters and Unicode's own line breaks.
_CONTROL = "[\x00-\x1f\x7f-\x9f\u2028\u2029]"
_LINE = r"[^\n]*\n|[^\n]+"


def without_controls(text: str) -> str:
    """The text with a space for each control character or line break."""
    # Nearly all text passes this test, which spares a command from compiling the pattern.
    return text if text.isprintable() else re.sub(f"\r\n|{_CONTROL}", " ", text)


def lines_of(text: str) -> list[str]:
    """The lines with their ends, so that joining them gives the text back."""
    return re.findall(_LINE, text)


def each_line(text: str) -> Iterator[str]:
    """One at a time, since a list of a long log's lines would double its memory."""
    return (line[0] for line in re.finditer(_LINE, text))


def newline_of(text: str) -> str:
    end = text.find("\n")
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"


def in_style_of(text: str, addition: str) -> str:
    """`addition`, written with LF, in the line ends that `text` uses."""
    return addition.replace("\n", newline_of(text))


def with_lf(text: str) -> str:
    # One character is sought many times faster than two.
    return text.replace("\r\n", "\n") if "\r" in text else text


def terminated(text: str) -> str:
    """The text with its last line ended."""
    return text if not text.lstrip(BOM) or text.endswith("\n") else text + newline_of(text)


def indent_of(line: str) -> int:
    """The width of the white space that a line starts with."""
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def shorten(text: str, width: int) -> str:
    """The text on one line of at most `width` characters."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"
