import json

from tests.helpers import edit, snapshot, write

CLAUDE = """\
Answer briefly.

# My rules

## Style
Use tabs.

### In Python
Spaces.

```sh
## not a heading
```

## Notes
One.

## Notes
Two.

<!-- DIL_BOOTSTRAP_START -->
## DIL
Run dil context.
<!-- DIL_BOOTSTRAP_END -->
"""


def imported(cli, *args):
    notes = cli.json("import", "agents", *args)["imported"]
    return [cli.json("show", note["path"]) for note in notes]


def test_each_section_becomes_a_note_that_names_its_source(cli, home):
    source = write(home, ".claude/CLAUDE.md", CLAUDE)

    notes = imported(cli)

    titles = [note["title"] for note in notes]
    assert titles == ["CLAUDE.md of claude-code", "Style", "Notes", "Notes"]
    assert notes[1]["body"].endswith("Spaces.\n\n```sh\n## not a heading\n```")
    assert notes[1]["fields"]["imported_from"] == f"{source}#Style"
    assert "dil context" not in json.dumps(notes)
    assert source.read_text() == CLAUDE


def test_the_files_of_every_host_are_found(cli, home):
    paths = [
        *(".claude/CLAUDE.md", ".claude/projects/-src-shop/memory/MEMORY.md", "moved/MEMORY.md"),
        *(".codex/AGENTS.md", ".codex/memories/raw.md", ".config/opencode/AGENTS.md"),
        *(".gemini/GEMINI.md", ".gemini/tmp/shop/memory/MEMORY.md"),
        *(f".openclaw/workspace/{name}.md" for name in ("MEMORY", "USER", "memory/2027-01-01")),
        *("shop/CLAUDE.md", "shop/AGENTS.md", "shop/.cursor/rules/style.mdc"),
    ]
    for path in paths:
        write(home, path, f"## Fact\nFrom {path}\n")
    write(home, ".claude/settings.json", '{"autoMemoryDirectory": "~/moved"}')

    bodies = {note["body"] for note in imported(cli, home / "shop")}

    assert bodies == {f"# Fact\n\nFrom {path}" for path in paths}


def test_a_section_that_two_hosts_hold_is_imported_once(cli, home):
    for path in (".claude/CLAUDE.md", ".codex/AGENTS.md"):
        write(home, path, "## Style\nUse tabs.\n")

    out = cli("import", "agents").out

    assert "Imported 1, skipped 1." in out
    assert "It says the same as" in out


def test_a_second_run_takes_only_new_sections(cli, root, home):
    write(home, ".claude/CLAUDE.md", CLAUDE)
    cli("import", "agents")
    before = snapshot(root)
    cli("import", "agents")
    assert snapshot(root) == before

    edit(home, ".claude/CLAUDE.md", "## Style", "## Notes\nThree.\n\n## Style")
    edit(home, ".claude/CLAUDE.md", "Use tabs.", "Use two spaces.")

    assert [note["body"] for note in imported(cli)] == ["# Notes\n\nThree."]


def test_a_home_with_no_hosts_says_so(cli):
    assert cli("import", "agents").out.startswith("Found nothing to import.")


def test_gemini_is_read_where_its_variable_moved_it(cli, home, monkeypatch):
    write(home, "elsewhere/.gemini/GEMINI.md", "## Style\nUse tabs.\n")
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "elsewhere"))

    assert [note["title"] for note in imported(cli)] == ["Style"]
