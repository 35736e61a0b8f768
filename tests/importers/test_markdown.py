import shutil

import pytest
import yaml

from tests.helpers import edit, snapshot, write

TOP = "_shared/imported/notes"


@pytest.fixture
def notes(home):
    write(home, "notes/Home Network.md", "The router is in the hall. See [[Why retry?]].\n")
    write(home, "notes/ops/Why retry?.md", "\ufeff# Retries\r\n\r\nThe queue drops one in ten.\r\n")
    return home / "notes"


def test_any_agent_recalls_what_was_imported_and_links_still_lead(cli, notes):
    before = snapshot(notes)

    cli("import", "markdown", notes)

    [hit] = cli.json("recall", "router", "--assistant", "gemini")["results"]
    shown = cli.json("show", hit["path"])
    assert hit["path"] == f"{TOP}/Home Network.md"
    assert shown["fields"]["imported_from"] == str(notes / "Home Network.md")
    assert shown["links"] == {"Why retry?": f"{TOP}/ops/why-retry.md"}
    assert cli.json("show", "Retries")["body"] == "# Retries\n\nThe queue drops one in ten."
    assert snapshot(notes) == before
    assert [f for f in cli.json("doctor")["findings"] if "imported" in f["path"]] == []


def test_a_notes_own_header_survives(cli, root, home):
    header = (
        "title: Deploy: step two\ndate: 3 March 2025\ntags: '#ops #ci'\nowner: the team\n"
        "aliases:\n  - Step 2\nrating: 5\nstatus: draft\nnote: a: b\n"
    )
    write(home, "notes/two.md", f"---\n{header}---\nBody\n")

    cli("import", "markdown", home / "notes")

    fields = yaml.safe_load((root / TOP / "two.md").read_text().split("---\n")[1])
    assert (fields["title"], str(fields["date"])) == ("Deploy: step two", "2025-03-03")
    assert (fields["tags"], fields["aliases"], fields["rating"]) == (["ops", "ci"], ["Step 2"], 5)
    assert (fields["owner"], fields["original_owner"]) == ("shared", "the team")
    assert (fields["status"], fields["note"]) == ("draft", "a: b")


def test_prose_between_two_rules_is_not_taken_for_a_header(cli, home):
    write(home, "notes/a.md", "---\nAn opening remark\n\n---\nThe rest\n")

    cli("import", "markdown", home / "notes")

    assert "An opening remark" in cli.json("show", f"{TOP}/a.md")["body"]


def test_running_again_adds_nothing_whatever_became_of_either_side(cli, root, notes):
    cli("import", "markdown", notes)
    cli("forget", "Retries", "--reason", "mended")
    edit(root, f"{TOP}/Home Network.md", "hall", "attic")
    before = snapshot(root)
    moved = shutil.copytree(notes, notes.with_name("moved"))
    edit(notes, "Home Network.md", "hall", "cellar")

    assert "changed since" in cli("import", "markdown", notes).out
    assert cli.json("import", "markdown", moved)["imported"] == []
    assert snapshot(root) == before


def test_a_dry_run_lists_the_notes_and_writes_nothing(cli, root, notes):
    before = snapshot(root)

    assert len(cli.json("import", "markdown", notes, "--dry-run")["imported"]) == 2
    assert snapshot(root) == before


def test_whatever_is_skipped_is_listed_with_its_cause(cli, home, notes):
    causes = {
        "photo.png": (b"\x89PNG", "not Markdown"),
        ".obsidian": (b"{}", "hidden"),
        "latin.md": (b"caf\xe9", "not UTF-8"),
        "empty.md": (b"\n", "empty"),
        "key.md": (b"ghp_" + b"a1" * 18, "a GitHub token"),
        "merge.md": (b"<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", "conflict markers"),
        "a (Conflicted copy desk 202701050915).md": (b"x", "conflict copy"),
    }
    for name, (content, _) in causes.items():
        write(notes, name, content)
    (notes / "outside.md").symlink_to(write(home, "private.md", "Private"))

    result = cli.json("import", "markdown", notes)

    reasons = {skip["source"]: skip["reason"] for skip in result["skipped"]}
    for name, (_, cause) in causes.items():
        assert cause in reasons[str(notes / name)]
    assert "leads out" in reasons[str(notes / "outside.md")]
    assert len(result["imported"]) == 2


def test_names_never_clash_with_each_other_or_with_the_vaults_own(cli, home):
    names = ["Router.md", "ROUTER.markdown", "CON.md", "🚀.md", "x" * 200 + ".md"]
    for number, name in enumerate([*names, "handoffs/change_log.md", "a.markdown", "a.md/b.md"]):
        write(home, f"notes/{name}", f"Finding {number}")

    paths = [note["path"] for note in cli.json("import", "markdown", home / "notes")["imported"]]

    assert len({path.lower() for path in paths}) == 8
    assert all(len(path.rpartition("/")[2].encode()) <= 120 for path in paths)
    assert f"{TOP}/CON.md" not in paths
    assert len(cli.json("recall", "Finding", "--limit", "0")["results"]) == 8


def test_the_vault_is_never_imported_into_itself(cli, root):
    write(root.parent, "plan.md", "A plan")

    assert "in the vault already" in cli("import", "markdown", root / "_shared", code=2).err
    [note] = cli.json("import", "markdown", root.parent, "--own")["imported"]
    assert note["path"].startswith("laptop/codex/imported/")


def test_a_folder_called_archive_is_not_taken_for_the_vaults_archive(cli, home):
    write(home, "archive/plan.md", "Buy a zeppelin")

    cli("import", "markdown", home / "archive")

    assert len(cli.json("recall", "zeppelin")["results"]) == 1


def test_equal_files_in_two_folders_are_two_notes_and_each_is_known_again(cli, home):
    for server in ("alpha", "beta"):
        write(home, f"notes/{server}/status.md", "Patched.\n")

    first = cli.json("import", "markdown", home / "notes")
    edit(home, "notes/beta/status.md", "Patched", "Retired")
    second = cli.json("import", "markdown", home / "notes")

    paths = [f"{TOP}/alpha/status.md", f"{TOP}/beta/status.md"]
    assert [note["path"] for note in first["imported"]] == paths
    assert second["imported"] == []
    assert all(path in s["reason"] for path, s in zip(paths, second["skipped"], strict=True))


def test_a_faulty_source_is_listed_with_its_line_and_a_remedy_that_reaches_it(cli, home):
    write(home, "notes/twice.md", "---\nsize: 1\nsize: 2\n---\nText\n")

    [skipped] = cli.json("import", "markdown", home / "notes")["skipped"]

    assert skipped["reason"].startswith("Line 3 gives 'size' two values")
    assert "reconcile" not in skipped["reason"]
