"""From words or a whole question to terms. Nothing that a user types is query syntax."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dil.memory.search.english import ASKS_OF_THE_PAST, FORMS, STOP_WORDS
from dil.memory.search.index import GAP, normalised
from dil.memory.words import UNSPACED

_AROUND_A_WORD = "\"'`“”‘()[]{}<>,;:!?¿¡*…，：；！？（）「」"
_VERSION = r"[0-9]+(?:\.[0-9]+)+"  # is the same with a v before it
# Letters, digits and the marks that many scripts join to them; not punctuation.
_WORD = r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff])+"


class Term(NamedTuple):
    spellings: tuple[str, ...]  # the index is asked for any of these
    literal: str = ""  # text that a match must also hold, symbols included
    weight: float = 1

    @property
    def match(self) -> str:
        """The term in FTS5's syntax."""
        return " OR ".join(map(_quoted if self.literal else phrase, self.spellings))

    def pattern(self) -> re.Pattern[str]:
        """Finds the literal in lower-case text, but not DIL-11 in DIL-110."""
        before = r"(?<!\w)" if self.literal[0].isalnum() else ""
        before += "v?" if re.fullmatch(_VERSION, self.literal) else ""
        after = r"(?!\w)" if self.literal[-1].isalnum() else ""
        return re.compile(before + re.escape(self.literal) + after)


def _quoted(spelling: str) -> str:
    return '"' + spelling.replace('"', '""') + '"'


def phrase(spelling: str) -> str:
    """A word in FTS5's syntax. A trailing * is ours, and asks for a prefix."""
    return f"{_quoted(spelling[:-1])}*" if spelling.endswith("*") else _quoted(spelling)


def any_of(terms: Iterable[Term]) -> str:
    return " OR ".join(term.match for term in terms) or '""'


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+" if text.isascii() else _WORD, text)


def _terms(text: str) -> Iterator[Term]:
    forms = {} if ASKS_OF_THE_PAST.isdisjoint(text.split()) else FORMS
    pieces = r"()(\S+)" if GAP not in text else f"([{UNSPACED}]+)|([^\\s{UNSPACED}]+)"
    for run, piece in re.findall(pieces, text.replace(GAP, "")):
        if run:
            # Most words of these scripts have two characters, and longer ones overlap in pairs.
            pairs = [run[at : at + 2] for at in range(len(run) - 1)] or [run]
            yield from (Term((" ".join(pair),)) for pair in pairs)
            continue
        piece = (
            piece.strip(_AROUND_A_WORD)
            .rstrip(_AROUND_A_WORD + ".。、")
            .lstrip("。、")
            .removesuffix("'s")
        )
        words = words_of(piece)
        if words == [piece]:
            yield Term(tuple(forms.get(piece, [piece])))
        elif version := re.fullmatch(f"v?({_VERSION})", piece):
            yield Term((version[1], f"v{version[1]}"), literal=version[1])
        elif words:
            yield Term((piece,), literal=piece)


def _spaced(query: str) -> str:
    return " ".join(normalised(query).lower().split())


def terms_of(query: str) -> list[Term]:
    """The query's terms in order, without its stop words unless it has nothing else."""
    terms = list(dict.fromkeys(_terms(_spaced(query))))
    return [term for term in terms if term.spellings[0] not in STOP_WORDS] or terms


def whole(query: str) -> Term:
    """The entire query as one literal."""
    text = _spaced(query)
    return Term((text,), literal=text.strip(_AROUND_A_WORD + GAP) or text)


def slips_of(word: str) -> list[str]:
    """The words that are one slip away: a letter left out, added, changed or swapped."""
    block = ord(word[len(word) // 2]) & ~0x7F
    alphabet = [c for c in map(chr, range(block, block + 0x80)) if c.islower()]
    letters = dict.fromkeys([*word, *(alphabet if block > 0x200 else "abcdefghijklmnopqrstuvwxyz")])
    found = []
    for at in range(len(word) + 1):
        left, right = word[:at], word[at:]
        found += [left + right[1:], left + right[1:2] + right[:1] + right[2:]]
        found += [left + letter + rest for letter in letters for rest in (right, right[1:])]
    return [slip for slip in dict.fromkeys(found) if slip not in STOP_WORDS]
