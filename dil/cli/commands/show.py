"""Print one note or task, with the records that link to it."""

from dil.cli.parser import Args, Parser, vault_of
from dil.markdown.values import as_list
from dil.overview.show import Shown, show

EXAMPLE = "dil show DIL-1100"
_OF_A_NOTE = ("memoryType", "project", "tags", "assistant", "updated", "status", "pinned")
_OF_A_TASK = (
    *("task_id", "status", "priority", "owner", "project", "due", "updated"),
    *("parent_task_id", "blocked_by", "claimed_by", "claimed_until"),
)


def add_arguments(parser: Parser) -> None:
    parser.add_argument("ref", metavar="REF", help="a path, a task id or a title")


def run(args: Args) -> Shown:
    return show(vault_of(args), args.ref)


def render(result: Shown) -> str:
    keys = _OF_A_TASK if result.fields.get("memoryType") == "task" else _OF_A_NOTE
    values = {key: ", ".join(as_list(result.fields.get(key))) for key in keys}
    facts = " | ".join(f"{key}: {value}" for key, value in values.items() if value)
    heading = "" if result.body.startswith("# ") else f"# {result.title}\n\n"
    links = [f"  [[{name}]] -> {path or 'nothing'}" for name, path in result.links.items()]
    parts = [
        f"{result.path}\n{facts}".rstrip(),
        heading + result.body,
        "\n".join(["Links:", *links]) if links else "",
        "\n  ".join(["Linked from:", *result.backlinks]) if result.backlinks else "",
    ]
    return "\n\n".join(filter(None, parts))
