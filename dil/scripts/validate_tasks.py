"""validate_tasks, which is task_tool validate."""

from dil import process
from dil.cli.parser import Args
from dil.scripts.program import JSON, Program, open_vault, say_json
from dil.tasks.validate import validate


def _validate(args: Args) -> int:
    result = validate(open_vault(args), absolute_paths=True)
    if args.json:
        keys = ("ok", "tasks", "errors", "warnings", "skipped_files")
        messages = {
            f"{severity}_messages": [f.message for f in result.findings if f.severity == severity]
            for severity in ("error", "warning")
        }
        say_json({key: getattr(result, key) for key in keys} | messages)
    else:
        lines = [f"{finding.severity.upper()}: {finding.message}" for finding in result.findings]
        process.say("\n".join([*lines, result.verdict]))
    return 0 if result.ok else 1


VALIDATE = Program(
    "Check the tasks, their index, the counter and the change log.",
    "~/DIL",
    _validate,
    JSON,
    words=("--base",),
)
