"""Import the instruction and memory files of agent hosts, one note for each section.

It reads those of Claude Code, Codex, OpenCode, Gemini and OpenClaw in your home folder, and leaves
them alone. A second run adds only sections that are new.
"""

from dil.cli.import_parts import add_own, render_imported
from dil.cli.parser import Args, Parser, vault_of
from dil.importers.agents import import_agents
from dil.importers.origins import Imported

EXAMPLE = "dil import agents --dry-run\ndil import agents ~/src/shop"
WRITES = True
render = render_imported


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        metavar="DIR",
        help="also read this project's CLAUDE.md, AGENTS.md, GEMINI.md and Cursor rules",
    )
    add_own(parser)


def run(args: Args) -> Imported:
    vault = vault_of(args, create=True)
    return import_agents(vault, args.folders, project=args.project, own=args.own)
