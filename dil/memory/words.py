"""The words of a line, for comparing headings and statements whatever their decoration."""

import re
import unicodedata

# Kana and Han, which are written without spaces.
UNSPACED = "[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]"


def words(text: str) -> list[str]:
    """Folded words in order. `C++`, `C#` and `3.12` are words, and so is a run of Han or kana."""
    text = unicodedata.normalize("NFKC", text).casefold()
    # `\w` leaves out the marks that Indic and other scripts write their vowels with.
    marks = "".join(sorted(c for c in set(text) if _is_vowel_mark(c)))
    letter = f"(?:(?!{UNSPACED})[^\\W_]{marks and f'|[{marks}]'})"
    return re.findall(rf"{UNSPACED}+|{letter}+(?:(?<=\d)\.\d+)*(?:\+\+|#)?", text)


def _is_vowel_mark(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Mc") and character != "\ufe0f"


def is_unspaced(word: str) -> bool:
    return re.match(UNSPACED, word) is not None
