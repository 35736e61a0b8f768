"""Search notes and tasks, with words or a whole question."""

from dil.cli.parser import Args, Parser, count, vault_of
from dil.memory.recall import Recalled, recall

EXAMPLE = 'dil recall "when do we deploy?"'


def add_arguments(parser: Parser) -> None:
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("--limit", type=count, default=5)


def run(args: Args) -> Recalled:
    return recall(vault_of(args), args.query, limit=args.limit)


def render(result: Recalled) -> str:
    return "\n".join(f"{hit.path}\n  {hit.excerpt}" for hit in result.results)
