"""Make a ticket through the user's own `jira_tool`."""

import re
import shlex
import shutil
import subprocess

from dil.tasks.jira import ticket as tickets
from dil.tasks.jira.ticket import KEY, JiraFailed, MayExist, Ticket, setting

_FAILED = "jira_tool create failed"


def find() -> str | None:
    return setting("JIRA_TOOL") or shutil.which("jira_tool")


class Tool:
    def __init__(self, program: str, ticket: Ticket) -> None:
        self._command = [program, "create"]
        for name in ("summary", "description", "assignee", "priority", "epic"):
            if value := getattr(ticket, name):
                self._command += [f"--{name}", value]

    def __str__(self) -> str:
        return shlex.join(self._command)

    def create(self) -> str:
        """The new ticket's key."""
        try:
            done = subprocess.run(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=2 * tickets.TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise MayExist(f"{_FAILED}: no answer in {error.timeout:g} seconds") from None
        except OSError as error:
            message = f"{_FAILED}: {self._command[0]}: {error.strerror}"
            raise JiraFailed(message, "Set JIRA_TOOL to a program that can run.") from None
        # Once it has named a ticket, that exists, however the tool went on to end.
        if created := re.search(rf"(?m)^OK \| ({KEY}) \| created", done.stdout):
            return created[1]
        message = f"{_FAILED}: {done.stdout.strip()}"
        raise JiraFailed(message) if done.returncode > 0 else MayExist(message)
