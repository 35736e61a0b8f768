import json

import pytest

from tests.helpers import ACTIVE, edit, snapshot, write


def test_the_definitions_are_short_typed_and_hinted(call):
    tools = call.ask(lambda client: client.list_tools()).tools

    assert len(json.dumps([t.model_dump(by_alias=True, exclude_none=True) for t in tools])) < 8000
    assert all(tool.description and tool.output_schema["properties"] for tool in tools)
    reading = {tool.name for tool in tools if tool.annotations.read_only_hint}
    destroying = {tool.name for tool in tools if tool.annotations.destructive_hint}
    assert reading == {"context", "recall", "show", "task_list", "validate", "converge_plan"}
    assert destroying == {"amend", "forget", "converge_apply"}


def test_a_hand_edit_shows_in_the_next_call(call, root):
    path = call("remember", title="Deploy day", text="We deploy on Tuesday.")["path"]
    assert "Tuesday" in call("recall", query="deploy")["results"][0]["excerpt"]

    edit(root, path, "Tuesday", "Sunday!")

    assert "Sunday" in call("recall", query="deploy")["results"][0]["excerpt"]


def test_one_server_is_one_session_and_a_shell_can_finish_its_claim(call, session, cli):
    task = call("task_add", title="Replace the router")["id"]
    assert call("task_claim")["id"] == task
    call("task_claim", id=task)

    error = session()("task_claim", id=task, fails=True)

    assert "claimed by laptop/codex/mcp-" in error["message"]
    assert 'task_list with status "ready"' in error["remedy"]
    cli("task", "done", task)


def test_a_task_is_updated_with_its_note_in_one_write_or_not_at_all(call, root):
    first = call("task_add", title="Order it")["id"]
    task = call("task_add", title="Fit it", blocked_by=[first], priority="high")["id"]
    assert [row["id"] for row in call("task_list", status="ready")["tasks"]] == [first]
    call("task_claim", id=first)
    call("task_claim", id=first, action="release")
    call("task_update", id=first, status="cancelled", note="We have a spare.")
    before = snapshot(root)

    call("task_update", id=first, status="todo", note="Never written.", fails=True)

    assert snapshot(root) == before
    assert "We have a spare." in call("show", ref=first)["body"]
    assert [row["id"] for row in call("task_list", status="ready")["tasks"]] == [task]


def test_done_in_any_spelling_walks_the_lifecycle(call):
    task = call("task_add", title="Order it")["id"]
    error = call("task_update", id=task, status="done", priority="high", fails=True)
    assert 'only status "done"' in error["remedy"]

    call("task_update", id=task, status="Done")

    assert call("show", ref=task)["about"]["fields"]["status"] == "done"


def test_approval_is_asked_for_and_holds_for_one_call(call, root):
    path = call("remember", title="Rule", text="Test first.", shared=True)["path"]
    assert "approved_by" in call("amend", ref=path, text="Test last.", fails=True)["remedy"]

    call("amend", ref=path, text="Test last.", approved_by="the person")

    call("amend", ref=path, text="Never test.", fails=True)
    call("forget", ref=path, reason="obsolete")
    assert call("recall", query="test last")["results"] == []


def test_a_credential_is_refused_with_no_way_around(call, root):
    note = {"title": "Key", "text": "postgres://app:" + "Zx81kQw0pL@db.internal/app"}
    before = snapshot(root)

    error = call("remember", **note, fails=True)
    call("remember", **note, allow_secret=True, fails=True)

    assert error["code"] == "secret"
    assert "Zx81kQw0pL" not in str(error)
    assert "allow-secret" not in error["remedy"]
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("remembr", {}, "Did you mean remember?"),
        ("remember", {"title": "No text"}, "text: Field required"),
        ("show", {"ref": "x", "offset": -1}, "offset"),
        ("show", {"ref": "../../etc/passwd.md"}, "outside the vault"),
        ("show", {"ref": "x" * 50_000}, "Search for it"),
        ("task_list", {"status": "open"}, "in_progress"),
        ("task_list", {"offset": 10**30}, "offset"),
        ("task_add", {"title": "Fix login", "domain": "work"}, "such as task_id ACME-12"),
        ("task_add", {"title": "Fit it", "blocked_by": ["DIL-9"]}, "`dil task list --all`"),
        ("task_claim", {"action": "release"}, "Give id"),
    ],
)
def test_bad_input_gets_a_cause_and_a_remedy(call, tool, arguments, words):
    error = call(tool, **arguments, fails=True)
    assert words in f"{error['message']} {error['remedy']}"
    assert error["remedy"]


def test_the_servers_project_is_the_default(session):
    call = session(project="website")
    path = call("remember", title="Theme", text="Dark.", tags=None)["path"]
    assert call("show", ref=path)["about"]["fields"]["project"] == "website"


def pages(call, tool, **arguments):
    offset = 0
    while offset is not None:
        yield (page := call(tool, offset=offset, **arguments))
        offset = page["next"]


def test_a_long_list_comes_in_pages_and_a_long_body_in_parts(call, root):
    first = call("task_add", title="Template")["id"]
    text = (root / ACTIVE / f"{first}.md").read_text()
    for number in range(2000, 3499):
        write(root, f"{ACTIVE}/DIL-{number}.md", text.replace(first, f"DIL-{number}"))
    log = "".join(f'{n} "quoted" \\ 日志\n' for n in range(9000)).strip()
    edit(root, f"{ACTIVE}/{first}.md", "## Links", f"{log}\n\n## Links")

    listed = call("task_list")
    following = call("task_list", offset=listed["next"])

    assert (listed["total"], len(listed["tasks"])) == (1500, 20)
    assert len(json.dumps(listed)) < 3000
    assert len({row["id"] for row in listed["tasks"] + following["tasks"]}) == 40
    assert call("task_list", offset=1490)["next"] is None
    assert call("validate")["next"]
    assert log in "".join(part["body"] for part in pages(call, "show", ref=f"{ACTIVE}/{first}.md"))


def test_every_hit_is_reached_by_paging(call, root):
    for number in range(12):
        write(root, f"_shared/reference/{number}.md", f"# Router {number}\n\nReboot it.")
    found = [
        hit["path"] for page in pages(call, "recall", query="reboot") for hit in page["results"]
    ]
    assert len(set(found)) == len(found) == 12


def test_pages_neither_repeat_nor_skip_a_hit_across_scopes(call, root):
    shared = {f"_shared/reference/{number}.md" for number in range(6)}
    for path in shared:
        write(root, path, "# Reboot\n\nReboot the router.")
    own = {call("remember", title=f"Box {n}", text="Reboot the router.")["path"] for n in range(6)}

    found = [
        hit["path"] for page in pages(call, "recall", query="reboot") for hit in page["results"]
    ]

    assert sorted(found) == sorted(shared | own)


def test_paging_ends_where_weak_hits_are_left_out(call, root):
    write(root, "_shared/reference/plan.md", "# Blue green deploy\n\nBlue green deploy.")
    call("remember", title="Paint", text="The shed is green." + " And so on." * 50)

    page = call("recall", query="blue green deploy")

    assert (page["total"], page["next"]) == (len(page["results"]), None)


def test_recall_takes_filters_and_a_limit(call):
    call("remember", title="A", text="Deploy.", type="decision", tags=["ops"], project="shop")
    call("remember", title="B", text="Deploy.", shared=True)

    def titles(**filters):
        return [hit["title"] for hit in call("recall", query="deploy", **filters)["results"]]

    assert titles(type="decision") == titles(tags=["ops"]) == titles(project="shop") == ["A"]
    assert (titles(scope="shared"), titles(since="2999-01-01")) == (["B"], [])
    assert (titles(limit=1), titles(limit=1, offset=1), titles(limit=0)) == (
        ["A"],
        ["B"],
        ["A", "B"],
    )


def test_an_outsize_header_is_cut_and_says_so(call, root):
    task = call("task_add", title="Odd")["id"]
    keys = "".join(f"key{n}: {n}\n" for n in range(2000))
    edit(root, f"{ACTIVE}/{task}.md", "due: \n", f"due: {'x' * 30_000}\n{keys}")

    assert "[cut]" in call("task_list")["tasks"][0]["due"]
    assert "## Summary" in call("show", ref=task)["body"]


def test_notes_are_converged_in_rounds_that_fit_a_reply(call):
    for number in range(12):
        call(
            "remember", title=f"Host {number}", text=f"It has port {5000 + number}." + ' "x"' * 200
        )

    planned = call("converge_plan")
    packet = planned["packet"]
    assert planned["due"]["due"]
    assert 0 < packet["left_out"] == 12 - len(packet["notes"]) < 12
    assert all(note["text"].endswith('"x"') for note in packet["notes"])

    note = packet["notes"][0]
    archive = [{"path": note["path"], "based_on": note["digest"]}]

    def apply(statement, **how):
        profile = {"path": packet["core_path"], "text": f"- {statement} {note['link']}"}
        return call("converge_apply", profiles=[profile], archive=archive, **how)

    assert "9999" in apply("It has port 9999.", fails=True)["message"]
    assert "+- It has a port." in apply("It has a port.")["diff"]
