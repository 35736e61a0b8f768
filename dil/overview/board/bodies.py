"""Each task's body as HTML in which the vault's text can neither run nor load anything."""

import re
from functools import cache as memoised
from typing import TYPE_CHECKING

from dil.memory.notes import text_of
from dil.vault import cache
from dil.vault.records import Record

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_CHARACTERS = 100_000
# The parts of a new task that nobody has filled in yet.
_UNFILLED = r"(?m)^(## Summary\n-|## Links\n- Related tasks:\n- Related notes:)\n\n(?=## )"


@memoised
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class WebLinksOnly(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return re.match("(?i)https?://|mailto:", url) is not None

    # Without the rule for images, one reads as a link to it.
    return WebLinksOnly("js-default", {"html": False, "breaks": True}).disable("image")


def _add(db: cache.Database, record_id: int, record: Record) -> None:
    text = re.sub(_UNFILLED, "", text_of(record.document))
    if len(text) > MAX_CHARACTERS:
        text = f"{text[:MAX_CHARACTERS]}\n\n… `dil show` prints the rest."
    html = _markdown().render(text)
    html = re.sub(r"<li>(\n<p>)?\[([ xX])\] ", _checkbox, html)
    db.execute("INSERT INTO bodies VALUES (?, ?)", (record_id, html))


def _checkbox(found: re.Match[str]) -> str:
    return f'<li class="check">{found[1] or ""}{"☐" if found[2] == " " else "☑"} '


BODIES = cache.View(
    "bodies",
    ["CREATE TABLE bodies (id INTEGER PRIMARY KEY, html TEXT)"],
    _add,
    "DELETE FROM bodies WHERE id = old.id",
    among="tasks",
)


def of(db: cache.Database, path: str) -> str:
    sql = "SELECT html FROM records JOIN bodies USING (id) WHERE path = ?"
    return str(db.execute(sql, (path,)).fetchone()[0])
