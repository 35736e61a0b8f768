"""Search notes and tasks, with words or a whole question, in any script.

Relevance picks the hits. They are listed nearest first: your own scope, this machine, shared
rules and preferences, the rest of _shared, and other agents' scopes.
"""

from dil.cli.output import left_out
from dil.cli.parser import Args, Parser, add_list, count, vault_of
from dil.memory.recall import DEFAULT_LIMIT, Filters, Hit, Recalled, recall

EXAMPLE = """\
dil recall "when do we deploy?"
dil recall timeout --type lesson --since 30d"""


def add_arguments(parser: Parser) -> None:
    parser.set_defaults(leftovers="query")
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="words, an id, a path or a question")
    add(
        "--limit",
        type=count,
        default=DEFAULT_LIMIT,
        metavar="N",
        help="show at most N; 0 shows all (default: %(default)s)",
    )
    add("--order", choices=("scope", "relevance"), default="scope", help="how to list the hits")
    add("--all", action="store_true", help="search the trash and the archives too")
    add("--scope", help="own, machine, shared, a machine's name, or machine/assistant")
    add("--type", help="only this type, such as decision or task")
    add("--project", metavar="SLUG", help="only this project")
    add_list(parser, "--tag", "--tags", metavar="A,B", help="only with all of these tags")
    add("--since", metavar="DAY", help="only if updated since YYYY-MM-DD, or since 7d ago")


def run(args: Args) -> Recalled:
    filters = Filters(args.scope, args.type, args.project, args.tag or (), args.since, args.all)
    by_relevance = args.order == "relevance"
    return recall(
        vault_of(args), " ".join(args.query), filters, limit=args.limit, by_relevance=by_relevance
    )


def _hit(hit: Hit) -> str:
    state = hit.status if hit.id or hit.status not in ("", "active") else ""
    facts = ", ".join(filter(None, [state, hit.scope, hit.author and f"by {hit.author}", hit.date]))
    excerpt = "" if hit.excerpt == hit.title else f"\n{hit.excerpt}".replace("\n", "\n  ")
    return f"{hit.id + ' ' if hit.id else ''}{hit.title} ({facts}){excerpt}\n  {hit.path}"


def render(result: Recalled) -> str:
    if not result.results:
        return "Nothing matches. Try other words, or --all for the trash and the archives."
    more = left_out(result.total, len(result.results), "raise --limit, or add --order relevance")
    return "\n\n".join(map(_hit, result.results)) + (more and f"\n{more}")
