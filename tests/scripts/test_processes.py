"""Every name as a real process: from the checkout, from a wheel, through links, and in bash."""

import os
import pty
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

import dil
from dil.scripts.main import OTHER_NAMES, PROGRAMS
from dil.vault import layout
from tests.helpers import CHECKOUT, SCRIPTS, spawn, write

NO_VAULT = "ERR | 3 | Could not resolve DIL base. Set BASE_DIL to your vault path.\n"
# One day's work, which uses each bare name once: its arguments, and how its output starts.
DAY = {
    "identify_agent": ("", "codex\n"),
    "create_project": ("--slug p --name P --domain personal", "Created project: p\n"),
    "create_task": ("--domain personal --title T --project p", "OK | DIL-1100 | personal |"),
    "set_task_status": ("DIL-1100 blocked", "Updated task: DIL-1100\n"),
    "assign_task": ("DIL-1100 bob", "Assigned DIL-1100 to bob\n"),
    "append_task_note": ("DIL-1100", "Appended execution note to: "),
    "tee_task_note": ("DIL-1100", "piped text"),
    "task_tool": ("search", "DIL-1100 | personal | blocked |"),
    "archive_tasks": ("", "\n=== Archive summary ===\n"),
    "list_archived": ("", "No archived tasks found"),
    "rebuild_task_index": ("", "Rebuilt index: "),
    "validate_tasks": ("", "Validation passed: 1 task(s), 0 warning(s)\n"),
    "create_jira_task": ("--summary S --project p --dry-run", "[dry-run] Would run: "),
    "create_memory": ("--type lesson --title T", "Memory created: "),
    "memory_tool": ("relocate laptop/codex/lessons/t.md --target-scope shared", "Relocated: "),
    "dil_search": ("piped", "Found 2 result(s) for: piped\n"),
    "remove_memory": ("--file _shared/lessons/t.md --reason r", "Moving memory note "),
    "create_engineering_notebook_entry": (
        "--title T --project p --summary S --findings F --evidence E",
        "Created engineering notebook entry: ",
    ),
    "morning_brief": ("", "Briefing written to "),
    "hot_tool": ("write", "OK | _hot.md updated | "),
}
LONGER = {f"{verb}_task_note": f"{verb}_task_execution_note" for verb in ("append", "tee")}


@pytest.fixture
def spaced(tmp_path, home, monkeypatch):
    """A vault with spaces in its path, which is not the default one."""
    folder = tmp_path / "my own vault"
    dil.init(folder)
    shutil.rmtree(home / ".config")
    monkeypatch.setenv("ASSISTANT_ID", "codex")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    return folder


def live_a_day(program_of):
    for name, (args, start) in DAY.items():
        ran = spawn(*args.split(), script=program_of(name), stdin="piped text")
        assert (name, ran.out[: len(start)], ran.err) == (name, start, "")


def test_every_sh_name_finds_the_vault_through_a_link_inside_it(spaced):
    (links := spaced / "_shared/scripts").mkdir()
    for file in SCRIPTS.glob("*.sh"):
        (links / file.name).symlink_to(file)

    live_a_day(lambda name: links / f"{LONGER.get(name, name)}.sh")


def test_every_name_runs_from_a_wheel(installed, spaced, monkeypatch):
    monkeypatch.setenv("DIL_BASE", str(spaced))

    live_a_day(lambda name: installed / name)


def test_every_bare_name_runs_from_a_linked_bin_folder(spaced):
    (spaced / "_shared/bin").symlink_to(SCRIPTS / "bin")

    for name in DAY:
        usage = spawn("--help", script=spaced / "_shared/bin" / name).out
        assert usage.startswith(f"usage: {name} ")
    assert "--target" in spawn("--help", script=spaced / "_shared/bin/update_memory").out


def test_the_table_the_files_and_the_console_scripts_agree():
    names = {command.split()[0] for command in (*PROGRAMS, *OTHER_NAMES)}
    console = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["scripts"]

    assert set(os.listdir(SCRIPTS / "bin")) == set(console) == {*DAY, "dil", "update_memory"}
    assert {file.stem for file in SCRIPTS.glob("*.sh")} == names - set(LONGER)
    assert names == {*DAY, *LONGER.values()}


@pytest.mark.parametrize("command", PROGRAMS)
def test_every_help_has_an_example(script, command):
    assert f"example:\n  {command}" in script(*command.split(), "--help").out


def test_a_mistyped_subcommand_gets_a_suggestion(refused):
    assert "Did you mean search?" in refused("task_tool", "serch", code=2)


def test_the_first_commands_of_a_new_vault_run_as_written(spaced):
    def run(name, args, *more):
        return spawn(*args.split(), *more, spaced, script=name).out

    run("create_memory.sh", "--type observations --title T", "--base")
    run("create_task.sh", "--domain personal --title T --project P", "--base")
    run("create_task.sh", "--domain work --task-id DMDI-12345 --title T --project P", "--base")

    assert run("validate_tasks.sh", "") == "Validation passed: 2 task(s), 0 warning(s)\n"
    assert (
        '"tasks": 2'
        in spawn(SCRIPTS / "validate_tasks.py", "--json", spaced, script=sys.executable).out
    )


def test_a_link_may_have_any_name_and_a_script_needs_no_folder(spaced, program):
    (link := spaced / "list_archived").symlink_to(SCRIPTS / "validate_tasks.sh")

    assert "Validation passed" in spawn(script=link).out
    assert spawn("identify_agent.sh", script=program("sh"), cwd=SCRIPTS).out == "codex\n"


def test_with_no_vault_a_script_exits_3_and_makes_none(home):
    assert spawn("--type", "x", "--title", "T", script="create_memory.sh", code=3).err == NO_VAULT
    assert not (home / "DIL").exists()


def test_parallel_runs_get_their_own_ids_despite_the_original_s_stale_lock(root):
    (root / "_shared/_meta/locks/create_task.lock").mkdir(parents=True)
    args = DAY["create_task"][0].split()

    with ThreadPoolExecutor(6) as pool:
        runs = list(pool.map(lambda _: spawn(*args, script="create_task.sh"), range(6)))

    assert len({ran.out for ran in runs}) == 6
    assert dil.validate(dil.open_vault(root)).ok


def at_a_terminal(name, *args, typed=b""):
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run([SCRIPTS / "bin" / name, *args], **streams, check=True, timeout=200)
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    return shown.decode()


def test_a_person_at_a_terminal_is_asked_for_approval_but_not_for_text(add, root):
    add()
    note = "_shared/lessons/t.md"

    at_a_terminal("memory_tool", "create", "--type", "lesson", "--title", "T", "--scope", "shared")
    asked = at_a_terminal(
        "remove_memory", "--file", note, "--reason", "r", "--permanent", typed=b"y\n"
    )
    listed = at_a_terminal("task_tool", "search")

    assert "Approve? [y/N]" in asked and not (root / note).exists()
    assert "DIL-1100" in listed and "DIL-1100.md" not in listed


@pytest.fixture
def bash(spaced, program):
    """Runs strict bash after sourcing a library through a link in the vault."""
    (links := spaced / "_shared/scripts/lib").mkdir(parents=True)

    def run(library, commands, **options):
        if not (link := links / library).exists():
            link.symlink_to(SCRIPTS / "lib" / library)
        text = f'set -euo pipefail; . "$1"; {commands}'
        return spawn("-c", text, "bash", link, script=program("bash"), **options)

    return run


def test_the_domains_library(bash, spaced):
    ran = bash(
        "domains.sh",
        """echo "$_BASE_DIL"; list_domains; domain_exists work; domain_exists wor || echo no
        resolve_domain personal; printenv DOMAIN_NAME TASK_DIR ID_PREFIX ARCHIVE_AFTER_DAYS \\
        LOG_PRUNE_STRATEGY; resolve_domain moon""",
        code=1,
    )

    assert ran.out.splitlines() == [
        *(str(spaced), "personal", "work", "no", "Personal"),
        *(f"{spaced}/_shared/domains/personal/tasks", "DIL", "180", "null"),
    ]
    assert ran.err == "ERROR: unknown domain 'moon' — registered domains: personal, work\n"


def test_a_registry_s_text_stays_text_in_the_shell(bash, home):
    registry = write(
        home, "r.json", """{"domains": {"a": {"name": "'$(x) y", "task_dir": "/t"}}}"""
    )

    commands = 'resolve_domain a; echo "$DOMAIN_NAME $TASK_DIR"'
    assert (
        bash("domains.sh", commands, env={"DOMAIN_REGISTRY": str(registry)}).out == "'$(x) y /t\n"
    )


def test_the_registry_library(bash, spaced):
    table = "| other |\n\n|  slug | name | owner |\r\n|---|---|---|\r\n| garden | Garden |  |\r\n"
    write(spaced, layout.PROJECT_REGISTRY, table)

    ran = bash(
        "registry.sh",
        """registry_parse_header "$_PROJECT_REGISTRY"
        echo "${_REG_COL_ORDER[*]} ${_REG_COL_MAP[name]}"
        row=$(registry_build_row name='a|b=c' slug=x colour=red); echo "$row"
        registry_get_col "$row" name; registry_get_col "$row" colour
        registry_slug_exists garden; registry_slug_exists gard || echo no
        registry_parse_header gone.md""",
        code=1,
    )

    assert ran.out == "slug name owner 1\n| x | a\\|b=c |  |\na|b=c\nno\n"
    assert ran.err == "ERROR: registry file not found: gone.md\n"


def test_the_resolve_base_library(bash, spaced, home):
    ran = bash(
        "resolve_base.sh",
        f"""resolve_dil_base "{spaced}/_shared"; resolve_dil_base_or_die "{home}" "{spaced}"
        resolve_dil_base "{home}" 2>/dev/null || echo $?
        resolve_dil_base_or_die "{home}" || echo survived""",
        code=3,
    )

    assert (ran.out, ran.err) == (f"{spaced}\n{spaced}\n3\n", NO_VAULT)


def test_a_script_and_a_library_find_their_vault_from_inside_a_linked_folder(spaced, program):
    (spaced / "_shared/scripts").symlink_to(SCRIPTS)

    commands = 'cd "$1/_shared/scripts"; . lib/domains.sh; echo "$_BASE_DIL"; ./hot_tool.sh read'
    ran = spawn("-c", commands, "bash", spaced, script=program("bash"), code=1)

    assert ran.out == f"{spaced}\nNo _hot.md found at {spaced}/{layout.HOT}\n"


def test_with_no_vault_a_library_says_so_and_gives_no_relative_folder(spaced, program):
    commands = """. "$1/domains.sh"; . "$1/registry.sh"
        resolve_domain work || echo "${TASK_DIR:-unset}"; registry_slug_exists x"""
    env = {"DOMAIN_REGISTRY": str(spaced / layout.DOMAIN_REGISTRY)}

    ran = spawn("-c", commands, "bash", SCRIPTS / "lib", script=program("bash"), env=env, code=1)

    assert (ran.out, ran.err.count("set BASE_DIL to your vault\n")) == ("unset\n", 2)
