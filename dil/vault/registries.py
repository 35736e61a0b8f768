"""The machine and agent registries and the runtime policy: who can take this, and where."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from dil.errors import BadInput, DilError, did_you_mean, explain
from dil.markdown.text import line_at
from dil.markdown.values import as_key, as_list, as_word
from dil.results import Finding
from dil.vault import Vault, domains, schemas


class Registry(NamedTuple):
    path: str
    schema: str
    key: str = ""  # of its array of entries
    id_key: str = ""


MACHINES = Registry(
    "_shared/_meta/machine_registry.json", "machine-registry", "machines", "machine"
)
AGENTS = Registry("_shared/_meta/agent_registry.json", "agent-registry", "agents", "agent_id")
POLICY = Registry("_shared/_meta/agent_runtime_policy.json", "agent-runtime-policy")
SSH_PORT = 22
_UNAVAILABLE = ("paused", "offline", "retired")


class Machine(NamedTuple):
    machine: str
    status: str
    os: str
    arch: str
    ssh_target: str
    port: int
    label: str
    agents: list[str]


class Agent(NamedTuple):
    agent_id: str
    display_name: str
    status: str
    machine: str
    ssh_target: str
    model: str
    capabilities: list[str]
    formats: list[str]


class Machines(NamedTuple):
    machines: list[Machine]
    problems: list[Finding]


class Agents(NamedTuple):
    agents: list[Agent]
    unavailable: int  # that match too, but were left out for their status
    problems: list[Finding]


def value_at(content: Any, *keys: str) -> Any:
    """The value under nested keys, or None where a hand edit left another shape."""
    for key in keys:
        content = content.get(key) if isinstance(content, dict) else None
    return content


def _text(content: Any, *keys: str) -> str:
    value = value_at(content, *keys)
    return value.strip() if isinstance(value, str) else ""


def _items(content: Any, *keys: str) -> list[Any]:
    value = value_at(content, *keys)
    return value if isinstance(value, list) else []


def load(vault: Vault, registry: Registry) -> Any:
    return domains.read_json(vault.real(registry.path))


def _entries(vault: Vault, registry: Registry) -> list[Any]:
    """Those that have a name, sound or not: one bad entry must not hide the others."""
    listed = _items(load(vault, registry), registry.key)
    return [entry for entry in listed if _text(entry, registry.id_key)]


def _legible(vault: Vault, registry: Registry) -> list[Any]:
    """For a registry that only adds to an answer. `findings` names one that cannot be read."""
    try:
        return _entries(vault, registry)
    except (DilError, OSError):
        return []


def asks_first(vault: Vault) -> bool:
    """Whether agents must ask before anything beyond reading. A broken policy permits nothing."""
    try:
        policy = load(vault, POLICY)
    except (DilError, OSError):
        return True
    return policy is not None and value_at(policy, "implicitUserPermissionForSafeOps") is not True


def machines(vault: Vault) -> Machines:
    bound = [_agent(entry) for entry in _legible(vault, AGENTS)]
    found = []
    for entry in _entries(vault, MACHINES):
        name, port = _text(entry, "machine"), value_at(entry, "agent_runtime_host", "port")
        found.append(
            Machine(
                name,
                _text(entry, "status"),
                _text(entry, "attributes", "os"),
                _text(entry, "attributes", "arch"),
                _text(entry, "agent_runtime_host", "ssh_target"),
                port if isinstance(port, int) else SSH_PORT,
                _text(entry, "label"),
                [a.agent_id for a in bound if as_key(a.machine) == as_key(name)],
            )
        )
    return Machines(found, list(_check(vault, MACHINES)))


def _agent(entry: Any) -> Agent:
    flags = entry["capabilities"] if isinstance(entry.get("capabilities"), dict) else {}
    return Agent(
        _text(entry, "agent_id"),
        _text(entry, "display_name"),
        _text(entry, "status"),
        _text(entry, "machine_binding", "machine"),
        _text(entry, "runtime_host", "ssh_target"),
        _text(entry, "model_config", "primary_model"),
        [name for name, is_able in flags.items() if is_able is True],
        [mime for item in _items(entry, "supported_formats") if (mime := _text(item, "mime"))],
    )


def agents(
    vault: Vault, can: Sequence[str] = (), formats: Sequence[str] = (), *, include_all: bool = False
) -> Agents:
    """The agents with every capability and format. Asked for one, only those that can work now."""
    listed = [_agent(entry) for entry in _entries(vault, AGENTS)]
    needed = {_capability(name, listed) for name in can}
    able = [
        agent
        for agent in listed
        if needed <= set(agent.capabilities) and all(_handles(agent, mime) for mime in formats)
    ]
    keeps_all = include_all or not (can or formats)
    shown = [agent for agent in able if keeps_all or agent.status not in _UNAVAILABLE]
    return Agents(shown, len(able) - len(shown), list(_check(vault, AGENTS)))


def _capability(name: str, listed: list[Agent]) -> str:
    """`can_call_web`, from that, `call-web` or `web`."""
    standard = schemas.schema(AGENTS.schema)["definitions"]["capabilities"]["properties"]
    known = list(dict.fromkeys([*standard, *(c for agent in listed for c in agent.capabilities)]))
    word = as_word(name)
    meant = [c for c in known if as_word(c) in (word, f"can_{word}")]
    meant = meant or [c for c in known if c.endswith(f"_{word}")]
    if len(meant) != 1:
        short = [capability.removeprefix("can_") for capability in known]
        remedy = f"{did_you_mean(word, short)}The capabilities are: {', '.join(short)}."
        raise BadInput("unknown-capability", f"{name!r} does not name one capability", remedy)
    return meant[0]


def _handles(agent: Agent, mime: str) -> bool:
    wanted = mime.partition(";")[0].strip().lower()
    offered = map(str.lower, agent.formats)
    return any(fnmatchcase(wanted, mine) or fnmatchcase(mine, wanted) for mine in offered)


def findings(vault: Vault) -> list[Finding]:
    """What is wrong in the three files. None of them has to exist."""
    return [found for registry in (MACHINES, AGENTS, POLICY) for found in _check(vault, registry)]


def _check(vault: Vault, registry: Registry) -> Iterator[Finding]:
    path = registry.path
    try:
        content = load(vault, registry)
    except (DilError, OSError) as failure:
        error = failure if isinstance(failure, DilError) else explain(failure)
        line = error.details.get("line")
        message = error.message.replace(error.path or path, path)
        at = line if isinstance(line, int) else None
        yield Finding("error", error.code, path, at, message, error.remedy)
        return
    if content is None and not vault.read(path):
        return

    def line_of(keys: Sequence[str | int]) -> int:
        from dil.vault import json_text

        text = vault.read(path) or ""
        return line_at(text, json_text.descend(text, keys)[0].start)

    for violation in schemas.violations(registry.schema, content):
        remedy = f"Correct it; schema/{registry.schema}.schema.json gives the form."
        if violation.where[-1:] in (["fallback_models"], ["fallback_strategy"]):
            remedy += " With supports_fallback_llms false, these must be [] and none."
        message = f"{path} is not valid: {violation.message}"
        yield Finding("error", "bad-registry", path, line_of(violation.where), message, remedy)
    for number, code, cause, remedy in _doubts(vault, registry, _items(content, registry.key)):
        line = line_of([registry.key, number])
        yield Finding("warning", code, path, line, f"{path} {cause}", remedy)


def _doubts(
    vault: Vault, registry: Registry, entries: list[Any]
) -> Iterator[tuple[int, str, str, str]]:
    """What a schema cannot say: the entry's place, a code, the cause and the remedy."""
    known = {as_key(_text(entry, "machine")) for entry in _legible(vault, MACHINES)}
    seen = set()
    for number, entry in enumerate(entries):
        name = _text(entry, registry.id_key)
        if name and as_key(name) in seen:
            yield number, "duplicate-entry", f"lists {name} twice", "Rename or remove one."
        seen.add(as_key(name))
        flag = "supports_fallback_llms"
        if [value_at(entry, flag), value_at(entry, "model_config", flag)] in (
            [True, False],
            [False, True],
        ):
            cause = f"gives {name} two values of {flag}"
            yield number, "fallback-flags", cause, "Make the one in model_config agree."
        allowed = as_list(_items(entry, "machine_binding", "allowed_machines"))
        for machine in dict.fromkeys([_text(entry, "machine_binding", "machine"), *allowed]):
            if machine and as_key(machine) not in known:
                cause = f"binds {name} to {machine}, which is not in the machine registry"
                remedy = f"Run `dil registry register` on {machine}, or correct the name."
                yield number, "unknown-machine", cause, remedy
