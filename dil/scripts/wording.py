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
    # By an error's code, the original's text. It may name the error's details and the arguments.
    messages: Mapping[str, str] = {}

    def saying(self, messages: Mapping[str, str]) -> "Voice":
        return self._replace(messages={**self.messages, **messages})

    def report(self, error: DilError, arguments: Mapping[str, object] | None = None) -> int:
        if error.code == "no-vault":
            process.warn(NO_VAULT)
            return 3
        if error.code in self.messages:
            values = {**(arguments or {}), **error.details, "message": error.message}
            text = self.messages[error.code].format_map(values)
        else:
            text = with_remedy(error)
        exit_code = self.exit_code or error.exit_code
        process.warn(self.prefix.format(exit_code=exit_code) + text)
        return exit_code


def with_remedy(error: DilError) -> str:
    return f"{error.message}. {error.remedy}" if error.remedy else error.message


def usage(message: str) -> BadInput:
    """Bad input, in the original's own words."""
    return BadInput("usage", message, "")


TASK_TOOL = Voice(
    "ERR | {exit_code} | ",
    messages=dict.fromkeys(
        ("bad-value", "bad-transition", "unknown-domain", "no-domain-registry", "lock-busy"), AS_IS
    ),
)
MEMORY_TOOL = Voice("Error: ", 2)
SHELL_SCRIPT = Voice("Error: ", 1)
