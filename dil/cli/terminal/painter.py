"""Style the plain text of any command, by the shapes that recur in all of them."""

import os
import re
from collections.abc import Callable
from typing import TextIO

from rich.console import Console
from rich.style import Style
from rich.text import Text

from dil.errors import DilError
from dil.process import harmless
from dil.vault import layout, open_vault, tickets

WORD_STYLES = {
    "assigned": "magenta",
    "in_progress": "blue",
    "blocked": "yellow",
    "done": "green",
    "cancelled": "dim",
    "retired": "dim",
    "critical": "bold red",
    "high": "yellow",
    "low": "dim",
}
_SHAPES = {
    r"(?m)^error:": "bold red",
    r"(?m)^warning:": "bold yellow",
    r"(?m)^#+ .*|^[A-Za-z][\w ]*:$|^Dry run:": "bold",
    r"`[^`\n]+`|(?<=\n  )dil( [a-z]+)+": "cyan",
    r"(?m)^  \S+\.md$|^\d{4}-\d\d-\d\dT\S+": "dim",
}


def ticket_links(base: str | None) -> Callable[[str], str | None]:
    try:
        return tickets.linker(open_vault(base))
    except (DilError, OSError):
        # The command needed no vault, or has already said what is wrong with it.
        return lambda _: None


class Painter:
    def __init__(self, stream: TextIO, link: Callable[[str], str | None] = lambda _: None) -> None:
        self._link = link
        is_plain = os.environ.get("NO_COLOR")
        self.console = Console(file=stream, color_system=None if is_plain else "auto")

    def text(self, plain: str, style: str = "") -> Text:
        """The text with its task ids marked, and linked where they have a ticket."""
        text = Text(harmless(plain), style)
        for found in re.finditer(rf"(?<![\w/-]){layout.TASK_ID}(?![\w-])", text.plain):
            text.stylize(Style(color="cyan", link=self._link(found[0])), *found.span())
        return text

    def word(self, word: str) -> Text:
        """A status or a priority."""
        return self.text(word, WORD_STYLES.get(word, ""))

    def say(self, plain: str, style: str = "") -> None:
        """Print without wrapping, so that a path or a command can be copied whole."""
        if plain:
            text = self.text(plain, style)
            for shape, look in _SHAPES.items():
                text.highlight_regex(shape, look)
            self.console.print(text, soft_wrap=True)
