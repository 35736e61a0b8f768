import hashlib

import pytest
import yaml
from jsonschema import validate

from dil.vault.schemas import schema
from tests.helpers import edit, snapshot, write

OWN = "laptop/codex"
NOTE = f"{OWN}/observations/deploy-day.md"


def remember(cli, title="Deploy day", text="We deploy on Tuesdays.", *more):
    return cli.json("remember", title, "--text", text, *more)


def test_a_note_comes_with_proof_an_index_row_and_a_log_row(cli, root):
    receipt = remember(cli)["receipt"]

    assert [proof["path"] for proof in receipt] == [
        NOTE,
        f"{OWN}/_meta/vault_index.md",
        f"{OWN}/handoffs/change_log.md",
    ]
    for proof in receipt:
        assert proof["sha256"] == hashlib.sha256((root / proof["path"]).read_bytes()).hexdigest()
    assert "We deploy on Tuesdays." in receipt[0]["excerpt"]
    assert f"| {NOTE} | Deploy day |" in (root / receipt[1]["path"]).read_text()
    assert f"| codex | unknown | {NOTE} | create |" in (root / receipt[2]["path"]).read_text()


def test_every_file_that_we_write_fits_its_schema(cli, root):
    remember(cli, "A: b", "text", "--pin", "--tags", "no,12:30")
    cli("promote", "A: b")
    first = cli.json("task", "add", "One", "--due", "2027-02-03")["id"]
    cli("task", "add", "Two", "--parent", first, "--blocked-by", first)
    cli("brief", "--save")

    pages = [path for path in root.rglob("*.md") if path.parent != root]
    assert len(pages) > 10
    for path in pages:
        header = yaml.load(path.read_text().split("---\n")[1], yaml.BaseLoader)
        validate(header, schema("task" if "task_id" in header else "note"))
    registry = yaml.safe_load((root / "_shared/_meta/domain_registry.json").read_text())
    validate(registry, schema("domain-registry"))


def test_the_same_title_and_text_twice_gives_one_note_even_after_a_promotion(cli, root):
    remember(cli)
    before = snapshot(root)
    assert (
        "Already remembered"
        in cli("remember", "Deploy day", "--text", "We deploy on Tuesdays.\n").out
    )
    assert snapshot(root) == before

    shared = cli.json("promote", "Deploy day")["path"]
    assert remember(cli)["path"] == shared


def test_remembering_again_with_a_pin_pins_the_note(cli, root):
    remember(cli)
    assert remember(cli, "Deploy day", "We deploy on Tuesdays.", "--pin")["outcome"] == "updated"
    assert "pinned: true\n" in (root / NOTE).read_text()


def test_the_same_title_with_other_text_gives_further_notes_that_point_to_the_first(cli):
    paths = [remember(cli, text=text) for text in ("one", "two", "three")]

    assert [result["same_title"] for result in paths] == [None, NOTE, NOTE]
    assert paths[2]["path"].endswith("-2.md")
    assert cli.json("show", NOTE)["backlinks"] == sorted(r["path"] for r in paths[1:])
    assert NOTE in cli("amend", "Deploy day", "--text", "x", code=2).err


@pytest.mark.parametrize(
    ("kind", "folder"),
    [
        ("decision", "decisions"),
        ("observations", "observations"),
        ("people", "people"),
        ("reference", "reference"),
        ("recipe", "general"),
    ],
)
def test_the_type_picks_the_folder(cli, kind, folder):
    assert remember(cli, "T", "x", "--type", kind)["path"] == f"{OWN}/{folder}/t.md"


def test_amending_a_section_leaves_the_rest_and_ignores_headings_in_code(cli, root):
    remember(cli, text="## Why\n\nold\n```\n## When\n```\n\n## When\nTuesday")

    cli("amend", "Deploy day", "--section", "why", "--text", "new")

    assert (root / NOTE).read_text().endswith("# Deploy day\n\n## Why\n\nnew\n\n## When\nTuesday\n")
    assert "Why, When" in cli("amend", NOTE, "--section", "Where", "--text", "x", code=2).err


def test_links_to_a_promoted_note_keep_working(cli, root):
    remember(cli)
    remember(cli, "Release", f"See [[{NOTE.removesuffix('.md')}|the day]] and [[deploy-day#When]].")

    shared = cli.json("promote", NOTE)["path"]

    assert shared == "_shared/observations/deploy-day.md"
    assert set(cli.json("show", "Release")["links"].values()) == {shared}
    assert cli.json("show", NOTE)["backlinks"] == [f"{OWN}/observations/release.md"]
    assert NOTE not in (root / OWN / "_meta/vault_index.md").read_text()
    assert shared in (root / "_shared/_meta/vault_index.md").read_text()


def test_a_promotion_never_overwrites_a_shared_namesake(cli, root):
    first = remember(cli, "Deploy day", "Mondays.", "--shared")["path"]
    second = cli.json("promote", remember(cli)["path"])["path"]
    assert "Mondays." in (root / first).read_text()
    assert "Tuesdays." in (root / second).read_text()


def test_a_forgotten_note_comes_back_as_it_was(cli, root):
    remember(cli)
    before = (root / NOTE).read_bytes()

    cli("forget", "Deploy day", "--reason", "out of date")
    assert cli.json("recall", "deploy")["results"] == []
    assert len(cli.json("recall", "deploy", "--all")["results"]) == 1
    cli("restore", "Deploy day")

    assert (root / NOTE).read_bytes() == before
    assert NOTE in (root / OWN / "_meta/vault_index.md").read_text()


def test_a_restored_note_does_not_overwrite_its_successor(cli, root):
    remember(cli)
    cli("forget", NOTE, "--reason", "r")
    remember(cli, text="Fridays.")

    restored = cli.json("restore", NOTE)["path"]

    assert "Fridays." in (root / NOTE).read_text()
    assert "Tuesdays." in (root / restored).read_text()


def test_permanent_removal_leaves_the_text_nowhere_on_this_machine(cli, root, tmp_path):
    remember(cli, "Diary", "zanzibar one")
    cli("amend", "Diary", "--text", "zanzibar two")
    cli("recall", "zanzibar")

    cli("forget", "Diary", "--reason", "private", "--permanent")

    assert [p for p in tmp_path.rglob("*") if p.is_file() and b"zanzibar" in p.read_bytes()] == []


def test_shared_and_foreign_notes_change_only_with_a_logged_approval(cli, root):
    shared = remember(cli, "Rule", "x", "--shared")["path"]
    foreign = remember(cli, "Theirs", "x", "--assistant", "opencode")["path"]
    before = snapshot(root)

    for command in (
        ("amend", shared, "--text", "y"),
        ("forget", shared, "--reason", "r", "--permanent"),
        ("amend", foreign, "--text", "y"),
        ("forget", foreign, "--reason", "r"),
        ("promote", foreign),
    ):
        assert cli.json(*command, code=1)["error"]["code"] == "approval-needed"
    assert snapshot(root) == before

    cli("amend", shared, "--text", "y", "--approved-by", "the owner")
    assert "approved by the owner" in (root / "_shared/handoffs/change_log.md").read_text()


def test_a_credential_is_refused_without_being_repeated(cli, root):
    token = "ghp_" + "a1B2" * 9
    before = snapshot(root)

    refusal = cli("remember", "Access", "--text", f"first\nuse {token}", code=1).err

    assert "Line 2" in refusal and "GitHub" in refusal and token not in refusal
    assert snapshot(root) == before
    cli("remember", "Access", "--text", "The GitHub token is in the keychain.")
    cli("remember", "Fixture", "--text", token, "--allow-secret")


@pytest.mark.parametrize(
    "command",
    [
        ("remember", " "),
        ("remember", "two\nlines"),
        ("remember", "T", "--category", "../../x"),
        ("remember", "T", "--file", "missing.md"),
        ("remember", "T", "--assistant", "../x"),
        ("show", "../../etc/passwd.md"),
        ("forget", "nothing", "--reason", "r"),
        ("forget", "_shared/_meta/task_index.md", "--reason", "r"),
    ],
)
def test_bad_input_names_cause_and_remedy_and_changes_nothing(cli, root, command):
    before = snapshot(root)
    error = cli.json(*command, code=2)["error"]
    assert error["message"] and error["remedy"]
    assert snapshot(root) == before


def test_a_dry_run_changes_nothing(cli, root):
    before = snapshot(root)
    assert remember(cli, "Deploy day", "x", "--dry-run")["path"] == NOTE
    assert snapshot(root) == before


def test_the_faulty_notes_of_the_original_are_found_and_can_be_promoted(cli, root):
    remember(cli)
    edit(root, NOTE, '"Deploy day"', '"Deploy: run "migrate" first"')
    write(
        root, f"{OWN}/lessons/.md", '---\ntitle: "备份计划"\ncategory: lessons\n---\n\n明天迁移\n'
    )

    assert cli.json("recall", "migrate")["results"][0]["title"] == 'Deploy: run "migrate" first'
    assert cli.json("promote", "备份计划")["path"] == "_shared/lessons/备份计划.md"
