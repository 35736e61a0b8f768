"""create_jira_task, against a fake jira_tool and a local server that answers as Jira does."""

import base64
import json
import shlex
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dil.vault import layout
from tests.helpers import edit, snapshot, write

ARGS = ("create_jira_task", "--summary", "Fix login", "--project", "website")
TASK = "_shared/domains/work/tasks/active/ACME-12.md"
TOKEN = "made-up-test-value"
CREATED = (201, {"id": "10000", "key": "ACME-12"}, {})


@pytest.fixture
def tool(home, monkeypatch):
    """Makes a jira_tool that writes its arguments to `calls`, and then runs a command."""

    def install(command):
        text = f'#!/bin/sh\nprintf "%s\\n" "$@" >> "$HOME/calls"\n{command}\n'
        write(home, "my bin/jira_tool", text).chmod(0o755)
        monkeypatch.setenv("JIRA_TOOL", str(home / "my bin/jira_tool"))
        return home / "calls"

    return install


class Jira(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body["fields"]))
        answer = self.server.answers.pop(0)
        if answer == "silence":
            self.rfile.read()
        elif answer != "hang up":
            self.send_response(answer[0])
            for name, value in answer[2].items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(answer[1]).encode())

    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"], None))

    def log_message(self, *_):
        pass


@pytest.fixture
def jira(home, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Jira)
    server.seen, server.answers = [], [CREATED]
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setenv("JIRA_URL", server.url)
    monkeypatch.setenv("JIRA_API_TOKEN", TOKEN)
    yield server
    server.shutdown()
    server.server_close()


def test_the_tool_makes_the_ticket_and_the_task_mirrors_it(script, tool, root):
    calls = tool("echo 'OK | ACME-12 | created'")
    passed = [
        "--description",
        "It's $broken",
        "--assignee",
        "ana",
        "--priority",
        "High",
        "--epic",
        "A-1",
    ]

    ran = script(*ARGS, *passed, "--dil-priority", "high", "--due", "2030-01-01")

    assert ran.out == f"OK | ACME-12 | jira created | dil created | {root}/{TASK}\n"
    assert calls.read_text().splitlines() == ["create", "--summary", "Fix login", *passed]
    lines = {"priority: high", "work_type: chore", "due: 2030-01-01", "- It's $broken"}
    assert lines <= set((root / TASK).read_text().split("\n"))
    script("validate_tasks")


def test_a_tool_on_path_is_found_and_a_dry_run_does_not_call_it(script, tool, home, monkeypatch):
    calls = tool("exit 1")
    monkeypatch.delenv("JIRA_TOOL")
    monkeypatch.setenv("PATH", str(home / "my bin"))

    first, second = script(*ARGS, "--description", "a\nb", "--dry-run").out.splitlines()

    assert first.startswith(f"[dry-run] Would run: '{home}/my bin/jira_tool' create --summary")
    assert second.startswith("[dry-run] Would run: create_task ")
    assert not calls.exists()


def test_the_task_is_checked_before_any_ticket_is_made(refused, tool):
    calls = tool("echo 'OK | ACME-12 | created'")

    assert refused(*ARGS[:1], code=2) == "ERR | args | --summary is required"
    assert refused(*ARGS[:3], code=2) == "ERR | args | --project is required"
    for bad in (
        ("--dil-priority", "urgent"),
        ("--parent-task-id", "ACME-1"),
        ("--domain", "personal"),
        ("--description", "ghp_" + "a1B2c3" * 6, "--dil-summary", "harmless"),
    ):
        assert refused(*ARGS, *bad, code=2).startswith("ERR | args | ")
    assert not calls.exists()


def test_a_failing_tool_exits_3_and_a_failing_task_4(script, refused, tool, root):
    tool("echo 'no such project' >&2; exit 7")
    assert refused(*ARGS, code=3) == "ERR | jira | jira_tool create failed: no such project"
    tool("echo done")
    assert "The ticket may exist" in refused(*ARGS, code=3)

    tool("echo 'OK | ACME-12 | created'")
    script(*ARGS)
    assert refused(*ARGS, code=4).startswith(
        "ERR | dil | Jira ticket ACME-12 created, but DIL task creation failed:"
        f" Task file already exists: {root}/{TASK}"
    )


def test_cloud_gets_basic_credentials_and_a_document(script, jira, root, monkeypatch):
    monkeypatch.setenv("JIRA_EMAIL", "me@example.com")
    system = {
        "type": "jira",
        "base_url": f"{jira.url}/from-the-registry",
        "prefixes": ["ACME", "B"],
    }
    edit(
        root,
        layout.DOMAIN_REGISTRY,
        '"id_mode": "external"',
        f'"id_mode": "external", "ticket_systems": [{json.dumps(system)}]',
    )

    ran = script(*ARGS, "--description", "One\n\nTwo", "--assignee", "5b10", "--epic", "ACME-1")

    [(path, authorization, fields)] = jira.seen
    assert path == "/rest/api/3/issue"
    assert authorization == "Basic " + base64.b64encode(f"me@example.com:{TOKEN}".encode()).decode()
    one, two = ([{"type": "text", "text": text}] for text in ("One", "Two"))
    paragraphs = [{"type": "paragraph", "content": content} for content in (one, [], two)]
    assert fields == {
        "project": {"key": "ACME"},
        "issuetype": {"name": "Task"},
        "summary": "Fix login",
        "description": {"type": "doc", "version": 1, "content": paragraphs},
        "assignee": {"accountId": "5b10"},
        "parent": {"key": "ACME-1"},
        "labels": fields["labels"],
    }
    assert ran.out.startswith("OK | ACME-12 | jira created | dil created | ")
    files = (path for path in root.parent.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)


def test_data_center_gets_a_bearer_token_and_plain_text(script, refused, jira, monkeypatch):
    args = (
        *ARGS,
        "--description",
        "One",
        "--jira-project",
        "ACME",
        "--issue-type",
        "Bug",
        "--epic",
        "A-1",
    )
    assert "JIRA_EPIC_FIELD" in refused(*args, code=2)
    monkeypatch.setenv("JIRA_EPIC_FIELD", "customfield_1")
    assert TOKEN not in script(*args, "--dry-run").out

    script(*args)

    [(path, authorization, fields)] = jira.seen
    assert (path, authorization) == ("/rest/api/2/issue", f"Bearer {TOKEN}")
    wanted = {"description": "One", "issuetype": {"name": "Bug"}, "customfield_1": "A-1"}
    assert fields.items() >= wanted.items()


def test_a_rate_limit_is_waited_out_but_not_for_ever(script, refused, jira, monkeypatch):
    waits = []
    monkeypatch.setattr("dil.tasks.jira.rest.time.sleep", waits.append)
    jira.answers = [(429, {}, {"Retry-After": "7"}), (429, {}, {}), CREATED]
    script(*ARGS)
    assert waits == [7, 2]

    jira.answers = [(429, {}, {"Retry-After": "3600"})]
    assert "wait of 3600 seconds. No ticket was made" in refused(*ARGS, code=3)
    jira.answers = [(429, {}, {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"})] * 4
    refused(*ARGS, code=3)
    assert (waits[2:], jira.answers) == ([0, 0, 0], [])


def test_a_project_that_takes_no_labels_gets_none(script, jira):
    jira.answers = [(400, {"errors": {"labels": "Field 'labels' cannot be set."}}, {}), CREATED]

    script(*ARGS)

    assert ["labels" in fields for _, _, fields in jira.seen] == [True, False]


@pytest.mark.parametrize(
    "answer",
    [(500, {}, {}), (503, {}, {"Retry-After": "0"}), (200, "<html>", {}), "silence", "hang up"],
)
def test_when_the_ticket_may_exist_it_is_not_asked_for_again(
    script, refused, jira, root, monkeypatch, answer
):
    if answer == "silence":
        monkeypatch.setattr("dil.tasks.jira.ticket.TIMEOUT_SECONDS", 0.5)
    jira.answers = [answer, CREATED]

    message = refused(*ARGS, "--dil-priority", "high", code=3)

    [(_, _, fields)] = jira.seen
    assert "The ticket may exist" in message and fields["labels"][0] in message
    script(*shlex.split(message.partition("mirror it with: ")[2].replace("KEY", "ACME-12")))
    assert "\npriority: high\n" in (root / TASK).read_text()


def test_a_refusal_is_explained_without_the_token(refused, jira):
    jira.answers = [(401, {"errorMessages": [f"Bad token {TOKEN}"], "errors": {"a": "b"}}, {})]

    message = refused(*ARGS, code=3)

    assert message.startswith("ERR | jira | Jira answered 401: Bad token [hidden]; a: b. Check ")


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(refused, jira, status):
    jira.answers = [(status, {}, {"Location": f"{jira.url}/elsewhere"}), CREATED]

    assert "redirect" in refused(*ARGS, code=3)
    assert len(jira.seen) == 1


def test_a_proxy_never_sees_plain_http(script, jira, monkeypatch):
    monkeypatch.setenv("http_proxy", jira.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)

    script(*ARGS)

    # A request meant for a proxy would name the whole address.
    assert jira.seen[0][0] == "/rest/api/2/issue"


def test_what_cannot_be_sent_safely_is_not_sent(refused, jira, monkeypatch):
    assert "255" in refused(*ARGS, "--summary", "x" * 256, code=2)
    assert "cannot be mirrored" in refused(*ARGS, "--jira-project", "A2", code=2)
    monkeypatch.setenv("JIRA_URL", jira.url.replace("//", f"//me:{TOKEN}@"))
    assert TOKEN not in refused(*ARGS, code=2)
    # A dry run, so that nothing could go out even if the check were missing.
    monkeypatch.setenv("JIRA_URL", "http://jira.invalid")
    assert "plain HTTP" in refused(*ARGS, "--dry-run", code=2)
    monkeypatch.delenv("JIRA_URL")
    assert "Set JIRA_TOOL, or JIRA_URL" in refused(*ARGS, code=3)
    assert jira.seen == []


def test_a_site_that_cannot_be_reached_made_no_ticket(refused, jira, monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("dil.tasks.jira.ticket.TIMEOUT_SECONDS", 0.3)
    # The server speaks no TLS, so the handshake fails before anything is sent.
    monkeypatch.setenv("JIRA_URL", jira.url.replace("http:", "https:"))

    assert "No ticket was made" in refused(*ARGS, code=3)
    assert jira.seen == []


def test_undo_does_not_pretend_to_take_a_ticket_back(script, cli, jira, root):
    script(*ARGS)
    before = snapshot(root)

    assert "Jira" in cli("undo", code=1).err
    assert snapshot(root) == before
