"""Where a task's ticket is on the web, by the domain registry's `ticket_systems`."""

import re
from collections.abc import Callable
from typing import Any

from dil.markdown.values import as_list
from dil.vault import Vault, domains, layout

_WEB_ADDRESS = r"(?i)https?://[^\s\x00-\x1f\x7f-\x9f{}]+"


def linker(vault: Vault) -> Callable[[str], str | None]:
    """A function from a task's id to its ticket's address, if it has one."""
    systems: dict[str, dict[str, Any]] = {}
    for domain in domains.load(vault.root).values():
        listed = domain.settings.get("ticket_systems")
        for system in listed if isinstance(listed, list) else ():
            for prefix in as_list(system.get("prefixes")) if isinstance(system, dict) else ():
                systems.setdefault(prefix, system)

    def link(task_id: str) -> str | None:
        system = systems.get(task_id.partition("-")[0])
        return (
            _address(system, task_id) if system and re.fullmatch(layout.TASK_ID, task_id) else None
        )

    return link


def _address(system: dict[str, Any], task_id: str) -> str | None:
    templates = system.get("url_templates")
    newer = templates.get("ticket") if isinstance(templates, dict) else None
    address = str(newer or system.get("browse_url_template")).replace("{ticket_id}", task_id)
    for key in ("base_url", "workspace_id"):
        if value := system.get(key):
            address = address.replace(f"{{{key}}}", str(value).rstrip("/"))
    # The registry is synced text like any other, so it may name nothing but a web page.
    return address if re.fullmatch(_WEB_ADDRESS, address) else None
