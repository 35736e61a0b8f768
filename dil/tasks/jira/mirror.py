"""One request makes at most one ticket, and only once its task is known to be acceptable."""

import shlex
from typing import NamedTuple

from dil.errors import BadInput, DilError, explain
from dil.markdown.values import as_list
from dil.tasks.create import NewTask, add_task
from dil.tasks.fields import flag_of
from dil.tasks.jira import tool
from dil.tasks.jira.rest import Rest
from dil.tasks.jira.ticket import JiraFailed, MayExist, Ticket
from dil.tasks.preview import preview_task
from dil.vault import Vault, domains, files, inputs
from dil.vault.transaction import mark_irreversible

REASON = "create_jira_task"
# Stands for the ticket's number while the task is checked.
_NO_TICKET = 10**17


class NotMirrored(DilError):
    """The ticket exists, but its task does not."""

    exit_code = 4


class Mirrored(NamedTuple):
    """After a dry run, `id` and `path` are empty."""

    id: str
    path: str
    steps: list[str]  # what makes the ticket, and what makes the task


def create_jira_task(vault: Vault, ticket: Ticket, new: NewTask) -> Mirrored:
    """Make the ticket, and then `new` under its key."""
    domain = domains.registered(vault.root, new.domain)
    if domain.automatic:
        message = f"The domain '{domain.name}' gives out its own ids, so it cannot mirror a ticket"
        raise BadInput("bad-domain", message, "Name one with external ids in --domain.")
    program = tool.find()
    ticket = ticket._replace(
        summary=inputs.line(vault, ticket.summary, "the summary", required=True),
        description=inputs.text(vault, ticket.description, "the description"),
        project_key=ticket.project_key or _first_prefix(domain),
    )
    jira = tool.Tool(program, ticket) if program else Rest(ticket, vault.report)
    # A tool chooses the project by itself.
    _check_task(vault, new, "JIRA" if program else ticket.project_key)
    steps = [str(jira), _command(vault, new, "KEY")]
    if vault.dry_run:
        return Mirrored("", "", steps)
    try:
        key = jira.create()
    except MayExist as error:
        remedy = (
            f"The ticket may exist, so do not repeat this. Look in Jira for {error.sought_by},"
            f" allowing a minute for its search. If it is there, mirror it with: {steps[1]}"
        )
        raise JiraFailed(error.message, remedy) from None
    try:
        added = add_task(vault, new._replace(task_id=key), REASON)
    except (DilError, OSError) as failure:
        cause = failure if isinstance(failure, DilError) else explain(failure)
        message = f"Jira ticket {key} created, but DIL task creation failed: {cause.message}"
        remedy = f"Do not repeat this. Mend the cause, then run: {_command(vault, new, key)}"
        raise NotMirrored("not-mirrored", message, remedy) from None
    mark_irreversible(vault, "Jira")
    return Mirrored(added.id, added.path, steps)


def _first_prefix(domain: domains.Domain) -> str:
    """Of a Jira among the domain's ticket systems, else of any, else its own prefix."""
    systems = [s for s in domain.settings.get("ticket_systems") or () if isinstance(s, dict)]
    systems.sort(key=lambda system: system.get("type") != "jira")
    listed = (prefix for system in systems for prefix in as_list(system.get("prefixes")))
    return next(listed, domain.prefix)


def _check_task(vault: Vault, new: NewTask, prefix: str) -> None:
    try:
        path = preview_task(vault, new._replace(task_id=f"{prefix}-{_NO_TICKET}"), REASON).path
    except BadInput as error:
        if str(_NO_TICKET) not in error.message:
            raise
        message = f"Tickets of the project '{prefix}' cannot be mirrored"
        raise BadInput("bad-id", message, "A task id starts with capital letters only.") from None
    if not vault.dry_run:
        files.require_writable(vault.real(path))


def _command(vault: Vault, new: NewTask, key: str) -> str:
    """The command line that adds the task."""
    defaults = NewTask("")._asdict()
    values = {
        k: v for k, v in new._replace(task_id=key)._asdict().items() if v and v != defaults[k]
    }
    options = [word for name, value in values.items() for word in (flag_of(name), value)]
    return shlex.join(["create_task", "--base", vault.root, *options])
