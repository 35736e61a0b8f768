"""What the speed benchmark times. In an argument, {n} is new in each run, and {task} is open."""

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
    program: str  # dil, the name of a script, or mcp
    arguments: list[str] | dict[str, str]
    targets: tuple[float, float] | None = None  # in floors, at 1,000 and 10,000
    before: str = "write"  # what precedes each run: a write, no cache, or a sync's changes
    runs: int | None = None


def dil(name: str, targets: tuple[float, float] | None, *arguments: str, **more) -> Case:
    return Case(name, "dil", [*name.partition(",")[0].split(), *arguments], targets, **more)


def script(name: str, targets: tuple[float, float] | None, *arguments: str) -> Case:
    return Case(name, name, list(arguments), targets)


def mcp(tool: str, targets: tuple[float, float] | None, **arguments: str) -> Case:
    return Case(f"MCP {tool}", "mcp", {"tool": tool, **arguments}, targets)


CASES = [
    dil("recall", SEARCH, QUESTION),
    dil("recall, one word", SEARCH, "zeppelin"),
    dil("recall, long question", SEARCH, LONG_QUESTION),
    dil("recall, Chinese", SEARCH, "什么时候迁移数据库"),
    dil("recall, 500 files synced", None, QUESTION, before="sync", runs=3),
    dil("recall, first read", FIRST_READ, QUESTION, before="no cache", runs=3),
    script("dil_search", SEARCH, QUESTION),
    dil("context", SEARCH),
    dil("hook session-start", SEARCH, "--host", "codex"),
    dil("validate", CHECK),
    script("validate_tasks", CHECK),
    dil("hook stop", CHECK, "--host", "codex"),
    dil("brief", BRIEF),
    script("morning_brief", BRIEF, "--dry-run"),
    dil("task list", LIST),
    dil("task ready", LIST),
    dil("task add", WRITE, "Timed {n}"),
    dil("task set", WRITE, "{task}", "--subcategory", "s{n}"),
    dil("task note", WRITE, "{task}", "Note {n}"),
    dil("task claim", WRITE, "{task}"),
    dil("remember", WRITE, "Timed {n}", "--text", "A fact."),
    script("create_task", WRITE, "--domain", "personal", "--title", "T{n}", "--project", "dil"),
    script("set_task_status", WRITE, "--task-id", "{task}", "--status", "blocked"),
    script("create_memory", WRITE, "--type", "lesson", "--title", "Scripted {n}"),
    mcp("task_add", MCP_WRITE, title="Served {n}"),
    mcp("task_update", MCP_WRITE, id="{task}", status="blocked"),
    mcp("task_claim", MCP_WRITE, id="{task}"),
    mcp("remember", MCP_WRITE, title="Served {n}", text="A fact."),
    mcp("recall", MCP_SEARCH, query=QUESTION),
    mcp("context", None),
    dil("whoami", None),
    dil("show", None, "{task}", runs=3),
    dil("task done", None, "{task}", runs=3),
    dil("history", None, runs=3),
    dil("undo", None, runs=3),
    dil("doctor", None, runs=3),
    dil("reconcile", None, runs=3),
    dil("board", None, "-o", "{scratch}/board.html", runs=3),
    dil("converge plan", None, runs=3),
    dil("import markdown", None, "{scratch}/to-import/{n}", before="import", runs=3),
    dil("task archive", None, before="nothing", runs=1),
    dil("sync", None, "--remote", "{scratch}/remote.git", before="remote", runs=3),
]
