"""What is broadcast: one `##` section, and the key by which its earlier form is found."""

import re
from typing import NamedTuple

from dil.errors import BadInput
from dil.markdown import frontmatter, sections
from dil.markdown.text import line_at
from dil.memory import notes
from dil.vault import Vault, inputs, records, refs


class Message(NamedTuple):
    """A section to broadcast, and how to find the one that it replaces."""

    content: str
    key: str = ""  # the content's own heading if empty
    match_any: bool = False  # one word of the key is enough to match a heading
    allow_secret: bool = False


def checked(message: Message) -> Message:
    """The message with clean text and a key. Only a single whole section can be found again."""
    content = notes.checked_text(message, message.content).lstrip()
    found = sections.sections(content)
    if not re.match(r"##[ \t]", content) or not found[0].title:
        remedy = "Start it with a line such as: ## Deploy day"
        raise BadInput("no-heading", "The content does not begin with its own ## heading", remedy)
    if "\n" not in content and "\\n" in content:
        cause = r"The content has \n in place of line breaks, so all of it would be the heading"
        remedy = r"Give real line breaks; in bash, quote it as $'## Deploy day\nThursday.'"
        raise BadInput("escaped-lines", cause, remedy)
    if found[0].end < len(content):
        cause = f"Line {line_at(content, found[0].end)} of the content starts another section"
        remedy = "Use ### for its parts, or broadcast each section by itself."
        raise BadInput("many-sections", cause, remedy)
    if ends_in_fence(content):
        cause = "The content has a code fence that never closes, which would hide what follows it"
        raise BadInput("open-fence", cause, "Close the fence.")
    key = inputs.line(message, message.key, "the key") or found[0].title
    return message._replace(content=content, key=key)


def ends_in_fence(text: str) -> bool:
    """Whether a heading written after the text would be taken for code."""
    probed = f"{text}\n#"
    return all(offset < len(probed) - 1 for offset, _ in sections.prose_lines(probed))


def content_of_note(vault: Vault, ref: str) -> str:
    """A note as one section: its title is the heading, and its own headings move below that."""
    path = refs.resolve(vault, ref)
    document = frontmatter.parse(vault.read(path) or "")
    frontmatter.require_editable(document, path)
    text = notes.text_of(document)
    inner = sections.sections(text)
    shift = max(0, 3 - min((section.level for section in inner), default=3))
    for section in reversed(inner):
        heading = f"{'#' * min(section.level + shift, 6)} {section.title}\n"
        text = text[: section.start] + heading + text[section.body_start :]
    return f"## {records.title_of(path, document)}\n\n{text}"
