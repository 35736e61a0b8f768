"""The few words by which a receipt shows what a write put into a file."""

import re

from dil.markdown import frontmatter
from dil.markdown.text import each_line, shorten

WIDTH = 200


def of_new(text: str) -> str:
    """The title and the first passage."""
    document = frontmatter.parse(text)
    passages = re.split(r"(?m)^#+ .*$", document.body[: WIDTH * 20])
    first = next((passage for passage in passages if passage.strip()), "").strip("- \n")
    return shorten(" — ".join(filter(None, [document.get("title"), first])), WIDTH)


def of_change(before: str | None, after: str) -> str:
    """The lines that an edit brought."""
    if before is None:
        return of_new(after)
    # Hashes stand for the lines, since the file may be a long log.
    old = {hash(line.rstrip("\n")) for line in each_line(before)}
    new = (line for line in each_line(after) if hash(line.rstrip("\n")) not in old)
    telling = (line for line in new if not line.startswith(("updated:", "changed_at:")))
    return shorten("".join(telling), WIDTH)
