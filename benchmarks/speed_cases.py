"""What the speed benchmark times: every command, script and MCP tool.

In an argument, each {name} is a value that `speed_inputs.Inputs` makes anew for the run.
"""

import shlex
from typing import NamedTuple

QUESTION = "what did we decide about the backup of the database and the zeppelin checklist?"
LONG_QUESTION = (
    "After the release was rolled back, which certificate, token or permission did the gateway"
    " need before the webhook queue could retry, and who changed the timeout in the proxy config"
    " when the latency alert on the storage cluster fired during the snapshot export?"
)
SEARCH, CHECK, BRIEF, LIST, WRITE = (7, 15), (5.5, 12), (4.5, 11), (4.5, 8), (8.5, 9.5)
MCP_WRITE, MCP_SEARCH, FIRST_READ = (1.5, 2.5), (1.5, 8), (70, 600)


class Case(NamedTuple):
    name: str
    program: str  # a file in scripts/, or mcp
    arguments: list[str] | dict[str, object]
    targets: tuple[float, float] | None = None  # in floors, at 1,000 and 10,000
    # A `dil` command that precedes each run. If it is empty, there is no run to warm up either.
    after: str = "task add Earlier"
    needs: str = ""  # a method of `Inputs` to call before each run
    stdin: str = ""
    runs: int = 3  # in a row


def dil(name: str, targets: tuple[float, float] | None, arguments: str = "", **more) -> Case:
    words = shlex.split(f"{name.partition(',')[0]} {arguments}")
    return Case(name, "dil", words, targets, **more)


def script(name: str, targets: tuple[float, float] | None, arguments: str = "", **more) -> Case:
    program, *words = shlex.split(f"{name} {arguments}")
    return Case(name, program if "." in program else f"{program}.sh", words, targets, **more)


def mcp(name: str, targets: tuple[float, float] | None, **arguments: object) -> Case:
    return Case(f"MCP {name}", "mcp", {"tool": name.partition(",")[0], **arguments}, targets)


_HOOK = {"arguments": "--host codex", "stdin": '{"session_id": "benchmark"}'}
_HANDED_OVER = "task handoff {task} --to laptop/codex --pending-step Test --assistant opencode"
_SECTION = "--target {scratch}:MEMORY.md --content '## Day\nNumber {n}.'"

READS = [
    dil("recall", SEARCH, f"'{QUESTION}'"),
    dil("recall, one word", SEARCH, "zeppelin"),
    dil("recall, long question", SEARCH, f"'{LONG_QUESTION}'"),
    dil("recall, Chinese", SEARCH, "什么时候迁移数据库"),
    dil("recall, 500 files synced", None, f"'{QUESTION}'", needs="synced", runs=1),
    dil("recall, first read", FIRST_READ, f"'{QUESTION}'", needs="no_cache", after="", runs=1),
    script("dil_search", SEARCH, f"'{QUESTION}'"),
    dil("context", SEARCH),
    dil("hook session-start", SEARCH, **_HOOK),
    dil("validate", CHECK),
    script("validate_tasks", CHECK),
    dil("hook stop", CHECK, **_HOOK),
    dil("brief", BRIEF),
    script("morning_brief", BRIEF, "--dry-run"),
    dil("task list", LIST),
    dil("task ready", LIST),
    mcp("recall", MCP_SEARCH, query=QUESTION),
]
WRITES = [
    dil("task add", WRITE, "'Timed {n}'"),
    dil("task set", WRITE, "{task} --subcategory s{n}"),
    dil("task note", WRITE, "{task} 'Note {n}'"),
    dil("task claim", WRITE, "{task}"),
    dil("remember", WRITE, "'Timed {n}' --text 'A fact.'"),
    script("create_task", WRITE, "--domain personal --title T{n} --project dil"),
    script("set_task_status", WRITE, "--task-id {task} --status blocked"),
    script("assign_task", WRITE, "--task-id {task} --owner opencode"),
    script("append_task_execution_note", WRITE, "{task} 'Note {n}'"),
    script("create_memory", WRITE, "--type lesson --title 'Scripted {n}'"),
    mcp("task_add", MCP_WRITE, title="Served {n}"),
    mcp("task_update", MCP_WRITE, id="{task}", status="blocked"),
    mcp("task_update, a note", MCP_WRITE, id="{task}", note="Note {n}"),
    mcp("task_claim", MCP_WRITE, id="{task}"),
    mcp("remember", MCP_WRITE, title="Served {n}", text="A fact."),
]
# Those that add many records come last, so that the others are timed at the stated size.
OTHERS = [
    mcp("context", None),
    mcp("show", None, ref="{task}"),
    mcp("amend", None, ref="{note}", text="Another fact."),
    mcp("promote", None, ref="{note}"),
    mcp("forget", None, ref="{note}", reason="timed"),
    mcp("task_list", None),
    mcp("task_handoff", None, id="{task}", to="laptop/opencode"),
    mcp("validate", None),
    mcp("converge_plan", None),
    mcp(
        "converge_apply",
        None,
        profiles=[{"path": "{profile}", "text": "A fact. [[{note}]]"}],
        archive=[],
    ),
    dil("init", None, "{scratch}/new/{n}"),
    dil("status", None),
    dil("whoami", None),
    dil("show", None, "{task}"),
    dil("amend", None, "{note} --text 'Another fact.'"),
    dil("promote", None, "{note}"),
    dil("forget", None, "{note} --reason timed"),
    dil("restore", None, "{note}", after="forget {note} --reason timed"),
    dil("task claim, first ready", None),
    dil("task release", None, "{task}", after="task claim {task}"),
    dil("task done", None, "{task}"),
    dil("task handoff", None, "{task} --to laptop/opencode --pending-step Test"),
    dil("task pickup", None, "{task} --claim", after=_HANDED_OVER),
    dil("history", None),
    dil("history, of one task", None, "{task}"),
    dil("undo", None),
    dil("broadcast", None, _SECTION),
    dil("converge due", None),
    dil("converge plan", None),
    dil("converge apply", None, "--file {proposal}"),
    dil("project add", None, "p{n} --name P{n}"),
    dil("project list", None),
    dil("project find", None, "homelab"),
    dil("registry register", None),
    dil("registry agents", None),
    dil("registry machines", None),
    dil("registry command", None, "'morning brief'", after="init {scratch}/vault"),
    dil("install", None, "codex", after="uninstall codex"),
    dil("uninstall", None, "codex", after="install codex"),
    dil("mcp, start and stop", None),
    dil("completion", None, "bash"),
    script("tee_task_execution_note", None, "--task-id {task}", stdin="It passed."),
    script("task_tool search", None, "--status todo --latest 5"),
    script("task_tool review", None, "{task}"),
    script(
        "task_tool handoff", None, "--task-id {task} --to-machine laptop --to-assistant opencode"
    ),
    script("task_tool pickup", None, "--task-id {task} --claim", after=_HANDED_OVER),
    script("memory_tool create", None, "--type lesson --title 'Tooled {n}'", stdin="A fact."),
    script("memory_tool relocate", None, "{note} --target-scope shared"),
    script("remove_memory", None, "--file {note} --reason timed"),
    script("hot_tool write", None, stdin="# Hot\n\n## Next\nTest.\n"),
    script("hot_tool append", None, "--section Next --content 'Step {n}'"),
    script("hot_tool clear", None),
    script("hot_tool read", None, needs="hot"),
    script("hot_tool status", None, needs="hot"),
    script(
        "create_engineering_notebook_entry",
        None,
        "--title E{n} --project dil --summary S --findings F --evidence E",
    ),
    script("create_project", None, "--slug s{n} --name S{n} --domain personal"),
    script("create_jira_task", None, "--summary 'Ticket {n}' --project dil", needs="jira_tool"),
    script("identify_agent", None),
    script("update_memory.py", None, _SECTION),
    script("rebuild_task_index", None),
    dil("doctor", None),
    dil("reconcile", None),
    dil("reconcile, an id given twice", None, needs="doubled_id"),
    dil("board", None, "-o {scratch}/board.html"),
    dil("sync", None, "--remote {remote}"),
    dil("sync, both machines wrote", None, needs="pushed_elsewhere"),
    dil("task archive", None, after="", runs=1),
    script("archive_tasks", None),
    script("list_archived", None),
    dil("import markdown", None, "{loose_notes}"),
    dil("import agents", None, "{agent_files}"),
    dil("import backlog", None, "{backlog}"),
]
CASES = [*READS, *WRITES, *OTHERS]
