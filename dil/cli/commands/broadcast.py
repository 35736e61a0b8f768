"""Put one Markdown section into the memory files of many agents. Repeating it changes nothing.

With no targets it takes COLLECTIVE_MEMORY_TARGETS, else the first that has any workspaces of
~/.claude/projects, ~/.openclaw/agents and the working directory's siblings.
"""

from dil import process
from dil.cli import broadcast_parts
from dil.cli.parser import Args, Parser, vault_of
from dil.errors import ApprovalNeeded
from dil.memory.broadcast.hosts import FILE_OF_KIND
from dil.memory.broadcast.message import content_of_note
from dil.memory.broadcast.send import Broadcast, broadcast
from dil.memory.broadcast.targets import find_targets

EXAMPLE = "dil broadcast --discover-under ~/agents --content $'## Deploy day\\nThursday.' --yes"
WRITES = True
RENDERS_RECEIPT = True


def add_arguments(parser: Parser) -> None:
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--content", metavar="MARKDOWN", help=broadcast_parts.CONTENT_HELP)
    source("--note", metavar="REF", help="send this note of the vault, under its title")
    broadcast_parts.add_options(parser)
    files = ", ".join(f"{kind}: {file}" for kind, file in FILE_OF_KIND.items())
    parser.add_argument(
        "--kind", choices=FILE_OF_KIND, default="fact", help=f"picks the file ({files})"
    )
    parser.add_argument("--yes", action="store_true", help="agree to two or more targets")


def run(args: Args) -> Broadcast:
    content = args.content if args.note is None else content_of_note(vault_of(args), args.note)
    message = broadcast_parts.message_of(args, content)
    audience = broadcast_parts.audience_of(args)._replace(kind=args.kind, search_hosts=True)
    targets = find_targets(audience)
    if len(targets) > 1 and not args.approved_by:
        plan = broadcast_parts.plan_text(message, targets)
        if not (args.yes or args.dry_run):
            cause = f"Nothing is written yet.\n{plan}\n{len(targets)} targets need a yes"
            remedy = "Show the person this plan. If they agree, repeat the command with --yes."
            raise ApprovalNeeded("approval-needed", cause, remedy)
        process.warn(plan)
    return broadcast(message, targets, dry_run=args.dry_run)


render = broadcast_parts.result_text
