"""hot_tool, dil_search and identify_agent."""

import json
import re

import pytest

from dil.vault import layout
from tests.helpers import edit, write

TS = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"


def timeless(text):
    return re.sub(TS, "TS", text)


def test_without_a_hot_file(script, refused, root):
    assert script("hot_tool", "read", code=1).out == f"No _hot.md found at {root}/{layout.HOT}\n"
    assert script("hot_tool", "status", code=1).out == "NO_HOT | no _hot.md found\n"
    append = ("append", "--section", "S", "--content", "C")
    for args in (append, append[:3], ("write",), ("write", "--file", "gone"), ("burn",), ()):
        assert refused("hot_tool", *args, code=1).startswith("Error: ")


def test_the_hot_state_is_written_read_and_written_back(script, monkeypatch):
    monkeypatch.setenv("AGENT_NAME", "bob")

    ran = script("hot_tool", "--model", "m1", "write", stdin="## Doing\nRouter.\n")
    text = script("hot_tool", "read").out

    assert timeless(ran.out) == "OK | _hot.md updated | TS | bob | laptop\n"
    assert timeless(text) == (
        "---\ntitle: Session Hot State\nupdated: TS\nsession_agent: bob\nsession_machine: laptop\n"
        "session_model: m1\n---\n\n# Hot State — Last Session End\n\n## Doing\nRouter.\n"
    )
    script("hot_tool", "write", "--agent", "eve", stdin=text)
    assert timeless(script("hot_tool", "status").out) == "TS | eve | laptop | unknown\n"
    assert script("hot_tool", "read").out.partition("\n---\n")[2] == text.partition("\n---\n")[2]


def test_appending_goes_to_the_end_of_a_section_and_spares_the_body(script, root):
    assert timeless(script("hot_tool", "clear").out) == "OK | _hot.md cleared | TS\n"
    edit(root, layout.HOT, "None.", "updated: by hand")

    script("hot_tool", "append", "--section", "In/out", "--content", "- a/b")
    ran = script("hot_tool", "append", "--section", "Pending Responses", "--content", "| a | b |")

    text = (root / layout.HOT).read_text()
    assert timeless(ran.out) == "OK | appended to 'Pending Responses' | TS\n"
    assert text.endswith("| --- | --- | --- | --- |\n| a | b |\n\n## In/out\n- a/b\n")
    assert "## What We Were Doing\n" in text
    assert "## Next Immediate Actions\nupdated: by hand\n" in text


@pytest.mark.parametrize("text", ["## A\r\nsaved on Windows\r\n", "## A\nno line end"])
def test_the_state_is_read_with_nothing_added(script, root, text):
    write(root, "_shared/_hot.md", text)

    assert script("hot_tool", "read").out == text.replace("\r", "")


@pytest.fixture
def found(script, add, root):
    """The names of the files that a search for `router` finds, in a vault with many."""
    for path in (
        "laptop/codex/lessons/own.md",
        "server/carol/lessons/far.md",
        "_shared/rules/rule.md",
        "_shared/lessons/archived-mail.md",
        "laptop/codex/lessons/archived/old.md",
        "_shared/_trash/_shared/lessons/trashed.md",
        "_shared/domains/personal/tasks/archived/2020/DIL-1.md",
    ):
        write(root, path, "The router is in the hall.\n")
    add(title="Buy a router")
    add("--status", "done", title="Sell the router")
    add("--domain", "work", "--task-id", "OPS-1", title="Patch the router")

    def search(*args):
        results = json.loads(script("dil_search", "router", "--json", *args).out)["results"]
        return " ".join(sorted(hit["path"].rpartition("/")[2][:-3] for hit in results))

    return search


def test_scopes_domains_and_statuses_narrow_a_search(found):
    assert found() == "DIL-1100 OPS-1 archived-mail far own rule"
    assert found("--scope", "memory") == "archived-mail own rule"
    assert found("--scope", "preferences", "--recall") == "rule"
    assert found("--recall", "--domain", "work") == "OPS-1 archived-mail own rule"
    assert found("--scope", "tasks", "--status", "all") == "DIL-1100 DIL-1101 OPS-1"
    assert found("--scope", "tasks", "--status", "done") == "DIL-1101"
    assert len(found("--limit", "2").split()) == 2


def test_the_whole_vault_includes_the_registries(script):
    script("create_project", "--slug", "orchard", "--name", "Orchard", "--domain", "personal")

    assert "_shared/_meta/project_registry.md" in script("dil_search", "orchard").out


def test_a_result_shows_its_matching_lines(script, root):
    write(root, "_shared/lessons/ports.md", "# Ports\n" + f"staging {'x' * 200}\n" * 7)

    text = script("dil_search", "staging unicorn", "--no-color").out
    data = json.loads(script("dil_search", "staging", "--json").out)

    lines = "".join(f"     {number}: staging {'x' * 112}\n" for number in (2, 3, 4))
    assert re.sub(r"\[\d\.\d{3}\]", "[S]", text) == (
        "Found 1 result(s) for: staging unicorn\n\n_shared/lessons/ports.md  [S]  Ports\n"
        f"{lines}  ... +4 more matches\n\n"
    )
    [hit] = data["results"]
    assert (data["query"], data["count"]) == ("staging", 1)
    assert " ".join(hit) == "path score keyword_score temporal_boost status title match_lines"
    assert (hit["keyword_score"], hit["temporal_boost"]) == (hit["score"], 1)
    assert [line["line"] for line in hit["match_lines"]] == [2, 3, 4, 5, 6]


def test_a_search_that_cannot_find_anything(script, refused):
    assert script("dil_search", "unicorn").out == "No results for: unicorn\n"
    assert refused("dil_search", code=1).startswith("usage: ")
    assert "empty" in refused("dil_search", " ", code=2)
    assert refused("dil_search", "x", "--scope", "moon", code=2) == "Unknown scope: moon"


def test_an_agent_is_identified_through_its_aliases(script, home, monkeypatch):
    def name(**variables):
        for variable, value in variables.items():
            monkeypatch.setenv(variable, str(value))
        return script("identify_agent").out

    assert name(ASSISTANT_ID="My Bot") == "my-bot\n"
    assert name(ASSISTANT_ID="Claude") == "claude-code\n"
    assert name(DIL_ALIAS_MAP=write(home, "aliases", "claude = cc\n")) == "cc\n"
    assert name(ASSISTANT_ALIAS_MAP="a:b,claude:inline") == "inline\n"


def test_an_identity_is_never_guessed(refused, home, monkeypatch):
    monkeypatch.delenv("ASSISTANT_ID")
    monkeypatch.setenv("CI_RUNNER_ID", "17")
    (home / ".claude-code").mkdir()

    assert refused("identify_agent", code=1) == "UNRESOLVED"
