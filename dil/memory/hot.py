"""`_shared/_hot.md`: where work last stopped."""

from typing import NamedTuple

from dil import clock
from dil.errors import BadInput, Missing
from dil.markdown import frontmatter, sections
from dil.markdown.document import Document
from dil.memory import notes
from dil.results import Receipt
from dil.vault import Vault, inputs, layout
from dil.vault.transaction import Transaction, transact

SESSION_KEYS = ("updated", "session_agent", "session_machine", "session_model")
_HEADING = "# Hot State — Last Session End"
_CLEARED = """\
## What We Were Doing
Nothing is in progress.

## Next Immediate Actions
None.

## Pending Responses
| From | What | Ticket | Expected |
| --- | --- | --- | --- |"""


class HotWritten(NamedTuple):
    updated: str
    receipt: Receipt


def read_hot(vault: Vault) -> Document | None:
    text = vault.read(layout.HOT)
    return None if text is None else frontmatter.parse(text)


def no_hot(vault: Vault) -> Missing:
    message = f"No _hot.md found at {vault.path(layout.HOT)}"
    return Missing("no-hot", message, "Start one with `hot_tool write`.", layout.HOT)


def write_hot(vault: Vault, text: str) -> HotWritten:
    """Replace the state. The text may be an earlier one's, with its header and heading."""
    document = frontmatter.parse(notes.checked_text(vault, text) + "\n")
    is_whole_file = any(key in document.fields for key in ("title", *SESSION_KEYS))
    body = (document.body if is_whole_file else document.text).strip("\n")
    body = body.removeprefix(_HEADING).strip("\n")
    if not body:
        raise BadInput("empty", "No content provided", "To empty the state, use `hot_tool clear`.")

    def plan(transaction: Transaction) -> HotWritten:
        now = clock.timestamp()
        session = zip(SESSION_KEYS, (now, vault.actor, vault.machine, vault.model), strict=True)
        header = {"title": "Session Hot State", **dict(session)}
        transaction.write(layout.HOT, frontmatter.render(header, f"{_HEADING}\n\n{body}\n"))
        return HotWritten(now, transaction.receipt)

    return transact(vault, "hot write", plan)


def clear_hot(vault: Vault) -> HotWritten:
    return write_hot(vault, _CLEARED)


def append_hot(vault: Vault, heading: str, text: str) -> HotWritten:
    """Add text at the end of a `##` section, which is made if it is absent."""
    heading = inputs.line(vault, heading.removeprefix("## "), "the section", required=True)
    block = notes.checked_text(vault, text) + "\n"

    def plan(transaction: Transaction) -> HotWritten:
        if (old := transaction.read(layout.HOT)) is None:
            raise no_hot(vault)
        now = clock.timestamp()
        document = frontmatter.edit(frontmatter.parse(old), {"updated": now}, layout.HOT)
        new = sections.append_to(document.text, heading, block, document.body_start)
        transaction.write(layout.HOT, new, "append")
        return HotWritten(now, transaction.receipt)

    return transact(vault, "hot append", plan)
