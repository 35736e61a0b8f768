"""The part of a record that a hit shows."""

from dil.memory.search.index import GAP
from dil.memory.search.ranking import Passage

WIDTH = 320


def excerpt(text: str, passage: Passage) -> str:
    """All of a short record, else the passage. Lines stay lines, since they may be commands."""
    start, end, focus = passage
    if len(body := text.partition("\n")[2].replace(GAP, "")) <= WIDTH:
        return body
    # A heading, or a line that ends in a colon, only announces what follows.
    while end < len(text) and _announces(text[start:end].rstrip("\n").rpartition("\n")[2]):
        end = text.find("\n", end) + 1 or len(text)
    shown = text[start:end].replace(GAP, "").strip()
    at = len(text[start:focus].replace(GAP, ""))
    if (cut := min(at - WIDTH // 3, len(shown) - WIDTH)) > 0:
        shown = "…" + shown[shown.find(" ", cut, at) + 1 or cut :]
    return shown if len(shown) <= WIDTH else shown[: WIDTH - 1].rstrip() + "…"


def _announces(line: str) -> bool:
    return line.startswith(("#", "```")) or line.endswith(":")
