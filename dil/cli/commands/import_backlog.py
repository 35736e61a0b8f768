"""Import the tasks of a Backlog.md project. Each keeps its old id in previous_ids.

The project is left alone, and a second run adds only tasks that are new.
"""

from dil.cli.import_parts import render_imported
from dil.cli.parser import Args, Parser, vault_of
from dil.importers.backlog import import_backlog
from dil.importers.origins import Imported

EXAMPLE = "dil import backlog ~/src/shop --project shop"
WRITES = True
render = render_imported


def add_arguments(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the project, or its backlog folder")
    parser.add_argument("--domain", metavar="NAME", help="default: the first with automatic ids")


def run(args: Args) -> Imported:
    vault = vault_of(args, create=True)
    return import_backlog(vault, args.folder, project=args.project, domain=args.domain)
