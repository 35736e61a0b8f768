"""garden-shop/ was made with Backlog.md's own command line; its make.sh says how."""

import shutil
from pathlib import Path

import pytest

from tests.helpers import edit, snapshot, write

CHECKOUT_TASK = "backlog/tasks/task-1 - Checkout-take-card-payments.md"


@pytest.fixture
def shop(tmp_path):
    return shutil.copytree(Path(__file__).parent / "garden-shop", tmp_path / "shop")


def task(shop, number, title="Extra", lines=""):
    header = f"id: TASK-{number}\ntitle: {title}\ncreated_date: '2026-05-01 09:00'\n{lines}"
    write(shop, f"backlog/tasks/task-{number} - {title}.md", f"---\n{header}\n---\n")


def test_a_project_arrives_with_its_fields_and_references(cli, shop):
    before = snapshot(shop)

    cli("import", "backlog", shop, "--project", "shop")

    shown = cli.json("show", "TASK-1")
    wanted = {
        "title": "Checkout: take card payments",
        "status": "todo",
        "priority": "high",
        "owner": "codex",
        "project": "shop",
        "due": "2027-02-03",
        "work_type": "feature",
        "tags": ["task", "personal", "payments", "web"],
        "blocked_by": ["DIL-1103"],
        "previous_ids": ["TASK-1"],
        "imported_from": str(shop / CHECKOUT_TASK),
        "backlog_references": ["https://example.com/payments"],
    }
    assert {key: shown["fields"][key] for key in wanted} == wanted
    assert "- [x] A test card is accepted\n- [ ] A declined card shows the reason" in shown["body"]
    assert "Cash only loses sales." in shown["body"]
    assert "Start with the sandbox." in shown["body"]
    assert "<!--" not in shown["body"]
    child, receipts, bug, completed = (
        cli.json("show", old)["fields"] for old in ("TASK-1.1", "TASK-2", "TASK-3", "TASK-5")
    )
    assert (child["parent_task_id"], child["status"]) == ("DIL-1100", "done")
    assert (receipts["status"], receipts["blocked_by"]) == ("in_progress", ["DIL-1100", "DIL-1101"])
    assert [agent["id"] for agent in receipts["agents"]] == ["claude-code", "codex"]
    assert (bug["task_id"], bug["subcategory"]) == ("DIL-1103", "Spring opening")
    assert completed["status"] == "done"
    cli("validate")
    assert cli.json("task", "add", "Next")["id"] == "DIL-1105"
    assert snapshot(shop) == before


def test_every_file_is_imported_or_listed_with_a_reason(cli, shop):
    result = cli.json("import", "backlog", shop)

    sources = [entry["source"] for entry in result["imported"] + result["skipped"]]
    assert sorted(sources) == sorted(map(str, shop.rglob("*.md")))
    reasons = {Path(skip["source"]).name: skip["reason"] for skip in result["skipped"]}
    assert "draft" in reasons["draft-1 - Gift-cards.md"]
    assert "archived" in reasons["task-4 - Sell-seeds-by-weight.md"]


def test_a_dry_run_foretells_the_ids_and_writes_nothing(cli, root, shop):
    before = snapshot(root)
    foretold = cli.json("import", "backlog", shop, "--dry-run")["imported"]

    assert snapshot(root) == before
    assert cli.json("import", "backlog", shop)["imported"] == foretold


def test_a_second_run_adds_nothing_though_a_task_was_renamed_or_the_project_moved(cli, root, shop):
    cli("import", "backlog", shop)
    before = snapshot(root)
    moved = shutil.copytree(shop, shop.with_name("moved"))
    edit(shop, CHECKOUT_TASK, "take card payments", "cards")
    (shop / CHECKOUT_TASK).rename(shop / "backlog/completed/task-1 - Checkout-cards.md")

    for folder in (shop, shop / "backlog", moved):
        assert "Already imported as DIL-1100" in cli("import", "backlog", folder).out

    assert snapshot(root) == before


def test_a_later_task_can_depend_on_one_that_came_earlier(cli, shop):
    cli("import", "backlog", shop)
    task(shop, 9, lines="dependencies: [task-003]")

    [brought] = cli.json("import", "backlog", shop)["imported"]

    assert cli.json("show", brought["id"])["fields"]["blocked_by"] == ["DIL-1103"]


def test_two_projects_keep_their_own_references(cli, tmp_path):
    for name in ("a", "b"):
        task(tmp_path / name, 1, f"First of {name}")
        task(tmp_path / name, 2, f"Second of {name}", "dependencies: [TASK-1]")
        cli("import", "backlog", tmp_path / name)

    assert cli.json("show", "Second of b")["fields"]["blocked_by"] == ["DIL-1102"]


def test_references_that_cannot_hold_are_named_and_the_ledger_stays_valid(cli, tmp_path):
    task(tmp_path, 1, lines="dependencies: [TASK-2, TASK-77]")
    task(tmp_path, 2, lines="dependencies: [TASK-1]\nparent_task_id: TASK-2")

    out = cli("import", "backlog", tmp_path).out

    assert "Left TASK-77 out of its dependencies" in out
    assert out.count("it closes a cycle") == 2
    cli("validate")


def test_columns_of_a_projects_own_naming_count_by_their_place(cli, tmp_path):
    columns = ["Ideas", "To Do", "In Review", "Blocked", "Shipped"]
    config = f'statuses: {columns}\nbacklog_directory: "plan/backlog"\n'
    write(tmp_path, "shop/backlog.config.yml", config)
    for number, column in enumerate(columns, 1):
        task(tmp_path / "shop/plan", number, lines=f"status: {column}")

    cli("import", "backlog", tmp_path / "shop")

    fields = [cli.json("show", f"TASK-{number}")["fields"] for number in range(1, 6)]
    assert [f["status"] for f in fields] == ["todo", "todo", "in_progress", "blocked", "done"]
    assert fields[2]["backlog_status"] == "In Review"
    assert fields[2]["created_at"] == "2026-05-01T09:00:00Z"


def test_one_bad_task_does_not_stop_the_others(cli, root, tmp_path):
    key = "ghp_" + "a1" * 18
    task(tmp_path, 1, "Good")
    task(tmp_path, 2, "Leaky", f"token: {key}")
    write(tmp_path, "backlog/tasks/task-3 - Latin.md", b"---\nid: TASK-3\ntitle: caf\xe9\n---\n")
    write(tmp_path, "backlog/tasks/readme.md", "Tasks live here.")

    out = cli("import", "backlog", tmp_path).out

    assert "Imported 1, skipped 3." in out
    assert all(cause in out for cause in ("a GitHub token", "not UTF-8", "no id or no title"))
    assert key not in out + str(snapshot(root))


def test_a_wrong_folder_or_domain_is_refused(cli, home, shop):
    assert "not a Backlog.md project" in cli("import", "backlog", home, code=2).err
    assert "There is no folder" in cli("import", "backlog", home / "nowhere", code=2).err
    assert "automatic ids" in cli("import", "backlog", shop, "--domain", "work", code=2).err
