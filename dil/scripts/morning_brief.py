"""morning_brief."""

from dil import process
from dil.cli.parser import Args
from dil.scripts.program import Program, open_vault, warn_of
from dil.tasks.brief import LEAD_TIMES, brief


def _brief(args: Args) -> None:
    vault = open_vault(args)
    briefing = brief(vault, save=not args.dry_run)
    if briefing.path:
        process.say(f"Briefing written to {vault.path(briefing.path)}")
        process.say(f"Urgent: {len(briefing.urgent)} | Carried: {briefing.carried} | {LEAD_TIMES}")
    else:
        process.say(briefing.text.removesuffix("\n"))
    warn_of(briefing.problems)


BRIEF = Program(
    "Put today's briefing at the top of _shared/reminders.md.",
    "--dry-run",
    _brief,
    {"--dry-run": "print the briefing instead"},
    words=("--base",),
)
