"""What an agent reads about DIL in its host's own files."""

import shlex

from dil.hosts.launch import Launch
from dil.vault import files, layout, locate

START, END = "<!-- DIL_BOOTSTRAP_START -->", "<!-- DIL_BOOTSTRAP_END -->"
# Tells our block from one that a person wrote between the same markers.
SIGNATURE = "`dil install` wrote this section, and replaces edits to it."
RULES = layout.BOOTSTRAP_FILES[0]

_HABITS = """\
- At the start, run `context`, unless a hook has given you the DIL context already.
- Use `recall` before you ask the person, or decide what may have been decided.
- `remember` decisions, preferences, corrections and lessons. Never write a credential.
- Claim a task before you work on it, and run `validate` before you say "done"."""


def _where(launch: Launch, assistant: str | None) -> str:
    if launch.is_remote:
        return (
            f"The vault is on {launch.place}, not on this machine. Reach it only through the tools"
            " of the MCP server `dil`."
        )
    options = shlex.join([*launch.options, *(["--assistant", assistant] if assistant else [])])
    return (
        f"The vault is `{launch.place}`. Use the tools of the MCP server `dil`, or in a shell:\n"
        f"`{launch.shell(launch.program)} COMMAND {options}`"
    )


def block(launch: Launch, assistant: str | None, hidden: str | None) -> str:
    """It names no host, since several may read one file. `hidden` is a file that this one hides."""
    paragraphs = [
        f"{START}\n## DIL: the memory and tasks that you share with other agents",
        _where(launch, assistant),
        _HABITS,
        *([f"Also read and follow @{hidden}"] if hidden else []),
        f"The skill `dil` and `~/{RULES}` give the rules.\n{SIGNATURE}\n{END}",
    ]
    return "\n\n".join(paragraphs)


def rules(launch: Launch) -> str:
    """The vault's first page, for a place outside the vault."""
    title, _, body = (files.read_text(locate.shipped(RULES)) or "").partition("\n\n")
    return f"{title}\n\n{_where(launch, None)}\n\n{body.replace('This folder is', 'It is', 1)}"


def skill() -> str:
    return files.read_text(locate.shipped("skills/dil/SKILL.md")) or ""
