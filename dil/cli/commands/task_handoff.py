"""Hand a task to another agent, with a note that waits in its context.

Your claim ends; the owner changes at the pickup. Until the note expires, or with no expiry until
the task ends, it lets you write to the permitted paths in the receiver's scope.
"""

from dil import process
from dil.cli.parser import Args, Parser, vault_of
from dil.cli.task_parts import add_handoff_ref, handoff_ref
from dil.errors import BadInput
from dil.tasks.handoffs import HandedOff, Handoff, handoff

EXAMPLE = """\
dil task handoff DIL-1100 --to server/codex --pending-step "Run the tests" --expiry 2d"""
WRITES = True


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add_handoff_ref(parser)
    add("--to", default="", metavar="[MACHINE/]ASSISTANT", help="the receiver (default: anyone)")
    for end, who in (("to", "receiver"), ("from", "sender")):
        add(f"--{end}-machine", metavar="NAME", help=f"the {who}'s machine")
        add(f"--{end}-assistant", metavar="NAME", help=f"the {who}'s assistant")
    add("--note", "--text", default="", metavar="TEXT", help="what the receiver should know")
    add(
        *("--content-file", "--file"),
        type=process.read_file,
        metavar="F",
        help="read that from F; - is stdin",
    )
    for flag, key, metavar, about in (
        ("--pending-step", "pending_steps", "TEXT", "a step that is left"),
        ("--ref-file", "referenced_files", "PATH", "a file to look at"),
        ("--permitted-path", "permitted_paths", "PATH", "where you may write (default: its scope)"),
        ("--allowed-action", "allowed_actions", "A", "create, append or update (default: all)"),
    ):
        add(
            flag, dest=key, action="append", default=[], metavar=metavar, help=f"{about}; repeat it"
        )
    add("--expiry", default="", metavar="WHEN", help="a day, a time, or a length such as 2d")
    status = parser.add_mutually_exclusive_group().add_argument
    status("--status", default="in_progress", metavar="S", help="default: %(default)s")
    status("--no-status", dest="status", action="store_const", const=None, help="keep the status")
    add("--reason", default="dil task handoff", help="why, for the log")


def run(args: Args) -> HandedOff:
    given = Handoff(*(getattr(args, key) for key in Handoff._fields))
    if args.to:
        if given.to_machine or given.to_assistant:
            remedy = "Give --to, or --to-machine and --to-assistant."
            raise BadInput("usage", "The receiver is given twice", remedy)
        given = given.addressed_to(args.to)
    if args.content_file is not None:
        given = given._replace(note=args.content_file)
    return handoff(vault_of(args), handoff_ref(args), given, args.reason)


def render(result: HandedOff) -> str:
    return "\n".join([f"Handed {result.id} to {result.to_scope}.", *result.warnings])
