"""Add a passage to the end of a text, so that cutting it out gives the same bytes back."""

import re

from dil.markdown.text import BOM, in_style_of


def append(text: str, passage: str) -> str:
    """`passage` has LF line ends, and none after its last line."""
    if not text.lstrip(BOM):
        return f"{text}{passage}\n"
    # Before the last line end, so that a text which had none still has none afterwards.
    at = len(text.removesuffix("\n").removesuffix("\r"))
    return text[:at] + in_style_of(text, f"\n\n{passage}") + text[at:]


def cut(text: str, start: int, end: int) -> str:
    before, after = text[:start], text[end:]
    if not before.lstrip(BOM):
        return before + re.sub(r"\A\r?\n", "", after)
    # Text that was added to the passage's last line needs one of the line ends.
    ends = 2 if re.match(r"\r?\n|\Z", after) else 1
    return re.sub(rf"(\r?\n){{1,{ends}}}\Z", "", before) + after
