"""How each family of the original's scripts words an error, and with which code it exits."""

from collections.abc import Mapping
from typing import NamedTuple

from dil import process
from dil.errors import BadInput, DilError

NO_VAULT = "ERR | 3 | Could not resolve DIL base. Set BASE_DIL to your vault path."
AS_IS = "{message}"


class Voice(NamedTuple):
    """Callers compare the original's messages whole, so only other ones get their remedy added."""

    prefix: str  # may hold {exit_code}
    exit_code: int | None = None  # None keeps each error's own
    # By an error's code, the original's exit code and text, which may name details and arguments.
    originals: Mapping[str, tuple[int, str]] = {}

    def saying(self, exit_code: int, text: str, *codes: str) -> "Voice":
        return self._replace(
            originals={**self.originals, **dict.fromkeys(codes, (exit_code, text))}
        )

    def report(self, error: DilError, arguments: Mapping[str, object] | None = None) -> int:
        if error.code == "no-vault":
            process.warn(NO_VAULT)
            return 3
        exit_code, text = self.exit_code or error.exit_code, with_remedy(error)
        if error.code in self.originals:
            exit_code, template = self.originals[error.code]
            values = {**(arguments or {}), **error.details, "message": error.message}
            text = template.format_map(values)
        process.warn(self.prefix.format(exit_code=exit_code) + text)
        return exit_code


def with_remedy(error: DilError) -> str:
    return f"{error.message}. {error.remedy}" if error.remedy else error.message


def usage(message: str) -> BadInput:
    """Bad input, in the original's own words."""
    return BadInput("usage", message, "")


_NOT_ONE = "Expected exactly one active task file for {task_id}, found "
TASK_TOOL = (
    Voice("ERR | {exit_code} | ")
    .saying(1, AS_IS, "bad-transition")
    .saying(2, AS_IS, "bad-value", "unknown-domain", "no-handoff")
    .saying(4, AS_IS, "no-domain-registry", "lock-busy")
)
ONE_TASK = TASK_TOOL.saying(2, _NOT_ONE + "0", "no-task", "archived", "not-found").saying(
    2, _NOT_ONE + "{found}", "duplicate-id"
)
MEMORY_TOOL = Voice("Error: ", 2)
SHELL_SCRIPT = Voice("Error: ", 1)
