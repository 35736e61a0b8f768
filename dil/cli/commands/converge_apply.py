"""Check rewritten profiles against their sources, write them, and archive what they replace.

It applies all or nothing, and `dil undo` reverses it. The checks compare words, not meaning.
"""

from dil import process
from dil.cli.parser import Args, Parser, vault_of
from dil.memory.converge.apply import Converged, apply
from dil.memory.converge.proposal import SHAPE, from_json

EXAMPLE = "dil converge apply --file proposal.json --dry-run"
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "--file", required=True, type=process.read_file, metavar="F", help=f"{SHAPE}; - is stdin"
    )
    parser.add_argument("--shared", action="store_true", help="converge _shared; needs approval")


def run(args: Args) -> Converged:
    return apply(vault_of(args), from_json(args.file), shared=args.shared)


def render(result: Converged) -> str:
    notes = len(result.archived.keys() - set(result.profiles))
    summary = f"Wrote {len(result.profiles)} profile(s) and archived {notes} note(s)."
    if result.uncited:
        summary += "\nNo profile links to these, so only `dil recall --all` finds what they say:"
        summary += "".join(f"\n  {path}" for path in result.uncited) + "\nFiles:"
    return f"{result.diff}\n\n{summary}".lstrip()
