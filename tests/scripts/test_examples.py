"""The samples in examples/ make a valid vault, and the pages on the protocol say what is so."""

import json
import re
import shlex
import shutil

import pytest

from dil.markdown import frontmatter, tables
from dil.tasks.lifecycle import NEXT
from dil.vault import layout, schemas
from tests.helpers import ACTIVE, CHECKOUT, spawn, write

EXAMPLES = CHECKOUT / "examples"
PLACES = {
    "sample-domain-registry.json": layout.DOMAIN_REGISTRY,
    "sample-project-registry.md": layout.PROJECT_REGISTRY,
    "sample-command-registry.md": layout.COMMAND_REGISTRY,
    "sample-agent-aliases.conf": layout.ALIASES,
    "sample-task.md": f"{ACTIVE}/DIL-1100.md",
    "sample-change-log.md": layout.TASK_LOG,
    "sample-memory-note.md": "laptop/codex/decisions/guests-get-their-own-network.md",
}


def blocks(page, language):
    return "".join(re.findall(rf"(?s)```{language}\n(.*?)```", (CHECKOUT / page).read_text()))


@pytest.mark.parametrize("name", [name for name in PLACES if name.endswith(".md")])
def test_a_sample_s_header_fits_its_schema(name):
    document = frontmatter.parse((EXAMPLES / name).read_text())

    assert document.faults == []
    assert schemas.violations("task" if "task" in name else "note", document.fields) == []


def test_the_sample_registries_fit_their_schemas():
    domains = json.loads((EXAMPLES / "sample-domain-registry.json").read_text())
    rows = tables.keyed_rows((EXAMPLES / "sample-project-registry.md").read_text(), "slug")

    assert schemas.violations("domain-registry", domains) == []
    assert [schemas.violations("project", row) for _, row in rows] == [[], [], []]


def test_together_the_samples_are_a_working_vault(cli, script, root):
    for name, place in PLACES.items():
        write(root, place, (EXAMPLES / name).read_text())

    script("rebuild_task_index")

    assert script("validate_tasks").out == "Validation passed: 1 task(s), 0 warning(s)\n"
    assert cli("project", "find", "lab").out.startswith("homelab ")
    assert "pytest 2>&1 | tee_task_note ID" in cli("registry", "command", "log the tests").out
    assert script("identify_agent", "--assistant", "nightly-report").out == "housekeeper\n"
    assert "guests-get-their-own-network" in cli("show", "DIL-1100").out


def test_the_sample_instructions_name_real_commands(cli):
    text = (EXAMPLES / "project-claude-md.md").read_text()

    for command in set(re.findall(r"`dil ((?:task |project )?[a-z]+)", text)):
        assert f"usage: dil {command}" in cli(*command.split(), "--help").out


@pytest.mark.parametrize("page", ["runbooks/task-lifecycle-runbook.md", "docs/projects.md"])
def test_a_page_s_commands_run_as_written(cli, page):
    for line in blocks(page, "sh").splitlines():
        cli(*shlex.split(line, comments=True)[1:])

    assert cli.json("validate")["tasks"] > 0


def test_the_steps_for_moving_run_as_written(root, home, program):
    write(root, "_shared/scripts/validate_tasks.sh", "the original")
    (home / "src").mkdir()
    (home / "src/dil").symlink_to(CHECKOUT)
    shutil.rmtree(home / ".config")

    steps = blocks("docs/moving-from-the-original.md", "bash")
    ran = spawn("-ec", steps, script=program("bash"), env={"VAULT": str(root)})

    assert "Validation passed" in ran.out


def test_the_specification_has_the_lifecycle_that_is_enforced():
    rows = [cells for _, cells in tables.rows((CHECKOUT / "docs/spec-v1.md").read_text())][1:]

    written = {old: set(new.split(", ")) for olds, new in rows for old in olds.split(", ")}
    assert written == {old: set(new) for old, new in NEXT.items()}
