"""dil_search: the original's options and output, over the ranking of `dil recall`."""

import os
import sys

from dil import process
from dil.cli.parser import Args
from dil.errors import BadInput
from dil.markdown.values import as_word
from dil.memory.recall import Filters, Hit, matching_lines, recall
from dil.scripts import wording
from dil.scripts.program import JSON, Program, open_vault, say_json, warn_of
from dil.tasks.lifecycle import NEXT, TERMINAL
from dil.vault import Vault, domains

_LINE_WIDTH = 120
_JSON_LINES = 5


def _folders(vault: Vault, scope: str) -> list[str]:
    preferences = [f"_shared/{name}" for name in ("preferences", "policies", "rules")]
    memory = [vault.machine, "_shared/_meta", "_shared/lessons", *preferences]
    tasks = [f"{domain.task_dir}/active" for domain in domains.load(vault.root).values()]
    tasks += [folder.path for folder in domains.task_folders(vault.root)]
    scopes = {"memory": memory, "tasks": tasks, "preferences": preferences}
    scopes |= {"recall": memory + tasks, "all": []}
    if scope not in scopes:
        raise wording.usage(f"Unknown scope: {scope}")
    return scopes[scope]


def _search(args: Args) -> None:
    if not args.query:
        raise BadInput("no-query", "usage: dil_search QUERY [options]; --help lists them", "")
    query, vault, status = " ".join(args.query), open_vault(args), as_word(args.status or "active")
    statuses = {"active": [name for name in NEXT if name not in TERMINAL], "all": []}
    filters = Filters(
        include_all=True,
        not_in=("archived", "_trash"),
        folders=_folders(vault, args.scope or ("recall" if args.recall else "all")),
        domain=None if args.domain == "all" else args.domain,
        task_statuses=statuses.get(status, [status]),
    )
    limit = 10 if args.limit is None else args.limit
    found = recall(vault, query, filters, limit=limit, by_relevance=True)
    hits = [(hit, matching_lines(vault, hit.path, query)) for hit in found.results]
    if args.json:
        say_json({"query": query, "count": len(hits), "results": [_as_json(*hit) for hit in hits]})
    elif hits:
        process.say(f"Found {len(hits)} result(s) for: {query}\n")
        for hit, lines in hits:
            _print_hit(args, hit, lines)
    else:
        process.say(f"No results for: {query}")
    warn_of(found.problems)


def _as_json(hit: Hit, lines: list[tuple[int, str]]) -> dict[str, object]:
    return {
        "path": hit.path,
        "score": hit.score,
        "keyword_score": hit.score,
        "temporal_boost": 1.0,
        "status": hit.status,
        "title": hit.title,
        "match_lines": [{"line": number, "text": text} for number, text in lines[:_JSON_LINES]],
    }


def _print_hit(args: Args, hit: Hit, lines: list[tuple[int, str]]) -> None:
    heading = process.harmless(f"{hit.path}  [{hit.score:.3f}]  {hit.title}")
    is_styled = sys.stdout.isatty() and not args.no_color and not os.environ.get("NO_COLOR")
    print(f"\x1b[1m{heading}\x1b[0m" if is_styled else heading)
    shown = lines[: (1 if args.context is None else args.context) + 2]
    for number, text in shown:
        process.say(f"{number:>6}: {text[:_LINE_WIDTH]}")
    if len(lines) > len(shown):
        print(f"  ... +{len(lines) - len(shown)} more matches")
    print()


SEARCH = Program(
    "Search notes and tasks. Any word may match, and the best file comes first.",
    '"staging database" --scope memory',
    _search,
    {
        "--query WORDS...": "",
        "--scope SCOPE": "all (default), memory, tasks, preferences or recall",
        "--recall": "the scope recall, which is memory and tasks",
        "--domain NAME": "drop the files of other domains (default: all)",
        "--status S": "of tasks: active (default), all, or one status",
        "--limit N": "show at most N files (default: 10)",
        "--context N": "show N + 2 lines of each (default: 1)",
        "--no-color": "plain text on a terminal too",
        **JSON,
    },
    ("--query",),
    wording.Voice("").saying(1, wording.AS_IS, "no-query"),
)
