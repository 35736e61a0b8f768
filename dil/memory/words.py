"""The words of a line, for comparing headings and statements whatever their decoration."""

import re
import unicodedata

# Scripts in which a space does not end a word: Thai to Khmer, kana, Han, and Hangul.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003134f\uac00-\ud7a3"
)


def words(text: str) -> list[str]:
    """Folded words in order. `C++`, `C#` and `3.12` are words, and so is an unspaced run."""
    text = unicodedata.normalize("NFKC", text).casefold()
    # `\w` leaves out the marks that Indic and other scripts write their vowels with.
    marks = "".join(sorted(c for c in set(text) if _is_vowel_mark(c)))
    letter = f"(?:(?![{UNSPACED}])[^\\W_]{marks and f'|[{marks}]'})"
    return re.findall(rf"[{UNSPACED}]+|{letter}+(?:(?<=\d)\.\d+)*(?:\+\+|#)?", text)


def _is_vowel_mark(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Mc") and character != "\ufe0f"


def is_unspaced(word: str) -> bool:
    return re.match(f"[{UNSPACED}]", word) is not None
