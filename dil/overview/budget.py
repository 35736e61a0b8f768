"""Fit lists of items into a number of characters, giving room to the most binding first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

# An item's spellings, from the shortest to the fullest.
Item = Sequence[str]
_LEADING_ITEMS = 3


class Part(NamedTuple):
    heading: str
    items: list[Item]
    total: int  # may be more than the items given
    called: str  # the items, after a number
    command: str  # that gets the others


def _wishes(parts: list[Part]) -> Iterator[tuple[int, int, int]]:
    """Part, item and form, in the order in which they get room.

    The first part is served whole. Each other then gets its leading items, so that a long list
    of rules cannot hide a handoff, before any is filled up.
    """
    for form in (0, 1):
        yield from ((0, item, form) for item in range(len(parts[0].items)))
    for number, part in enumerate(parts):
        yield from ((number, item, 1) for item in range(min(_LEADING_ITEMS, len(part.items))))
    for number, part in enumerate(parts):
        for form in (1, 2):
            yield from ((number, item, form) for item in range(len(part.items)))


def _left_out(parts: list[Part], counts: list[int], *, shortened: bool) -> str:
    lines = [
        f"- {part.total - count} {part.called}: `{part.command}`"
        for part, count in zip(parts, counts, strict=True)
        if part.total > count
    ]
    if shortened:
        lines.append("- the rest of each text that ends in …: `dil show PATH`")
    return "\n".join(
        ["## Left out", *(lines or ["Nothing."]), "Search everything with `dil recall QUESTION`."]
    )


def _render(opening: str, parts: list[Part], room: int) -> tuple[str, str]:
    chosen: list[dict[int, str]] = [{} for _ in parts]
    room -= len(opening)
    for number, index, form in _wishes(parts):
        forms, taken = parts[number].items[index], chosen[number]
        text = forms[min(form, len(forms) - 1)]
        cost = len(text) - len(taken[index]) if index in taken else len(text) + 1
        cost += 0 if taken else len(f"\n\n## {parts[number].heading}")
        if 0 < cost <= room:
            taken[index], room = text, room - cost
    blocks = [
        "\n".join([f"## {part.heading}", *(taken[index] for index in sorted(taken))])
        for part, taken in zip(parts, chosen, strict=True)
        if taken
    ]
    shortened = any("…" in text for taken in chosen for text in taken.values())
    return "\n\n".join([opening, *blocks]), _left_out(
        parts, list(map(len, chosen)), shortened=shortened
    )


def fit(opening: str, parts: list[Part], budget: int) -> str:
    """The opening, what fits of the parts, and what was left out. Never over the budget."""
    reserved = 0
    while True:
        body, ending = _render(opening, parts, budget - reserved)
        if len(body) + len(ending) + 2 <= budget:
            return f"{body}\n\n{ending}"
        if len(ending) + 2 <= reserved or len(ending) > budget // 3:
            break
        reserved = len(ending) + 2
    called = ", ".join(part.called for part in parts if part.total)
    ending = f"\n\nLeft out, in part: {called}. Raise --budget on `dil context`."
    ending = ending if len(ending) < budget // 3 else "\n\nMore: `dil context`."
    body = _render(opening, parts, budget - len(ending))[0]
    return (body[: max(0, budget - len(ending))] + ending).strip()[:budget]
