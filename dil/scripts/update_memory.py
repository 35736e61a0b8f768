"""Put one Markdown section into the memory files of many agents. It never prompts."""

import json

from dil import process
from dil.cli import broadcast_parts, output
from dil.cli.parser import Parser
from dil.memory.broadcast.send import broadcast
from dil.memory.broadcast.targets import find_targets

EXAMPLE = "update_memory.py --target ~/agents/a:MEMORY.md --content $'## Deploy day\\nThursday.'"


def main(argv: list[str]) -> int:
    return process.guarded(
        lambda: _run(argv), lambda error: output.print_error(error, as_json="--json" in argv)
    )


def _run(argv: list[str]) -> int:
    parser = Parser("update_memory.py", __doc__, f"example:\n  {EXAMPLE}")
    add = parser.add_argument
    add("--content", required=True, metavar="MARKDOWN", help=broadcast_parts.CONTENT_HELP)
    broadcast_parts.add_options(parser)
    add("--dry-run", action="store_true", help="show what would change, and change nothing")
    add("--json", action="store_true", help="print one JSON object")
    add("--allow-secret", action="store_true", help="write what looks like a credential")
    try:
        args = parser.parse_args(argv)
    except SystemExit:
        return 0
    if (args.workspace or args.discover_under) and not args.file:
        parser.error("--workspace and --discover-under need --file NAME")
    message = broadcast_parts.message_of(args, args.content)
    result = broadcast(
        message, find_targets(broadcast_parts.audience_of(args)), dry_run=args.dry_run
    )
    if args.json:
        reply = {"dry_run": result.dry_run, "results": result.results}
        process.say(json.dumps(reply, ensure_ascii=False))
    else:
        process.say(broadcast_parts.result_text(result))
    return 0 if result.ok else 1
