"""Which status may follow which."""

from dil.errors import Refused
from dil.vault import layout

# Where two paths are equally short, the earlier status in each tuple is taken.
NEXT = {
    "todo": ("in_progress", "assigned", "blocked", "cancelled", "retired"),
    "assigned": ("in_progress", "blocked", "done", "cancelled", "retired"),
    "in_progress": ("assigned", "blocked", "done", "cancelled", "retired"),
    "blocked": ("in_progress", "assigned", "cancelled", "retired"),
    "done": ("retired",),
    "cancelled": ("retired",),
    "retired": ("todo", "in_progress"),
}
TERMINAL = layout.ENDED_STATUSES


def is_legal(old: str, new: str) -> bool:
    return old == new or new in NEXT.get(old, ())


def path_between(old: str, new: str) -> list[str]:
    """The fewest statuses that lead from `old` to `new`, which is the last of them."""
    if old not in NEXT or new not in NEXT:
        return [new]
    paths: dict[str, list[str]] = {old: []}
    while new not in paths:
        for status, path in list(paths.items()):
            for following in NEXT[status]:
                paths.setdefault(following, [*path, following])
    return paths[new]


def require_legal(old: str, new: str, path: str) -> None:
    if not is_legal(old, new):
        remedy = f"Go by way of {', then '.join(path_between(old, new)[:-1])}."
        if new == "done" and old not in TERMINAL:
            remedy += " `dil task done` does that for you."
        raise Refused("bad-transition", f"Invalid status transition: {old} -> {new}", remedy, path)
