"""Record this machine and agent in the registries, from what the machine can tell."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from typing import Any, NamedTuple

from dil import clock
from dil.errors import BadInput
from dil.markdown.values import as_key, as_list
from dil.results import Receipt
from dil.vault import Vault, identity, json_text, registries, scopes
from dil.vault.registries import AGENTS, MACHINES, Registry, value_at
from dil.vault.transaction import Transaction, transact

# Discovered values, by section and key of an entry.
Facts = dict[str, dict[str, Any]]
_TAILSCALE_SECONDS = 5


class Registered(NamedTuple):
    machine: str
    machine_outcome: str  # added, refreshed or unchanged
    agent: str | None
    agent_outcome: str | None
    receipt: Receipt


def register(vault: Vault) -> Registered:
    """Add what is missing. Of a known entry, only the discovered facts are refreshed."""
    address, attributes = _discover(vault)
    login = identity.login_name()
    reach = {"ssh_target": f"{login}@{address.get('magic_dns_name', address['hostname'])}"}
    is_person = vault.identity_sources()["assistant"] == "login name"

    def plan(transaction: Transaction) -> Registered:
        outcome = _record(
            transaction,
            MACHINES,
            lambda entry: as_key(str(value_at(entry, "machine"))) == vault.machine,
            _new_machine(vault, reach),
            {"agent_runtime_host": address, "attributes": attributes},
        )
        if is_person or vault.assistant is None:
            return Registered(vault.machine, outcome, None, None, transaction.receipt)
        agent_id, is_bound_here = _agent_id(vault, vault.assistant)
        agent_outcome = _record(
            transaction,
            AGENTS,
            lambda entry: _is_agent(entry, agent_id, vault.machine),
            _new_agent(vault, agent_id, login, reach),
            {"runtime_host": address} if is_bound_here else {},
        )
        return Registered(vault.machine, outcome, agent_id, agent_outcome, transaction.receipt)

    return transact(vault, "registry register", plan)


def _discover(vault: Vault) -> tuple[dict[str, str], dict[str, Any]]:
    system = os.uname()
    address = {"hostname": system.nodename}
    attributes: dict[str, Any] = {
        "os": system.sysname.lower(),
        "arch": system.machine,
        "user_home": os.path.expanduser("~"),
    }
    node = _tailscale_node(vault)
    if addresses := as_list(value_at(node, "TailscaleIPs")):
        address["tailscale_ip"] = addresses[0]
        attributes |= {"tailscale_ips": addresses, "discovered_from": ["uname", "tailscale"]}
    if name := value_at(node, "DNSName"):
        address["magic_dns_name"] = str(name).rstrip(".")
    return address, attributes


def _tailscale_node(vault: Vault) -> Any:
    if not shutil.which("tailscale"):
        return None
    try:
        status = subprocess.run(
            ["tailscale", "status", "--json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TAILSCALE_SECONDS,
            check=True,
        )
        return value_at(json.loads(status.stdout), "Self")
    except (OSError, subprocess.SubprocessError, ValueError):
        vault.report("`tailscale status` gave no answer, so no Tailscale address was refreshed.")
        return None


def _is_agent(entry: Any, agent_id: str, machine: str) -> bool:
    binding = value_at(entry, "machine_binding")
    places = [str(value_at(binding, "machine")), *as_list(value_at(binding, "allowed_machines"))]
    return value_at(entry, "agent_id") == agent_id and machine in map(as_key, places)


def _agent_id(vault: Vault, assistant: str) -> tuple[str, bool]:
    """The caller's id, and whether its entry describes this machine or only allows it."""
    entries = _listed(vault, AGENTS)
    qualified = f"{assistant}@{vault.machine}"
    for agent_id in (qualified, assistant):
        for entry in entries:
            if _is_agent(entry, agent_id, vault.machine):
                home = str(value_at(entry, "machine_binding", "machine"))
                return agent_id, as_key(home) == vault.machine
    is_taken = any(value_at(entry, "agent_id") == assistant for entry in entries)
    return qualified if is_taken else assistant, True


def _new_machine(vault: Vault, reach: dict[str, str]) -> dict[str, Any]:
    return {
        "machine": vault.machine,
        "status": "active",
        "agent_runtime_host": reach,
        "attributes": {"discovered_from": ["uname"]},
    }


def _new_agent(vault: Vault, agent_id: str, owner: str, reach: dict[str, str]) -> dict[str, Any]:
    """It claims only what any agent that runs `dil` can do."""
    abilities = ("can_read_memory", "can_write_memory", "can_manage_tasks", "can_use_tools")
    return {
        "agent_id": agent_id,
        "display_name": vault.actor,
        "status": "active",
        "owner": owner,
        "machine_binding": {"machine": vault.machine},
        "runtime_host": reach,
        "model_config": {
            "provider": identity.UNKNOWN,
            "primary_model": vault.model,
            "supports_fallback_llms": False,
            "fallback_models": [],
            "fallback_strategy": "none",
        },
        "runtime_profiles": [],
        "supports_fallback_llms": False,
        "capabilities": dict.fromkeys(abilities, True),
        "supported_formats": [
            {"mime": mime, "modes": ["read", "write"]} for mime in ("text/markdown", "text/plain")
        ],
    }


def _malformed(registry: Registry, cause: str) -> BadInput:
    remedy = f"Correct it; schema/{registry.schema}.schema.json gives the form."
    return BadInput("bad-registry", f"{registry.path} is not valid: {cause}", remedy, registry.path)


def _listed(vault: Vault, registry: Registry) -> list[Any]:
    if vault.read(registry.path) is None:
        return []
    entries = value_at(registries.load(vault, registry), registry.key)
    if not isinstance(entries, list):
        raise _malformed(registry, f"it has no list of {registry.key}")
    return entries


def _record(
    transaction: Transaction,
    registry: Registry,
    is_mine: Callable[[Any], bool],
    new_entry: dict[str, Any],
    facts: Facts,
) -> str:
    vault, now = transaction.vault, clock.timestamp()
    blank = {"registry_version": "v1", "updated_at": now, registry.key: []}
    before = transaction.read(registry.path) or json.dumps(blank, indent=2) + "\n"
    entries = _listed(vault, registry)
    number = next((n for n, entry in enumerate(entries) if is_mine(entry)), len(entries))
    place, is_new = (registry.key, number), number == len(entries)
    text = json_text.put(before, place, new_entry) if is_new else before
    for section, values in facts.items():
        if not is_new and not isinstance(entries[number].get(section, {}), dict):
            raise _malformed(registry, f"{registry.key}.{number}.{section} is not an object")
        for key, value in values.items():
            text = json_text.put(text, (*place, section, key), value)
    if text == before:
        transaction.confirm(registry.path)
        return "unchanged"
    text = json_text.put(text, (*place, "discovered_at"), now)
    text = json_text.put(text, (*place, "discovered_by"), vault.actor)
    transaction.write(registry.path, json_text.put(text, ["updated_at"], now))
    outcome = "added" if is_new else "refreshed"
    reason = f"{outcome} {new_entry[registry.id_key]}"
    scopes.log_note(transaction, registry.path, "register", reason)
    return outcome
