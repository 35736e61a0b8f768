"""The id counter, in any of the three shapes that the original's vaults have."""

import re
from collections.abc import Iterator

from dil.markdown.sections import append_block

FIRST_ID = 1100
MAIN_PREFIX = "DIL"
_LINE = (
    r"(?m)^(?:#{2,3}[ \t]+(?P<heading>[A-Z]+)(?=\s|$)"
    r"|[ \t]*(?:[-*][ \t]+)?(?P<key>prefix|next_id|last_allocator|last_model):(?P<value>[^\r\n]*))"
)


def _values(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    prefix = MAIN_PREFIX
    for found in re.finditer(_LINE, text):
        if found["heading"] or found["key"] == "prefix":
            prefix = found["heading"] or found["value"].strip()
        else:
            yield prefix, found


def read(text: str) -> dict[str, int | None]:
    """Each prefix's next number, or None where that is not a number."""
    found: dict[str, int | None] = {}
    for prefix, line in _values(text):
        if line["key"] == "next_id":
            value = line["value"].strip()
            found.setdefault(prefix, int(value) if re.fullmatch("[0-9]{1,18}", value) else None)
    return found


def write(text: str, prefix: str, domain: str, next_id: int, **others: str) -> str:
    """Set a prefix's number, and `last_allocator` and `last_model` where the file has them."""
    if prefix not in read(text):
        text = append_block(text, f"### {prefix} ({domain})\n- next_id: {next_id}\n")
    values = {"next_id": str(next_id), **others}
    for owner, line in reversed(list(_values(text))):
        if owner == prefix and line["key"] in values:
            text = f"{text[: line.start('value')]} {values[line['key']]}{text[line.end() :]}"
    return text


def is_sound(prefix: str, next_id: int, top: int, last_was_made: bool) -> bool:
    """`top` is the highest number in use. A gap is sound if the log shows what filled it."""
    if next_id <= top:
        return False
    return prefix != MAIN_PREFIX or next_id == top + 1 or next_id <= FIRST_ID or last_was_made
