"""One top-level YAML entry, read as strings only. This is the one door to the YAML parser."""

from typing import Any

import yaml

from dil.markdown.document import MAX_DEPTH, Parsed, TooDeep, Value

_NULLS = {"~", "null", "Null", "NULL"}


class _EntryLoader(yaml.CBaseLoader):
    """Builds from events, so that aliases stay unexpanded and nesting is bounded."""

    decorated = False
    end = 0

    def get_single_data(self) -> Parsed | None:
        opening = [self.get_event() for _ in range(3)]
        if not isinstance(opening[-1], yaml.MappingStartEvent):
            return None
        self._value(0)
        parsed = Parsed(self._value(1), self.end, self.decorated)
        closing = [self.get_event() for _ in range(3)]
        return parsed if isinstance(closing[-1], yaml.StreamEndEvent) else None

    def _next(self) -> Any:
        event: Any = self.get_event()
        self.end = event.end_mark.index
        return event

    def _value(self, depth: int) -> Value:
        event = self._next()
        self.decorated |= bool(getattr(event, "anchor", None) or getattr(event, "tag", None))
        if isinstance(event, yaml.AliasEvent):
            return f"*{event.anchor}"
        if isinstance(event, yaml.ScalarEvent):
            return "" if not event.style and event.value in _NULLS else str(event.value)
        if depth > MAX_DEPTH:
            raise TooDeep
        items = []
        while not isinstance(self.peek_event(), yaml.CollectionEndEvent):
            items.append(self._value(depth + 1))
        self._next()
        if isinstance(event, yaml.SequenceStartEvent):
            return items
        return dict(zip(map(str, items[::2]), items[1::2], strict=True))


def parse_entry(source: str) -> Parsed | None:
    """The value of `key: value`, or None if that is not valid YAML."""
    # YAML ends a line at these too, so it would see other entries than an edit does.
    if any(mark in source for mark in "\r\x85\u2028\u2029"):
        return None
    try:
        parsed: Parsed | None = yaml.load(source, Loader=_EntryLoader)
    except (yaml.YAMLError, UnicodeError) as error:
        # libyaml reads ahead, and can reach its own limit before we reach ours.
        if "maximum nesting depth" in str(error):
            raise TooDeep from None
        return None
    return parsed
