"""Show who changed what, newest first, from the logs of every machine and agent."""

from dil.cli.output import columns, left_out
from dil.cli.parser import Args, Parser, count, vault_of
from dil.markdown.text import shorten
from dil.overview.history import DEFAULT_LIMIT, Event, History, history

EXAMPLE = "dil history DIL-1100"


def add_arguments(parser: Parser) -> None:
    parser.add_argument("ref", nargs="?", metavar="REF", help="only this path, task id or title")
    limit = "show at most N; 0 shows all (default: %(default)s)"
    parser.add_argument("--limit", type=count, default=DEFAULT_LIMIT, metavar="N", help=limit)


def run(args: Args) -> History:
    return history(vault_of(args), args.ref, args.limit)


def render(result: History) -> str:
    rows = ((e.at, e.actor, e.action, f"{e.target}  {_detail(e)}") for e in result.entries)
    return (columns(rows) or "Nothing is logged.") + left_out(result.total, len(result.entries))


def _detail(event: Event) -> str:
    return shorten(f"{event.change} ({event.reason})" if event.reason else event.change, 160)
