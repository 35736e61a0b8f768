"""What is asked of Jira, and the ways in which that can fail."""

import base64
import os
from typing import NamedTuple

from dil.errors import DilError

TIMEOUT_SECONDS = 60.0
KEY = r"[A-Z][A-Z0-9_]*-[0-9]+"
_TOKEN_VARIABLES = ("JIRA_API_TOKEN", "JIRA_TOKEN")


class Ticket(NamedTuple):
    summary: str
    description: str = ""
    assignee: str = ""
    priority: str = ""
    epic: str = ""
    project_key: str = ""  # default: the domain's first ticket prefix
    issue_type: str = "Task"


class JiraFailed(DilError):
    """There is no ticket that we know of."""

    exit_code = 3

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__("jira", without_credentials(message), remedy)


class MayExist(JiraFailed):
    """Jira may have made the ticket, so asking again could make a second."""

    def __init__(self, message: str, sought_by: str = "its summary") -> None:
        super().__init__(message)
        self.sought_by = sought_by


def setting(*variables: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")


def token() -> str:
    return setting(*_TOKEN_VARIABLES)


def basic_credentials() -> str:
    """For Cloud, which is what a set JIRA_EMAIL means."""
    email = setting("JIRA_EMAIL")
    return email and base64.b64encode(os.fsencode(f"{email}:{token()}")).decode()


def without_credentials(text: str) -> str:
    """A server or a tool may quote back what it was sent."""
    for secret in filter(None, (basic_credentials(), *map(setting, _TOKEN_VARIABLES))):
        text = text.replace(secret, "[hidden]")
    return text
