"""The machine, agent and command registries, and the runtime policy."""

import json
import os
import shutil

import pytest
from jsonschema import Draft7Validator

from dil.vault import layout, registries, schemas
from dil.vault.registries import AGENTS, MACHINES, POLICY
from tests.helpers import CHECKOUT, edit, snapshot, write


@pytest.fixture
def samples(root):
    for registry in (MACHINES, AGENTS):
        shutil.copy(CHECKOUT / f"examples/sample-{registry.schema}.json", root / registry.path)


@pytest.fixture(autouse=True)
def tailscale(home, monkeypatch):
    """Installs a `tailscale` that runs this shell text. Until then there is none."""
    monkeypatch.setenv("PATH", str(home / "bin"))
    return lambda script: write(home, "bin/tailscale", f"#!/bin/sh\n{script}\n").chmod(0o755)


def entries(root, registry):
    return json.loads((root / registry.path).read_text("utf-8-sig"))[registry.key]


def found(cli, *args):
    return [agent["agent_id"] for agent in cli.json("registry", "agents", *args)["agents"]]


@pytest.mark.parametrize("registry", [MACHINES, AGENTS])
def test_the_samples_are_valid(vault, samples, registry):
    schema = schemas.schema(registry.schema)
    Draft7Validator.check_schema(schema)

    Draft7Validator(schema).validate(registries.load(vault, registry))
    assert registries.findings(vault) == []


def test_registering_records_this_machine_and_agent_once(cli, root, vault):
    cli("registry", "register", "--model", "m-1")

    [machine], [agent] = entries(root, MACHINES), entries(root, AGENTS)
    assert (machine["machine"], machine["status"]) == ("laptop", "active")
    assert machine["attributes"]["arch"] == os.uname().machine
    assert (agent["agent_id"], agent["model_config"]["primary_model"]) == ("codex", "m-1")
    assert registries.findings(vault) == []
    before = snapshot(root)
    assert "unchanged" in cli("registry", "register").out
    assert snapshot(root) == before


def test_registering_again_refreshes_facts_and_keeps_hand_edits(cli, root, tailscale):
    cli("registry", "register")
    edit(root, MACHINES.path, '"status": "active"', '"status":   "maintenance", "rack": 4')
    edit(root, MACHINES.path, '"ssh_target": "', '"ssh_target": "by-hand-')
    write(root, MACHINES.path, "\ufeff" + (root / MACHINES.path).read_text().replace("\n", "\r\n"))
    status = {
        "Self": {"DNSName": "laptop.example.ts.net.", "TailscaleIPs": ["100.64.0.1", "fd::1"]}
    }
    tailscale(f"echo '{json.dumps(status)}'")

    assert cli.json("registry", "register")["machine_outcome"] == "refreshed"

    [machine] = entries(root, MACHINES)
    host = machine["agent_runtime_host"]
    assert (host["magic_dns_name"], host["tailscale_ip"]) == ("laptop.example.ts.net", "100.64.0.1")
    assert host["ssh_target"].startswith("by-hand-")
    assert b'"status":   "maintenance", "rack": 4,\r\n' in (root / MACHINES.path).read_bytes()

    tailscale("exit 1")
    assert "gave no answer" in cli("registry", "register").err
    assert entries(root, MACHINES) == [machine]


def test_one_assistant_on_two_machines_is_two_agents(cli, vault):
    for machine in ("laptop", "desk", "desk"):
        cli("registry", "register", "--machine", machine)

    listed = cli.json("registry", "machines")["machines"]
    assert [machine["agents"] for machine in listed] == [["codex"], ["codex@desk"]]
    assert registries.findings(vault) == []


@pytest.mark.parametrize("text", ['{"agents": [,]}', '{"agents": {}}', "[]", "null"])
def test_a_broken_registry_is_named_and_never_overwritten(cli, root, vault, text):
    write(root, AGENTS.path, text)
    before = snapshot(root)

    assert "agent_registry.json" in cli("registry", "register", code=2).err
    assert snapshot(root) == before
    assert {(f.severity, f.path) for f in registries.findings(vault)} == {("error", AGENTS.path)}


def test_who_can_take_this_and_where(cli, root, samples):
    assert found(cli) == found(cli, "--format", "text/csv") == ["claude-code", "opencode"]
    assert found(cli, "--can", "can_call_web") == found(cli, "--can", "web") == ["claude-code"]
    assert found(cli, "--format", "IMAGE/png") == ["claude-code"]
    assert found(cli, "--format", "audio/*") == ["opencode"]
    assert found(cli, "--can", "process-audio", "--format", "image/png") == []
    assert "me@desk.example.ts.net" in cli("registry", "agents", "--can", "audio").out
    assert "Did you mean call_web?" in cli("registry", "agents", "--can", "cal_web", code=2).err

    edit(root, AGENTS.path, '"status": "active"', '"status": "offline"')
    assert found(cli, "--can", "web") == []
    assert found(cli, "--can", "web", "--all") == ["claude-code"]


@pytest.mark.parametrize(
    ("old", "new", "severity", "code"),
    [
        ('"fallback_models": []', '"fallback_models": ["small"]', "error", "bad-registry"),
        ('"fallback_strategy": "none"', '"fallback_strategy": "manual"', "error", "bad-registry"),
        ('{"machine": "laptop"}', "7", "error", "bad-registry"),
        ('"agent_id": "opencode"', '"agent_id": "claude-code"', "warning", "duplicate-entry"),
        ('{"machine": "laptop"}', '{"machine": "gone"}', "warning", "unknown-machine"),
        (
            'llms": false,\n        "fall',
            'llms": true,\n        "fall',
            "warning",
            "fallback-flags",
        ),
    ],
)
def test_a_fault_is_found_with_its_line_and_hides_no_agent(
    cli, root, vault, samples, old, new, severity, code
):
    edit(root, AGENTS.path, old, new)

    [finding] = registries.findings(vault)

    assert (finding.severity, finding.code) == (severity, code) and finding.line > 4
    assert len(found(cli)) == 2


def test_the_policy_permits_safe_work_unless_it_says_otherwise_or_is_broken(root, vault):
    assert not registries.asks_first(vault)
    for value, asks, faults in (("true", False, 0), ("false", True, 0), ('"yes"', True, 1)):
        write(root, POLICY.path, f'{{"implicitUserPermissionForSafeOps": {value}}}')
        assert (registries.asks_first(vault), len(registries.findings(vault))) == (asks, faults)


def test_a_phrase_gives_its_command_and_never_runs_it(cli, root, home):
    own = "\n## Mine\n\n| Trigger | Command | Notes |\n|-|-|-|\n"
    own += '| "Tidy up" | `echo \\| tee ran` | |\n'
    write(root, layout.COMMAND_REGISTRY, (root / layout.COMMAND_REGISTRY).read_text() + own)

    assert cli("registry", "command", "Give me the Morning Brief!").out == "dil brief\n"
    assert cli("registry", "command", "tidy", "up").out == "echo | tee ran\n"
    assert not (home / "ran").exists()
    assert len(cli.json("registry", "command", "tasks")["matches"]) == 2
    assert "Did you mean briefing?" in cli("registry", "command", "breifing", code=1).err
