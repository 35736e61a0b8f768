"""identify_agent. It needs no vault, but uses the aliases of one that is found."""

from dil import process
from dil.cli.parser import Args
from dil.scripts import wording
from dil.scripts.program import Program
from dil.vault import identity, locate


def _identify(args: Args) -> int:
    location = locate.named_location(args.base)
    name = identity.assistant(location.root if location else None, args.assistant).value
    if name is None:
        process.warn("UNRESOLVED")
        return 1
    process.say(name)
    return 0


IDENTIFY = Program(
    "Print the calling assistant's name.", "", _identify, {}, voice=wording.SHELL_SCRIPT
)
