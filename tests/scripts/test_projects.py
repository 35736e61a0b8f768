"""create_project and `dil project`."""

import pytest

from dil.vault import layout
from tests.helpers import ACTIVE, snapshot, write

GARDEN = ("create_project", "--slug", "garden", "--name", "Garden", "--domain", "personal")


def test_a_row_goes_into_the_table_in_the_order_of_its_header(script, root, monkeypatch):
    monkeypatch.setenv("USER", "ana")
    table = "| Name | slug | owner | description |\r\n|---|---|---|---|\r\n"
    below = "\r\nProse.\r\n| Stray | stray | x | y |\r\n"
    registry = write(root, layout.PROJECT_REGISTRY, table + below)
    args, row = (*GARDEN, "--description", "a | b"), r"| Garden | garden | ana | a \| b |"

    assert script(*args, "--dry-run").out == f"DRY RUN — would append to {registry}:\n{row}\n"
    assert script(*args).out == f"Created project: garden\nRegistry: {registry}\n"

    assert registry.read_bytes().decode() == f"{table}{row}\r\n{below}"
    assert "already exists" in script(*GARDEN, "--slug", "stray", code=1).err
    assert "no column 'aliases'" in script(*GARDEN, "--slug", "b", "--aliases", "c", code=1).err


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("--name", ""), "--name is required"),
        ((), "project slug 'garden' already exists in registry"),
        (("--slug", "b", "--parent", "x"), "parent project 'x' not found in registry"),
        (("--slug", "b", "--domain", "x"), "domain 'x' not found in domain_registry.json"),
        (("--slug", "B b"), "invalid slug 'B b'. It must match ^[a-z0-9][a-z0-9._-]*$."),
        (
            ("--slug", "b", "--status", "x"),
            "invalid status 'x'. It must be one of active, paused, done, retired, archived.",
        ),
        (
            ("--slug", "b", "--aliases", "Yard"),
            "'Yard' already names the project 'garden'. Choose another name.",
        ),
    ],
)
def test_a_refused_project(script, refused, args, message):
    script(*GARDEN, "--aliases", "yard")

    assert refused(*GARDEN, *args, code=1) == f"ERROR: {message}"


def test_only_dil_makes_a_missing_registry(cli, refused, root):
    (registry := root / layout.PROJECT_REGISTRY).unlink()

    assert refused(*GARDEN, code=1) == f"ERROR: project registry not found: {registry}"
    cli("project", "add", "garden")
    assert cli.json("project", "list")["total"] == 1


def test_an_alias_and_a_repository_both_lead_to_the_project(cli, script, add, root, home):
    cli("project", "add", "house", "--alias", "Home")
    cli(
        "project",
        "add",
        "garden",
        "--aliases",
        "yard,plants",
        "--parent",
        "home",
        "--repo-path",
        ".",
    )

    add("--project", "Yard")
    cli("task", "add", "Weed")

    for task in ("DIL-1100", "DIL-1101"):
        assert "\nproject: garden\n" in (root / ACTIVE / f"{task}.md").read_text()
    assert script("task_tool", "search", "--project", "plants", "--count").out == "2\n"
    garden = cli.json("project", "list")["projects"][1]
    assert (garden["parent"], garden["repo_path"]) == ("house", str(home))
    assert f"also yard, plants; part of house; in {home}" in cli("project", "list").out


def test_finding_puts_the_likeliest_first(cli):
    cli("project", "add", "billing-api", "--aliases", "payments", "--domain", "work")
    cli("project", "add", "api-docs", "--status", "paused", "--anchor-task", "DIL-7")
    cli("project", "add", "on-call", "--domain", "work")

    def slugs(*args):
        return [project["slug"] for project in cli.json("project", *args)["projects"]]

    assert slugs("find", "PAY") == ["billing-api"]
    assert slugs("find", "work on the API docs") == ["api-docs"]
    assert slugs("find", "api") == ["billing-api", "api-docs"]
    assert slugs("find", "unicorn") == []
    assert slugs("list", "--domain", "work") == ["billing-api", "on-call"]
    assert slugs("list", "--status", "paused") == ["api-docs"]


def test_dil_refuses_a_duplicate_with_3_and_bad_input_with_2(cli, root):
    cli("project", "add", "garden")
    before = snapshot(root)

    cli("project", "add", "garden", code=3)
    cli("project", "add", "b", "--anchor-task", "soon", code=2)
    cli("project", "add", "b", "--dry-run")

    assert snapshot(root) == before
