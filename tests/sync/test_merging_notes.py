import json
import os

import pytest

from dil.memory.amend import amend
from dil.memory.forget import forget
from dil.memory.promote import promote
from dil.memory.remember import Draft, remember
from dil.sync.needed import is_needed
from dil.sync.reconcile import reconcile
from dil.tasks.create import NewTask, add_task
from dil.tasks.listing import list_tasks
from dil.vault import layout, projects, registries
from tests.helpers import edit, snapshot, write
from tests.sync.machines import MARK, assert_settled

PLAN = "_shared/projects/plan.md"


@pytest.fixture
def note(vault):
    text = "## Port\n\nIt is 5432.\n\n## Steps\n\n- dump\n- [ ] restore\n\n## Owner\n\nAnn"
    return remember(vault, Draft("Database", text)).path


@pytest.mark.parametrize(
    "mark",
    [
        MARK,
        " (Conflicted copy desk 202701050915)",
        " (Conflicted copy)",
        " (conflicted copy 2027-01-05 091500)",
        " (Ann's conflicted copy 2027-01-05)",
    ],
)
def test_a_conflict_copy_is_one_flagged_record_and_merging_loses_neither_side(
    vault, root, cli, mark
):
    write(root, PLAN, "# Plan\n\nWe ship on Monday.\n")
    write(root, PLAN.replace(".md", f"{mark}.md"), "# Plan\n\nWe ship on Friday.\n")
    found = cli("recall", "ship")
    assert found.out.count("_shared/projects/plan") == 1
    assert "conflict copy" in found.err
    assert is_needed(vault)

    [finding] = cli.json("reconcile")["unresolved"]

    assert finding["path"] == PLAN
    assert "We ship on Monday." in vault.read(PLAN)
    assert "We ship on Friday." in vault.read(PLAN)
    assert not is_needed(vault)
    assert_settled(vault)


@pytest.mark.parametrize("name", ["plan 2.md", "plan-DESK.md", "plan (1).md"])
def test_a_similar_name_is_no_conflict_copy(vault, root, name):
    write(root, "plan.md", "One\n")
    write(root, name, "Two\n")

    assert reconcile(vault).changes == []


def test_a_file_that_takes_in_an_equal_copy_counts_as_saved_again(vault, root):
    plan = write(root, PLAN, "Same\n")
    os.utime(plan, (0, 0))
    copy = write(root, PLAN.replace(".md", f"{MARK}.md"), "Same\n")

    reconcile(vault)

    assert (plan.read_text(), copy.exists()) == ("Same\n", False)
    assert plan.stat().st_mtime > 0


def test_lists_ticks_tags_and_comments_are_united(vault, pair, note, meet):
    two = pair()
    edit(vault.root, note, "- [ ] restore\n", "- [x] restore\n- verify\n")
    edit(vault.root, note, "tags: [observation]", "tags: [observation, db]")
    edit(two.there.root, note, "- [ ] restore\n", "- [ ] restore\n- tell Bob\n")
    edit(two.there.root, note, "tags: [observation]", "# ask first\ntags: [observation, ops]")

    assert meet(two).unresolved == []

    merged = vault.read(note)
    for kept in ("- [x] restore\n", "- verify\n", "- tell Bob\n", "db", "ops", "# ask first\n"):
        assert merged.count(kept) == 1
    assert "[ ]" not in merged


def test_with_an_ancestor_edits_of_different_passages_merge(vault, pair, note):
    two = pair()
    edit(vault.root, note, "5432", "5544")
    edit(two.there.root, note, "Ann", "Bob")

    assert two.by_git().unresolved == []

    assert "It is 5544.\n" in vault.read(note)
    assert vault.read(note).endswith("\nBob\n")


def test_line_ends_survive_a_merge(vault, root):
    write(root, PLAN, "\ufeff---\r\ntitle: Plan\r\n---\r\n- one\r\n- two\r\n")
    write(
        root,
        PLAN.replace(".md", f"{MARK}.md"),
        "\ufeff---\r\ntitle: Plan\r\n---\r\n- one\r\n- 2\r\n",
    )

    reconcile(vault)

    assert vault.read(PLAN) == "\ufeff---\r\ntitle: Plan\r\n---\r\n- one\r\n- two\r\n- 2\r\n"


@pytest.mark.parametrize("way", ["by_copies", "by_git"])
def test_an_edit_follows_a_note_to_shared(vault, pair, note, way):
    two = pair("codex", "laptop")
    shared = promote(vault, note).path
    amend(two.there, note, "It is 5544.", section="Port")

    getattr(two, way)()

    assert vault.read(note) is None
    assert "## Port\n\nIt is 5544." in vault.read(shared).partition("Unresolved")[0]
    assert "machine: shared" in vault.read(shared)


def test_a_new_note_may_take_the_name_of_one_that_moved(vault, note):
    promote(vault, note)
    assert remember(vault, Draft("Database", "Something else")).path == note

    assert reconcile(vault, settled=True).changes == []


def test_an_edit_beats_the_trash(vault, pair, note):
    two = pair("codex", "laptop")
    forget(vault, note, "stale")
    amend(two.there, note, "It is 5544.", section="Port")

    two.by_git()

    assert "It is 5544." in vault.read(note)
    assert note in vault.read("laptop/codex/_meta/vault_index.md")


def test_scope_logs_and_indexes_are_united(vault, pair, meet):
    two = pair()
    paths = [
        remember(own, Draft(own.machine, "Hi", shared=True)).path for own in (vault, two.there)
    ]

    meet(two)

    for path in paths:
        assert vault.read("_shared/handoffs/change_log.md").count(path) == 1
        assert vault.read("_shared/_meta/vault_index.md").count(path) == 1


def test_markers_that_do_not_pair_up_are_left_alone(vault, root):
    write(root, PLAN, "<<<<<<< a\n<<<<<<< b\nx\n=======\ny\n>>>>>>> c\n")
    write(root, "quoted.md", "```\n<<<<<<< a\nx\n=======\ny\n>>>>>>> c\n```\n")
    reconcile(vault)
    before = snapshot(root)

    assert [finding.path for finding in reconcile(vault).unresolved] == [PLAN]
    assert snapshot(root) == before
    assert b"<<<<<<< b" in before[PLAN]
    assert b"<<<<<<< a" in before["quoted.md"]


def test_a_credential_that_is_in_the_vault_already_does_not_stop_a_merge(vault, root):
    secret = "postgres://ann:" + "hunter22@db"
    write(root, PLAN, "- one\n")
    write(root, PLAN.replace(".md", f"{MARK}.md"), f"- {secret}\n")

    reconcile(vault)

    assert secret in vault.read(PLAN)


def test_the_project_registry_merges_by_entry(vault, root, pair, meet):
    separator, row = "--- |\n", "| {} | {} | work | Name | active |  |  | {} | ann |  |\n"
    edit(root, layout.PROJECT_REGISTRY, separator, separator + row.format("site", "", ""))
    two = pair()
    for own, changed, new in ((vault, ("www", ""), "api"), (two.there, ("", "/srv"), "app")):
        rows = row.format("site", *changed) + row.format(new, "", "")
        edit(own.root, layout.PROJECT_REGISTRY, row.format("site", "", ""), rows)

    assert meet(two).unresolved == []

    merged = {p.slug: (p.aliases, p.repo_path) for p in projects.load(vault)}
    assert merged == {"site": (["www"], "/srv"), "api": ([], ""), "app": ([], "")}


def test_json_registries_and_aliases_merge_by_entry(vault, pair, meet):
    two = pair()
    for own in (vault, two.there):
        agent = {"agent_id": "codex", "machine_binding": {"machine": own.machine}}
        registry = {"updated_at": own.machine, "agents": [agent]}
        write(own.root, registries.AGENTS.path, json.dumps(registry, indent=2) + "\n")
        edit(own.root, layout.ALIASES, "cursor\n", f"cursor\n{own.machine}-bot=codex\n")

    assert meet(two).unresolved == []

    agents = json.loads(vault.read(registries.AGENTS.path))["agents"]
    assert sorted(agent["machine_binding"]["machine"] for agent in agents) == ["desk", "laptop"]
    assert "desk-bot=codex" in vault.read(layout.ALIASES)
    assert "laptop-bot=codex" in vault.read(layout.ALIASES)


def test_a_domain_arrives_with_its_tasks_while_another_is_added_here(vault, pair, meet):
    two = pair()
    for own, name in ((vault, "home"), (two.there, "lab")):
        entry = f'"domains": {{\n    "{name}": {{"id_prefix": "{name.upper()}"}},'
        edit(own.root, layout.DOMAIN_REGISTRY, '"domains": {', entry)
        add_task(own, NewTask(f"First in {name}", domain=name))

    assert meet(two).unresolved == []

    assert sorted(task.domain for task in list_tasks(vault).tasks) == ["home", "lab"]
    assert "/tasks/" not in vault.read("_shared/_meta/vault_index.md")


def test_a_task_that_came_before_its_domain_is_indexed_once_that_is_merged(vault, pair):
    two = pair()
    entry = '"domains": {\n    "lab": {"id_prefix": "LAB"},'
    edit(two.there.root, layout.DOMAIN_REGISTRY, '"domains": {', entry)
    added = add_task(two.there, NewTask("First in lab", domain="lab"))
    write(vault.root, added.path, two.there.read(added.path))
    edit(vault.root, layout.DOMAIN_REGISTRY, '"name": "Work"', '"name": "Job"')
    two.deliver(layout.DOMAIN_REGISTRY)

    reconcile(vault, settled=True)

    assert f"| {added.id} | lab |" in vault.read(layout.TASK_INDEX)


def test_a_json_value_changed_on_both_machines_stays_beside_the_registry(vault, pair):
    two = pair()
    for own in (vault, two.there):
        edit(own.root, layout.DOMAIN_REGISTRY, '"name": "Work"', f'"name": "{own.machine}"')
    two.deliver()

    [finding] = reconcile(vault).unresolved

    both = vault.read(finding.path) + vault.read(layout.DOMAIN_REGISTRY)
    assert '"name": "desk"' in both
    assert '"name": "laptop"' in both
    assert reconcile(vault)[:2] == ([], [finding])


def test_a_conflict_copy_gives_way_to_the_same_text_as_it_arrives_by_git(vault, pair):
    two = pair()
    text = "# Plan\n\nPaint the fence.\n"
    write(two.there.root, PLAN, text)
    copy = write(vault.root, MARK.join(os.path.splitext(PLAN)), text)

    assert two.by_git().unresolved == []

    assert (vault.read(PLAN), copy.exists()) == (text, False)
