"""create_memory, memory_tool, remove_memory and the notebook."""

import os
import shutil

import pytest

from dil import clock
from tests.helpers import snapshot, write

NOTE = "laptop/codex/decisions/use-tabs.md"
INDEX, LOG = "laptop/codex/_meta/vault_index.md", "laptop/codex/handoffs/change_log.md"
TABS = ("--type", "decision", "--title", "Use tabs")
REMOVE = ("remove_memory", "--file", NOTE, "--reason", "old")
BODY = "status: active\nowner: someone\nupdated: never"
ENTRY = ("create_engineering_notebook_entry", "--title", "Retry storm", "--project", "billing")
SECTIONS = ("--summary", 'No "backoff".', "--findings", r"One\nTwo", "--evidence", "Depth 40,000")


@pytest.fixture
def note(script, root):
    """A note whose text looks like a header."""
    script("create_memory", *TABS, stdin=BODY)
    return root / NOTE


def test_a_note_has_the_original_header_and_its_rows(script, root):
    ran = script("create_memory", *TABS, "--tags", "style, go", stdin="Because.\n")

    today = clock.local_today()
    assert (ran.out, ran.err) == (f"Memory created: {root}/{NOTE}\n", "")
    assert (root / NOTE).read_text() == (
        f'---\ntitle: "Use tabs"\ndate: {today}\nmachine: laptop\nassistant: codex\n'
        "category: decisions\nmemoryType: decision\npriority: normal\n"
        f"tags: [clawvault, decision, style, go]\nupdated: {today}\nsource: internal\n"
        "domain: operations\nproject: clawvault\nstatus: active\nowner: codex\ndue:\n---\n\n"
        "# Use tabs\n\nBecause.\n"
    )
    assert (root / INDEX).read_text().endswith(f"| {NOTE} | Use tabs |\n")
    row = f"| codex | auto-script | {NOTE} | create | create memory via script |\n"
    assert (root / LOG).read_text().endswith(row)


def test_a_shared_note_logs_the_real_assistant(script, root):
    script("memory_tool", "create", *TABS, "--scope", "shared")

    path = "_shared/decisions/use-tabs.md"
    assert "\nowner: shared\n" in (root / path).read_text()
    row = f"| codex | memory_tool | {path} | create | create memory via memory_tool |\n"
    assert (root / "_shared/handoffs/change_log.md").read_text().endswith(row)


def test_each_form_has_its_own_dry_run(script, root):
    before = snapshot(root)

    old = script("create_memory", *TABS, "--dry-run").out.splitlines()
    new = script("memory_tool", "create", *TABS, "--dry-run", stdin="x" * 900).out

    assert old[:4] == ["--- DRY RUN ---", f"Target: {root}/{NOTE}", "Content:", "---"]
    assert old[13:15] == ["...", f"Index Entry: | {NOTE} | Use tabs |"]
    assert old[15].startswith("Change Log: | ") and old[15].endswith("via script |")
    assert len(new.removeprefix(f"--- DRY RUN ---\nTarget: {root}/{NOTE}\n")) == 501
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("args", "part"),
    [
        (("--title", "T"), "--type is required"),
        ((*TABS, "--content-file", "gone"), "Content file not found: gone"),
        ((*TABS, "--scope", "world"), "--scope must be local or shared"),
        ((*TABS, "--category", "../../x"), "cannot be a note's category"),
        ((*TABS, "--machine", "../x"), "cannot name a folder"),
    ],
)
def test_the_two_forms_differ_only_in_their_exit_code(refused, args, part):
    message = refused("create_memory", *args, code=1)

    assert message.startswith("Error: ") and part in message
    assert refused("memory_tool", "create", *args, code=2) == message


def test_no_note_is_written_for_an_unknown_assistant(refused, monkeypatch):
    monkeypatch.delenv("ASSISTANT_ID")

    assert "ASSISTANT_ID" in refused("create_memory", *TABS, code=1)


def test_no_title_overwrites_a_note_or_gives_an_empty_name(script, root):
    for title in ("Same", "Same", "Same", "备份", "🚀"):
        script("create_memory", "--type", "lesson", "--title", title)

    day = clock.local_today()
    assert set(os.listdir(root / "laptop/codex/lessons")) == {
        "same.md", f"same-{day}.md", f"same-{day}-2.md", "备份.md", "note.md"
    }  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "folder"),
    [
        ("people", "people"),
        ("observations", "observations"),
        ("reference", "reference"),
        ("x", "general"),
    ],
)
def test_the_type_names_the_folder(script, kind, folder):
    ran = script("create_memory", "--type", kind, "--title", "T")

    assert ran.out.endswith(f"/codex/{folder}/t.md\n")


def test_relocating_changes_only_the_header_and_the_note_s_own_row(script, note, root):
    script("create_memory", "--type", "lesson", "--title", "Why use-tabs.md exists")
    args, target = (
        ("memory_tool", "relocate", note, "--target-scope", "shared"),
        "_shared/decisions/use-tabs.md",
    )

    assert script(*args, "--dry-run").out == (
        f"--- DRY RUN ---\nMove: {note} -> {root}/{target}\n"
        "Patch frontmatter: machine=shared, assistant=shared, owner=shared\n"
    )
    assert script(*args).out == f"Relocated: {NOTE} -> {target}\n"

    text, index = (root / target).read_text(), (root / INDEX).read_text()
    assert "\nmachine: shared\nassistant: shared\n" in text and text.endswith(f"{BODY}\n")
    assert NOTE not in index and "Why use-tabs.md exists" in index
    row = f"| memory_tool | {target} | relocate | relocated from {NOTE} |"
    assert row in (root / "_shared/handoffs/change_log.md").read_text()


def test_a_refused_relocation(refused, note, root, home):
    def message(file, scope="shared"):
        return refused("memory_tool", "relocate", file, "--target-scope", scope, code=2)

    assert message("gone.md") == "Error: source file not found: gone.md"
    assert "outside the vault" in message(write(home, "x.md", note.read_text()))
    assert "has no frontmatter" in message(write(root, "laptop/codex/bare.md", "text"))
    assert "is in laptop/codex already" in message(NOTE, "laptop/codex")
    assert "needs approval" in message(NOTE, "server/carol")
    for scope in ("laptop", "a/b/c", "../x", "_shared/_meta"):
        assert message(NOTE, scope).startswith("Error: ")


def test_replacing_a_shared_note_needs_force_and_approval(
    script, cli, refused, note, root, monkeypatch
):
    script("memory_tool", "create", *TABS, "--scope", "shared", stdin="The first.")
    target = root / "_shared/decisions/use-tabs.md"
    args = ("memory_tool", "relocate", NOTE, "--target-scope", "shared")

    assert f"target already exists: {target}" in refused(*args, code=2)
    assert "needs approval" in refused(*args, "--force", code=2)
    monkeypatch.setenv("DIL_APPROVED_BY", "ana")
    script(*args, "--force")

    assert BODY in target.read_text() and not note.exists()
    assert "The first." in (root / "_shared/_trash/_shared/decisions/use-tabs.md").read_text()
    cli("undo", "--approved-by", "ana")
    assert "The first." in target.read_text() and BODY in note.read_text()


def test_a_note_goes_to_the_trash_and_comes_back_with_its_rows(script, note, root):
    text = note.read_text()

    assert script(*REMOVE).out == (
        f"Moving memory note {NOTE} to _shared/_trash/...\nMoved to _shared/_trash/{NOTE}\nDone.\n"
    )
    assert BODY in (root / "_shared/_trash" / NOTE).read_text()
    assert NOTE not in (root / INDEX).read_text()
    ran = script("remove_memory", "--restore", "--file", NOTE)

    assert ran.out == f"Restored {NOTE} to original location\nDone.\n"
    assert note.read_text() == text
    assert f"| {NOTE} | Use tabs |" in (root / INDEX).read_text()
    actions = [row.split(" | ")[4] for row in (root / LOG).read_text().splitlines()[-2:]]
    assert actions == ["retire", "restore"]


def test_a_removal_makes_a_missing_index_and_log(script, note, root):
    (root / INDEX).unlink()
    (root / LOG).unlink()

    script(*REMOVE)
    script("remove_memory", "--restore", "--file", NOTE)

    assert NOTE in (root / INDEX).read_text()
    assert f"| {NOTE} | retire | old |" in (root / LOG).read_text()


def test_neither_trashing_nor_restoring_overwrites(script, note, root):
    script(*REMOVE)
    script("create_memory", *TABS, stdin="second")
    script(*REMOVE)
    script("create_memory", *TABS, stdin="third")

    out = script("remove_memory", "--restore", "--file", NOTE).out

    assert out.startswith(f"Restored {NOTE} to laptop/codex/decisions/use-tabs-")
    assert len(list(root.rglob("use-tabs*.md"))) == 3
    assert "third" in note.read_text()


def test_retiring_and_deleting(script, note, root):
    assert script(*REMOVE, "--retire").out == f"Retiring memory note {NOTE}...\nDone.\n"
    text = note.read_text()
    assert "\nstatus: retired\n" in text and BODY in text and text.endswith("**Reason**: old\n")

    ran = script(*REMOVE, "--permanent")

    assert ran.out == f"Performing permanent deletion for {NOTE}...\nDone.\n"
    assert not list(root.rglob("use-tabs*"))
    assert (root / LOG).read_text().endswith(f"| auto-script | {NOTE} | delete | old |\n")


@pytest.mark.parametrize("mode", [(), ("--retire",), ("--permanent",)])
def test_a_dry_removal_says_what_it_would_do(script, note, root, mode):
    before = snapshot(root)

    assert script(*REMOVE, *mode, "--dry-run").out.startswith("Would ")
    assert snapshot(root) == before


def test_a_refused_removal(refused, root, tmp_path):
    def message(*args):
        return refused("remove_memory", *args, code=1)

    outside = write(tmp_path, "x.md", "mine")
    assert message("--file", NOTE) == "Error: --file and --reason are required."
    assert message(*REMOVE[1:]) == f"Error: File not found at {root}/{NOTE}"
    in_trash = f"Error: File not found in trash at {root}/_shared/_trash/{NOTE}"
    assert message("--restore", "--file", NOTE) == in_trash
    assert "outside the vault" in message("--file", "../x.md", "--reason", "r", "--permanent")
    assert "only one of" in message(*REMOVE[1:], "--retire", "--permanent")
    assert outside.exists()


def test_pruning_takes_only_old_files_and_spares_gitkeep(script, root):
    shutil.rmtree(root / "_shared/_trash", ignore_errors=True)
    assert script("remove_memory", "--prune-trash").out == "No trash directory found.\nDone.\n"
    for name in ("a/old.md", ".gitkeep"):
        os.utime(write(root, f"_shared/_trash/{name}", "text"), (0, 0))
    write(root, "_shared/_trash/new.md", "text")

    assert script("remove_memory", "--prune-trash", "--dry-run").out.startswith("Would prune 1 ")
    ran = script("remove_memory", "--prune-trash")

    assert ran.out == "Pruned 1 files older than 30 days from _shared/_trash/\nDone.\n"
    left = {path.name for path in (root / "_shared/_trash").rglob("*") if path.is_file()}
    assert left == {".gitkeep", "new.md"}


def test_a_notebook_entry(script, refused, root, home):
    path = f"_shared/engineering-notebook/retry-storm-{clock.local_today()}.md"
    row, index = f"| {path} | Retry storm | shared |", root / "_shared/_meta/vault_index.md"
    appendix = write(home, "log.txt", r"C:\new")
    args = (
        *ENTRY,
        *SECTIONS,
        "--entry-type",
        "incident",
        "--tags",
        "x",
        "--content-file",
        appendix,
    )

    preview, ran = script(*args, "--dry-run"), script(*args)

    text = (root / path).read_text()
    assert preview.out == f"Target: {root}/{path}\n\n{text}\nIndex entry: {row}\n"
    assert ran.out == f"Created engineering notebook entry: {root}/{path}\nIndexed in: {index}\n"
    assert "\npriority: notable\ntags: [engineering-notebook, incident, billing, x]\n" in text
    assert text.endswith(
        'due:\nentry_type: incident\nsummary: "No \\"backoff\\"."\n---\n\n# Retry storm\n\n'
        '## Summary\nNo "backoff".\n\n## Context\n-\n\n## Findings\nOne\nTwo\n\n'
        "## Evidence\nDepth 40,000\n\n## Interpretation\n-\n\n## Open Questions\n-\n\n"
        "## Follow-up\n-\n\n## Appendix\nC:\\new\n"
    )
    assert index.read_text().endswith(f"{row}\n")
    assert refused(*args, code=2) == f"ERROR: target file already exists: {root}/{path}"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (SECTIONS[:4], "--evidence is required"),
        (
            (*SECTIONS, "--source", "x"),
            "--source must be one of internal, user-directive, external",
        ),
        ((*SECTIONS, "--content-file", "gone"), "content file not found: gone"),
    ],
)
def test_a_refused_notebook_entry(refused, args, message):
    assert refused(*ENTRY, *args, code=2) == f"ERROR: {message}"
