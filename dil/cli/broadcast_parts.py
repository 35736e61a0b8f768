"""The options and the text that `dil broadcast` and `update_memory.py` have in common."""

import re
from collections.abc import Sequence

from dil.cli.parser import Args, Parser
from dil.memory.broadcast.hosts import Target
from dil.memory.broadcast.message import Message, checked
from dil.memory.broadcast.send import Broadcast
from dil.memory.broadcast.targets import Audience

CONTENT_HELP = "the section, which begins with its own ## heading"
_PREVIEW = 80
_SENSITIVE = r"(?<![a-z])(token|password|passphrase|secret|credential|(?:api|private)[ _-]?key)s?"


def add_options(parser: Parser) -> None:
    for flag, metavar, meaning in (
        ("--target", "WS:FILE", "a file in a workspace"),
        ("--discover-under", "PARENT", "take each first-level folder as a workspace"),
        ("--workspace", "WS", "a workspace"),
    ):
        parser.add_argument(
            flag, action="append", default=[], metavar=metavar, help=f"{meaning}; repeatable"
        )
    add = parser.add_argument
    add("--file", metavar="NAME", help="the file in each --workspace and discovered folder")
    add("--key", default="", metavar="TEXT", help="the heading to replace, or words of it")
    add(
        "--match",
        choices=("all", "any"),
        default="all",
        help="how many of the key's words a heading must hold (default: %(default)s)",
    )


def message_of(args: Args, content: str) -> Message:
    return checked(Message(content, args.key, args.match == "any", args.allow_secret))


def audience_of(args: Args) -> Audience:
    return Audience(args.target, args.discover_under, args.workspace, args.file)


def plan_text(message: Message, targets: Sequence[Target]) -> str:
    """What a person sees before agreeing to a checked message."""
    preview = message.content[:_PREVIEW].replace("\n", " ")
    lines = [
        "Plan:",
        *(f"  target   {target.workspace} → {target.file}" for target in targets),
        f"  key      {message.key}",
        f"  content  {preview}{'…' * (len(message.content) > _PREVIEW)}",
    ]
    text = f"{message.key}\n{message.content}".lower()
    if named := dict.fromkeys(re.findall(f"{_SENSITIVE}(?![a-z])", text)):
        lines.append(
            f"  warning  it mentions {', '.join(named)}; every target's agent will read it"
        )
    return "\n".join(lines)


def result_text(result: Broadcast) -> str:
    lines = [f"Broadcast to {len(result.results)} target(s):"]
    for delivery in result.results:
        label = f"[{delivery['status']}]"
        line = f"{label:<10} {delivery['workspace']} → {delivery['file']}"
        lines.append(
            f"  ❌ {line} — {delivery['reason']}" if "reason" in delivery else f"  ✅ {line}"
        )
        if "backup" in delivery:
            lines.append(f"     the replaced text is in {delivery['backup']}")
        if "warning" in delivery:
            lines.append(f"     warning: {delivery['warning']}")
    return "\n".join(lines)
