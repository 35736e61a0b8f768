"""Put a task back in the queue: assigned, with its domain's default owner and no claim."""

from dil.cli.parser import Args, Parser, vault_of
from dil.cli.task_parts import add_task_ref, render_changed
from dil.tasks.change import Changed
from dil.tasks.claims import release

EXAMPLE = 'dil task release DIL-1100 --note "Needs the NAS, which I cannot reach."'
WRITES = True
render = render_changed


def add_arguments(parser: Parser) -> None:
    add_task_ref(parser)
    parser.add_argument("--note", default="", metavar="TEXT", help="a note for the next agent")
    parser.add_argument("--reason", default="dil task release", help="why, for the log")


def run(args: Args) -> Changed:
    return release(vault_of(args), args.ref, args.note, args.reason)
