"""Pick the program by the name under which it was called. Only that one is imported."""

import os
import sys
from importlib import import_module
from typing import NoReturn

from dil import process
from dil.errors import BadInput, did_you_mean
from dil.scripts import program, wording

# A command, and the module and name of its `Program`.
PROGRAMS = {
    "task_tool create": "create_task.CREATE",
    "task_tool status": "change_task.STATUS",
    "task_tool assign": "change_task.ASSIGN",
    "task_tool append-note": "task_notes.APPEND",
    "task_tool tee-note": "task_notes.TEE",
    "task_tool search": "find_tasks.SEARCH",
    "task_tool review": "find_tasks.REVIEW",
    "task_tool handoff": "handoff.HANDOFF",
    "task_tool pickup": "handoff.PICKUP",
    "task_tool validate": "validate_tasks.VALIDATE",
    "task_tool archive": "upkeep.ARCHIVE",
    "task_tool list-archived": "find_tasks.LIST_ARCHIVED",
    "task_tool rebuild-index": "upkeep.REBUILD",
    "memory_tool create": "create_memory.TOOL",
    "memory_tool relocate": "relocate.RELOCATE",
    "hot_tool read": "hot_tool.READ",
    "hot_tool status": "hot_tool.STATUS",
    "hot_tool write": "hot_tool.WRITE",
    "hot_tool append": "hot_tool.APPEND",
    "hot_tool clear": "hot_tool.CLEAR",
    "create_memory": "create_memory.SCRIPT",
    "remove_memory": "remove_memory.REMOVE",
    "create_engineering_notebook_entry": "notebook.CREATE",
    "create_project": "create_project.CREATE",
    "create_jira_task": "create_jira_task.CREATE",
    "morning_brief": "morning_brief.BRIEF",
    "dil_search": "dil_search.SEARCH",
    "identify_agent": "identify_agent.IDENTIFY",
}
OTHER_NAMES = {
    "create_task": "task_tool create",
    "set_task_status": "task_tool status",
    "assign_task": "task_tool assign",
    "append_task_note": "task_tool append-note",
    "append_task_execution_note": "task_tool append-note",
    "tee_task_note": "task_tool tee-note",
    "tee_task_execution_note": "task_tool tee-note",
    "validate_tasks": "task_tool validate",
    "archive_tasks": "task_tool archive",
    "list_archived": "task_tool list-archived",
    "rebuild_task_index": "task_tool rebuild-index",
}
# Modules that read their own arguments, in `main(argv)`.
STANDALONE = {"resolve_base": "shell_library", "update_memory": "update_memory"}
_TOOLS = {
    "task_tool": wording.TASK_TOOL,
    "memory_tool": wording.MEMORY_TOOL,
    "hot_tool": wording.SHELL_SCRIPT,
}
_HELP = ("-h", "--help")


def run() -> NoReturn:
    # A link may have any name, so the file that it leads to decides.
    name = os.path.splitext(os.path.basename(os.path.realpath(sys.argv[0])))[0]
    process.run_program(lambda argv: main(name, argv))


def main(name: str, argv: list[str]) -> int:
    if name in STANDALONE:
        return int(import_module(f"dil.scripts.{STANDALONE[name]}").main(argv))
    if name in _TOOLS:
        return process.guarded(lambda: _run_tool(name, argv), _TOOLS[name].report)
    command = OTHER_NAMES.get(name, name)
    if command not in PROGRAMS:
        process.warn(f"DIL has no script called {name}. To rename one, link to it; do not copy it.")
        return 2
    return program.execute(load(command), name, argv)


def load(command: str) -> program.Program:
    module, _, attribute = PROGRAMS[command].partition(".")
    found: program.Program = getattr(import_module(f"dil.scripts.{module}"), attribute)
    return found


def _run_tool(tool: str, argv: list[str]) -> int:
    """Run a subcommand. Options may stand before it as well as after."""
    at = 0
    while at < len(argv) and argv[at].startswith("-"):
        at += 1 if argv[at] in (*_HELP, "--json", "--dry-run") or "=" in argv[at] else 2
    word = argv[at] if at < len(argv) else ""
    if (command := f"{tool} {word}") in PROGRAMS:
        return program.execute(load(command), command, argv[:at] + argv[at + 1 :])
    words = [command.split()[1] for command in PROGRAMS if command.startswith(f"{tool} ")]
    if word == "help" or (not word and set(_HELP) & set(argv)):
        listed = "".join(f"\n  {w:<15}{load(f'{tool} {w}').summary}" for w in words)
        print(f"usage: {tool} SUBCOMMAND [options]\n\nsubcommands:{listed}\n")
        print(f"`{tool} SUBCOMMAND --help` gives its options and an example.")
        return 0
    message = f"Unknown subcommand: {word}" if word else "Missing subcommand"
    raise BadInput("subcommand", message, f"{did_you_mean(word, words)}Use: {', '.join(words)}.")
