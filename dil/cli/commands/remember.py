"""Write a new note in your own scope, or with --shared for every agent.

The same title and text twice gives one note. The same title with other text gives a second.
"""

from dil.cli.parser import Args, Parser, add_list, add_text, vault_of
from dil.memory.notes import DEFAULT_TYPE
from dil.memory.remember import Draft, Remembered, remember

EXAMPLE = 'dil remember "Deploy day" --text "We deploy on Tuesdays." --type decision'
WRITES = True


def add_arguments(parser: Parser) -> None:
    parser.add_argument("title", metavar="TITLE", help="what the note is about, on one line")
    add_text(parser)
    parser.add_argument(
        "--type",
        default=DEFAULT_TYPE,
        help="decision, lesson, preference, rule, reference… (default: %(default)s)",
    )
    parser.add_argument("--category", metavar="FOLDER", help="the folder (default: by the type)")
    add_list(parser, "--tags", "--tag", metavar="A,B", help="tags")
    parser.add_argument("--pin", action="store_true", help="always include it in `dil context`")
    parser.add_argument("--shared", action="store_true", help="write it to _shared")


def run(args: Args) -> Remembered:
    draft = Draft(
        args.title,
        args.text or "",
        args.type,
        args.tags or (),
        args.pin,
        args.shared,
        args.category,
        args.project,
    )
    return remember(vault_of(args, create=True), draft)


def render(result: Remembered) -> str:
    if result.outcome != "created":
        gain = "It gained the tags or pin." if result.outcome == "updated" else "Nothing changed."
        return f"Already remembered as {result.path}. {gain}"
    if result.same_title:
        return (
            f"Remembered {result.path}\n"
            f"An earlier note has the same title and other text: {result.same_title}\n"
            "If the new one replaces it, `dil forget` that one."
        )
    return f"Remembered {result.path}"
