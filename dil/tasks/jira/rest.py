"""Make a ticket through Jira's REST API, on Cloud or Data Center.

Creating takes no idempotency key, so a request is repeated only after Jira has refused it.
"""

import json
import re
import secrets
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib import request
from urllib.error import URLError
from urllib.parse import urlsplit

from dil.errors import BadInput
from dil.markdown.text import shorten
from dil.tasks.jira import ticket as tickets
from dil.tasks.jira.ticket import KEY, JiraFailed, MayExist, Ticket, setting

MAX_SUMMARY = 255
_ATTEMPTS = 4
_LONGEST_WAIT = 60
_LOOPBACK = r"localhost|127(\.\d{1,3}){3}|::1"
_REMEDIES: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "Check JIRA_API_TOKEN. Cloud needs JIRA_EMAIL too; Data Center none.",
    HTTPStatus.FORBIDDEN: "Check that this account may create issues in the project.",
    HTTPStatus.NOT_FOUND: "Check JIRA_URL. JIRA_EMAIL must be set for Cloud, and only for Cloud.",
    HTTPStatus.TOO_MANY_REQUESTS: "No ticket was made. Try again later.",
}


class _Answer(NamedTuple):
    status: int
    body: dict[str, Any]
    retry_after: float | None

    @property
    def field_errors(self) -> dict[str, Any]:
        errors = self.body.get("errors")
        return errors if isinstance(errors, dict) else {}

    def __str__(self) -> str:
        general = self.body.get("errorMessages")
        causes = [*(general if isinstance(general, list) else ())]
        causes += [f"{field}: {cause}" for field, cause in self.field_errors.items()]
        if self.retry_after is not None:
            causes.append(f"it asks for a wait of {self.retry_after:.0f} seconds")
        said = shorten(tickets.without_credentials("; ".join(map(str, causes))), 500)
        return f"Jira answered {self.status}" + (f": {said}" if said else "")


class Rest:
    def __init__(self, ticket: Ticket, report: Callable[[str], None]) -> None:
        self._report = report
        self._is_cloud = bool(tickets.basic_credentials())
        self._label = f"dil-{secrets.token_hex(6)}"
        self._fields = _fields(ticket, self._is_cloud)
        self._site = _site()
        self._path = f"/rest/api/{3 if self._is_cloud else 2}/issue"

    def __str__(self) -> str:
        body = json.dumps({"fields": self._fields}, ensure_ascii=False)
        return f"POST {self._site or '$JIRA_URL'}{self._path} {body}"

    def create(self) -> str:
        """The new ticket's key."""
        if not self._site or not re.fullmatch("[!-~]+", tickets.token()):
            remedy = "Set JIRA_TOOL, or JIRA_URL and JIRA_API_TOKEN (for Cloud also JIRA_EMAIL)."
            raise JiraFailed("There is no jira_tool, and no site with a usable token", remedy)
        fields = {**self._fields, "labels": [self._label]}
        answer = self._post_patiently(fields)
        # A project can leave labels off its create screen, and then refuses them.
        if answer.status == HTTPStatus.BAD_REQUEST and "labels" in answer.field_errors:
            answer = self._post_patiently(fields := self._fields)
        if 300 <= answer.status < 400:
            remedy = "Set JIRA_URL to the site's own address."
            raise JiraFailed(f"{answer}, a redirect, which credentials never follow", remedy)
        if 400 <= answer.status < 500:
            raise JiraFailed(str(answer), _REMEDIES.get(answer.status, ""))
        if answer.status < 300 and re.fullmatch(KEY, key := str(answer.body.get("key"))):
            return key
        raise self._may_exist(f"{answer}, and named no ticket", fields)

    def _may_exist(self, message: str, fields: dict[str, Any]) -> MayExist:
        return MayExist(
            message, f"the label {self._label}" if "labels" in fields else "its summary"
        )

    def _post_patiently(self, fields: dict[str, Any]) -> _Answer:
        for attempt in range(1, _ATTEMPTS):
            answer = self._post(fields)
            wait = attempt if answer.retry_after is None else answer.retry_after
            if answer.status != HTTPStatus.TOO_MANY_REQUESTS or wait > _LONGEST_WAIT:
                return answer
            self._report(f"Jira is limiting requests; trying again in {wait:.0f} seconds.")
            time.sleep(wait)
        return self._post(fields)

    def _post(self, fields: dict[str, Any]) -> _Answer:
        scheme, credentials = (
            ("Basic", tickets.basic_credentials())
            if self._is_cloud
            else ("Bearer", tickets.token())
        )
        headers = {"Authorization": f"{scheme} {credentials}", "Accept": "application/json"}
        headers["Content-Type"] = "application/json"
        data = json.dumps({"fields": fields}).encode()
        # Built by hand, the opener follows no redirect. Plain HTTP must not pass through a proxy.
        opener = request.OpenerDirector()
        proxies = request.ProxyHandler(None if self._site.startswith("https:") else {})
        for handler in (proxies, request.HTTPHandler(), request.HTTPSHandler()):
            opener.add_handler(handler)
        try:
            asked = request.Request(self._site + self._path, data, headers)
            with opener.open(asked, timeout=tickets.TIMEOUT_SECONDS) as response:
                wait = _seconds(response.headers.get("Retry-After", ""))
                return _Answer(response.status, _object(response.read(1 << 20)), wait)
        except URLError as error:
            # urllib raises this only while it connects and sends, so Jira has no whole request.
            remedy = "No ticket was made. Check JIRA_URL and the network."
            raise JiraFailed(f"Cannot reach {self._site}: {error.reason}", remedy) from None
        except (OSError, HTTPException) as error:
            raise self._may_exist(f"Jira gave no answer: {error}", fields) from None


def _site() -> str:
    """Only the environment names the site: the registry is synced, so others can write it."""
    site = setting("JIRA_URL", "JIRA_BASE_URL").rstrip("/")
    plain = re.fullmatch(
        r"https?://([A-Za-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./-]*)?", site, re.ASCII
    )
    if site and not plain:
        remedy = "Give only the site, such as https://example.atlassian.net, with no credentials."
        raise BadInput("jira-site", "JIRA_URL is not a site's address", remedy)
    if site.startswith("http:") and not re.fullmatch(_LOOPBACK, urlsplit(site).hostname or ""):
        message = "JIRA_URL is plain HTTP, which would show the token to the network"
        raise BadInput("jira-site", message, "Use https://.")
    return site


def _fields(ticket: Ticket, is_cloud: bool) -> dict[str, Any]:
    if len(ticket.summary) > MAX_SUMMARY:
        message = f"The summary is over Jira's limit of {MAX_SUMMARY} characters"
        raise BadInput("too-long", message, "Shorten it, and put the rest in --description.")
    if not ticket.project_key:
        remedy = "Pass --jira-project KEY, or list a prefix in the domain's ticket_systems."
        raise BadInput("no-project-key", "No Jira project key is known", remedy)
    fields: dict[str, Any] = {
        "project": {"key": ticket.project_key},
        "issuetype": {"name": ticket.issue_type},
        "summary": ticket.summary,
    }
    if ticket.description:
        fields["description"] = _document(ticket.description) if is_cloud else ticket.description
    if ticket.assignee:
        fields["assignee"] = {"accountId" if is_cloud else "name": ticket.assignee}
    if ticket.priority:
        fields["priority"] = {"name": ticket.priority}
    if ticket.epic and is_cloud:
        fields["parent"] = {"key": ticket.epic}
    elif ticket.epic:
        if not (field := setting("JIRA_EPIC_FIELD")):
            remedy = "Set JIRA_EPIC_FIELD to the id of Epic Link, such as customfield_10008."
            raise BadInput("no-epic-field", "Data Center keeps the epic in a custom field", remedy)
        fields[field] = ticket.epic
    return fields


def _document(text: str) -> dict[str, Any]:
    """Atlassian's document format, in which a text node cannot be empty."""
    paragraphs = [
        {"type": "paragraph", "content": [{"type": "text", "text": line}] if line else []}
        for line in text.split("\n")
    ]
    return {"type": "doc", "version": 1, "content": paragraphs}


def _object(data: bytes) -> dict[str, Any]:
    try:
        body = json.loads(data)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _seconds(retry_after: str) -> float | None:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    moment = parsedate_tz(retry_after)
    return None if moment is None else max(0.0, mktime_tz(moment) - time.time())
