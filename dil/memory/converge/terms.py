"""What the checks compare: a text's literals, which must be copied exactly, and its terms."""

import re
from collections.abc import Iterator
from functools import cached_property

from dil.memory.search.english import STOP_WORDS
from dil.memory.words import is_unspaced, words

_CODE = r"(?<!`)(`{1,3})(?!`)(.{1,1000}?)(?<!`)\1(?!`)"
_NUMBER = r"\d{4}-\d\d-\d\d|\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.:]\d+)*"
_TOKEN = r"[^\s()\[\]<>\"'`*|,;“”‘’\u3000-\u9fff\uff00-\uffef]+"
_FILE_OR_HOST = r"[\w.@-]*\w\.[a-z]{2,10}|\.[a-z][\w.-]+"
# Before and after are stop words in a search, but here one in place of the other changes a fact.
_FILLERS = STOP_WORDS - {"before", "after"} | set(
    """always d each every just like likes ll m may must now one please prefer preferred prefers re
    s said says still use used user uses using ve very want wants""".split()
)
NEGATION = "not"
_NEGATIONS = frozenset("not no never cannot without avoid avoids".split())
# Words that give a fact its value, as a number does.
VALUE_WORDS = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday january february march april june
    july august september october november december two three four five six seven eight nine ten
    hourly daily weekly monthly yearly before after""".split()
)
_UNIT = r"(?i)\d ?([kmgt]i?b|ms|second|minute|hour|day|week|month|year)s?\b"
_NEGATING_PHRASE = r"(?i)\b(?:[a-z]+n['’]t|no longer|instead of|rather than)\b"


def terms(text: str) -> list[str]:
    """The words that carry content, in order and without their endings."""
    found: list[str] = []
    text = re.sub(_NEGATING_PHRASE, NEGATION, _plain_times(text))
    # 10MB has the terms of 10 MB.
    for word in words(re.sub(r"(?<=\d)(?=[^\W\d_])", " ", text)):
        if is_unspaced(word):
            found += word
        elif word not in _FILLERS:
            found.append(NEGATION if word in _NEGATIONS else _stem(word))
    return found


def _plain_times(text: str) -> str:
    """09:00, 9:00 and 9 are one time."""
    return re.sub(r"(?<![\d:])0?(\d{1,2})(?::00|(:\d\d))(?![\d:])", r"\1\2", text)


def _stem(word: str) -> str:
    singular = word.removesuffix("s")
    if singular in VALUE_WORDS:
        return singular
    return re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$", "", word)


def values(text: str) -> set[str]:
    """The parts of a statement that a change of fact most often replaces."""
    exact = {_plain_times(value) for _, value in literals(text)}
    units = {unit.lower() for unit in re.findall(_UNIT, text)}
    return exact | units | (VALUE_WORDS & set(terms(text)))


def names(text: str) -> set[str]:
    """The terms that have a capital though they start no sentence."""
    inner = re.findall(r"(?<=[\w,:*] )\w+", text)
    return set(terms(" ".join(word for word in inner if word[0].isupper())))


def denied(text: str) -> set[str]:
    """The terms that stand only where a negation reaches: from it to the end of its clause."""
    negated: set[str] = set()
    affirmed: set[str] = set()
    for clause in map(terms, re.split(r"[,;.] |[()—]| but ", text)):
        start = clause.index(NEGATION) if clause.count(NEGATION) % 2 else len(clause)
        # One that ends its clause, as in "Force pushes: never", reaches back.
        start = 0 if clause[start:] == [NEGATION] else start
        affirmed.update(clause[:start])
        negated.update(clause[start:])
    return negated - affirmed - {NEGATION}


def literals(text: str) -> Iterator[tuple[str, str]]:
    """The kind and text of each code span, path and number."""
    for span in re.finditer(_CODE, text):
        yield "code", " ".join(span[2].split())
    prose = re.sub(_CODE, " ", text)
    # A port or a line after a name is a number of its own.
    tokens = (re.sub(r":\d+$", "", token.rstrip(".:!?")) for token in re.findall(_TOKEN, prose))
    for path in filter(_is_path, tokens):
        yield "path", path
        prose = prose.replace(path, " ", 1)
    yield from (("number", number) for number in _numbers(prose))


def _numbers(text: str) -> list[str]:
    return [number.replace(",", "") for number in re.findall(_NUMBER, text)]


def _is_path(token: str) -> bool:
    has_letter = any(character.isalpha() for character in token)
    return has_letter and (
        "/" in token or "\\" in token or bool(re.fullmatch(_FILE_OR_HOST, token))
    )


class Evidence:
    """A text that a statement may draw on."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(self.text))

    @cached_property
    def _numbers(self) -> set[str]:
        return set(map(_plain_times, _numbers(self.text)))

    def holds(self, kind: str, literal: str) -> bool:
        """Whole, so that port 554 is not found in 5544, nor /srv/data in /srv/database."""
        if kind == "number":
            return _plain_times(literal) in self._numbers
        # Words such as read/write only look like a path.
        if kind == "path" and re.fullmatch(r"\w+/\w+", literal):
            return set(terms(literal)) <= self.terms
        after = r"(?![\w-]|[./]\w)" if kind == "path" else r"(?![\w-]|\.\d)"
        whole = rf"(?<![\w-]){re.escape(literal.rstrip('/'))}/?{after}"
        return literal.rstrip("/") in self.text and bool(re.search(whole, self.text, re.ASCII))

    def says(self, text: str) -> bool:
        """Whether every term and literal of the text is here."""
        return set(terms(text)) <= self.terms and all(self.holds(*x) for x in literals(text))
