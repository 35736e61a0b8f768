"""Import a folder of Markdown files into _shared/imported/, one note for each.

The folder is left alone, and a second run adds only files that are new.
"""

from dil.cli.import_parts import add_own, render_imported
from dil.cli.parser import Args, Parser, vault_of
from dil.importers.markdown import import_markdown
from dil.importers.origins import Imported

EXAMPLE = "dil import markdown ~/notes --dry-run"
WRITES = True
render = render_imported


def add_arguments(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the folder, with its subfolders")
    add_own(parser)


def run(args: Args) -> Imported:
    vault = vault_of(args, create=True)
    return import_markdown(vault, args.folder, project=args.project, own=args.own)
