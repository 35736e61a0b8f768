"""File names that are legal on every system and in a wikilink."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count

from dil.markdown.values import as_key

# Leaves room, within 120 bytes, for a date, a number and the extension.
MAX_SLUG_BYTES = 100
RESERVED_ON_WINDOWS = r"(?i)(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?=\.|$)"


def _stays(character: str) -> bool:
    is_mark = unicodedata.category(character) in ("Mn", "Mc") and character != "\ufe0f"
    return character.isalnum() or character in "._-" or is_mark


def slug(text: str, fallback: str = "note") -> str:
    lowered = unicodedata.normalize("NFC", text.lower())
    name = re.sub("-+", "-", "".join(c if _stays(c) else "-" for c in lowered)).strip("-.")
    # Syncthing's mark would make the note pass for a copy of another, to be merged into it.
    name = name.replace(".sync-conflict-", "-sync-conflict-")
    if reserved := re.match(RESERVED_ON_WINDOWS, name):
        name = f"{reserved[0]}-{fallback or 'x'}{name[reserved.end() :]}"
    name = name.encode()[:MAX_SLUG_BYTES].decode(errors="ignore").rstrip("-.")
    return name if any(character.isalnum() for character in name) else fallback


def _names(stem: str, day: str) -> Iterator[str]:
    yield f"{stem}.md"
    stem = stem.encode()[:MAX_SLUG_BYTES].decode(errors="ignore")
    yield f"{stem}-{day}.md"
    for number in count(2):
        yield f"{stem}-{day}-{number}.md"


def free_name(stem: str, day: str, taken: Iterable[str]) -> str:
    """The first of `stem.md`, `stem-DAY.md`, `stem-DAY-2.md`… that no taken name equals."""
    keys = set(map(as_key, taken))
    return next(name for name in _names(stem, day) if as_key(name) not in keys)


def names_of_slug(stem: str, names: Iterable[str]) -> list[str]:
    """Those of the names that `free_name` could have given this stem, oldest first."""
    prefix = as_key(stem)
    close = (name for name in names if as_key(name).startswith(prefix))
    pattern = r"(-\d{4}-\d\d-\d\d(-\d+)?)?\.md"
    found = [name for name in close if re.fullmatch(pattern, as_key(name)[len(prefix) :])]
    return sorted(found, key=lambda name: (len(name), name))
