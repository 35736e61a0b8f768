"""create_jira_task."""

from dil import process
from dil.cli.parser import Args
from dil.scripts import wording
from dil.scripts.create_task import DETAILS
from dil.scripts.program import Program, given, open_vault, require
from dil.tasks.create import NewTask
from dil.tasks.jira.mirror import NotMirrored, create_jira_task
from dil.tasks.jira.ticket import JiraFailed, Ticket

_TASK_FIELDS = ("domain", "owner", "due", "work_type", "task_type", "effort_type", "parent_task_id")


def _create(args: Args) -> int:
    require(args, "summary", "project")
    vault = open_vault(args)
    ticket = Ticket(project_key=args.jira_project or "", **given(args, Ticket._fields))
    new = NewTask(
        args.summary,
        domain="work",
        project=args.project,
        summary=args.dil_summary or ticket.description,
        priority=args.dil_priority or "normal",
        work_type="chore",
    )._replace(**given(args, _TASK_FIELDS))
    try:
        result = create_jira_task(vault, ticket, new)
    except JiraFailed as error:
        return wording.Voice("ERR | jira | ").report(error)
    except NotMirrored as error:
        return wording.Voice("ERR | dil | ").report(error)
    if args.dry_run:
        for step in result.steps:
            process.say("[dry-run] Would run: " + step.replace("\n", "\\n"))
    else:
        process.say(f"OK | {result.id} | jira created | dil created | {vault.path(result.path)}")
    return 0


CREATE = Program(
    "Make a Jira ticket, and a task under its key. This uses JIRA_TOOL or a jira_tool on PATH,\n"
    "else the REST API at JIRA_URL with JIRA_API_TOKEN, and for Cloud JIRA_EMAIL.",
    '--summary "Fix login" --project website --description "It fails on Safari."',
    _create,
    {
        "--summary TEXT": "the ticket's summary and the task's title (required)",
        "--project SLUG": "the task's project, or its alias (required)",
        "--description TEXT": "the ticket's description",
        "--assignee WHO": "in Jira: an account id on Cloud, a user name on Data Center",
        "--priority NAME": "in Jira, such as High",
        "--epic KEY": "the ticket's epic",
        "--jira-project KEY": "for the REST API (default: the domain's first ticket prefix)",
        "--issue-type NAME": "for the REST API (default: Task)",
        "--domain NAME": "the task's domain (default: work)",
        "--dil-priority P": "the task's priority (default: normal)",
        "--dil-summary TEXT": "the task's summary (default: the description)",
        **DETAILS,
        "--dry-run": "check the task and print both steps, but call nothing",
    },
    voice=wording.Voice("ERR | args | ", 2),
)
