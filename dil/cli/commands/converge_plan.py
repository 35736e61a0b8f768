"""Print what you need to rewrite notes into profiles: the rules, the profiles and the notes.

It changes nothing in the vault. Hand your result to `dil converge apply`.
"""

from itertools import groupby

from dil.cli.parser import Args, Parser, count, vault_of
from dil.memory.converge.plan import DEFAULT_BUDGET, Packet, PlannedNote, draft_of, plan
from dil.memory.converge.proposal import SHAPE, SHORT_DIGEST, save_draft
from dil.vault.layout import SHARED

EXAMPLE = "dil converge plan --draft /tmp/proposal.json"


def add_arguments(parser: Parser) -> None:
    budget = "print at most this many characters; 0 is no limit (default: %(default)s)"
    parser.add_argument(
        "--budget", type=count, default=DEFAULT_BUDGET, metavar="CHARS", help=budget
    )
    parser.add_argument("--shared", action="store_true", help="plan for _shared, not your scope")
    parser.add_argument(
        "--draft", metavar="F", help="also write F: a proposal that lacks only your profiles' text"
    )


def run(args: Args) -> Packet:
    packet = plan(vault_of(args), shared=args.shared, budget=args.budget)
    if args.draft and packet.notes:
        save_draft(args.draft, draft_of(packet))
    return packet


def render(packet: Packet) -> str:
    if not packet.notes:
        if packet.left_out:
            return f"None of the {packet.left_out} waiting note(s) fits. Raise --budget."
        return f"No note in {packet.scope} is waiting to be converged."
    parts = [f"Converge {len(packet.notes)} note(s) of {packet.scope}, oldest first by topic."]
    parts.append("\n".join(f"- {rule}" for rule in packet.rules))
    for path, digest, text in packet.profiles:
        shown = _quoted(text) if text is not None else "Not shown; read it with `dil show`."
        parts.append(f"PROFILE {path}  based_on {digest[:SHORT_DIGEST]}\n{shown}")
    for topic, notes in groupby(packet.notes, lambda note: note.topic):
        parts += [f"TOPIC {topic}", *map(_note_text, notes)]
    flag = " --shared" if packet.scope == SHARED else ""
    parts.append(
        f"Profiles are {packet.core_path} and {packet.context_folder}/<topic>.md.\n"
        f"Give `dil converge apply{flag} --file F` this JSON; a new profile's based_on is null:\n"
        + SHAPE
    )
    if packet.left_out:
        parts.append(f"{packet.left_out} more note(s) wait: plan again, or raise --budget.")
    return "\n\n".join(parts)


def _note_text(note: PlannedNote) -> str:
    twin = note.near_duplicate_of and f"near-duplicate of {note.near_duplicate_of}"
    facts = "  ".join(filter(None, [note.link, note.date, note.type, twin]))
    return f"NOTE {note.path}  based_on {note.digest[:SHORT_DIGEST]}\n{facts}\n{_quoted(note.text)}"


def _quoted(text: str) -> str:
    """Indented, so that no line of a note can pass for a line of the plan."""
    return "\n".join(f"  {line}".rstrip() for line in text.split("\n"))
