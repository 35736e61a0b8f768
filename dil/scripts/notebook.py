"""create_engineering_notebook_entry."""

import re

from dil import process
from dil.cli.parser import Args
from dil.markdown import tables
from dil.markdown.values import as_list, as_word
from dil.memory.notebook import CHOICES, SECTIONS, Entry, add_entry
from dil.scripts import wording
from dil.scripts.program import DRY_RUN, Program, given, open_vault, read_content, require
from dil.vault import layout

_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\"}


def _unescaped(text: str | None) -> str:
    return re.sub(r"\\([nt\\])", lambda found: _ESCAPES[found[1]], text or "")


def _create(args: Args) -> None:
    require(args, "title", "project", "summary", "findings", "evidence")
    entry = Entry(
        args.title,
        args.project,
        {heading: _unescaped(getattr(args, as_word(heading))) for heading in SECTIONS},
        read_content(args.content_file, "content file not found") if args.content_file else "",
        as_list(args.tags),
        **given(args, ("domain", "owner", *CHOICES)),
    )
    vault = open_vault(args)
    note = add_entry(vault, entry)
    if args.dry_run:
        row = tables.render_row([note.path, note.title, "shared"])
        process.say(f"Target: {vault.path(note.path)}\n\n{note.text}\nIndex entry: {row}")
    else:
        process.say(f"Created engineering notebook entry: {vault.path(note.path)}")
        process.say(f"Indexed in: {vault.path(f'{layout.SHARED}/{layout.SCOPE_INDEX}')}")


CREATE = Program(
    r"Add a dated entry to the shared engineering notebook. In a section, \n is a line break.",
    '--title "Retry storm" --project billing --summary "No backoff." --findings F --evidence E',
    _create,
    {
        "--title TEXT": "what the entry is about (required)",
        "--project SLUG": "a project or its alias (required)",
        "--summary TEXT": "the short version (required)",
        "--findings TEXT": "what was found (required)",
        "--evidence TEXT": "what shows it (required)",
        "--context TEXT": "what led to the work",
        "--interpretation TEXT": "what it means",
        "--open-questions TEXT": "what is still unknown",
        "--follow-up TEXT": "what to do next",
        "--content-file FILE": "text for an appendix",
        "--tags A,B": "more tags",
        "--domain NAME": "default: operations",
        "--owner NAME": "default: shared",
        **{
            f"--{key.replace('_', '-')} WORD": f"{first} (default), {', '.join(others)}"
            for key, (first, *others) in CHOICES.items()
        },
        **DRY_RUN,
    },
    voice=wording.Voice("ERROR: ", 2).saying(2, wording.AS_IS, "bad-value", "exists"),
    caller_variables=(),
)
