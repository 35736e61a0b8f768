"""Answer a host's hooks, in the shape that the host expects."""

import json
import os
import select
import time
from contextlib import suppress
from typing import Any

from dil.errors import DilError
from dil.hosts import gate
from dil.results import Finding
from dil.tasks.validate import Validation, check_once
from dil.vault import Vault, cache, files, identity
from dil.vault.agent_hosts import HOSTS, Host

Payload = dict[str, Any]
Reply = dict[str, Any]

_STDIN_SECONDS = 1.0
_ERRORS_SHOWN = 10


def read_payload() -> Payload:
    """What the host sent. Some never close stdin, so stop at a whole object or at a deadline."""
    deadline, data = time.monotonic() + _STDIN_SECONDS, b""
    with suppress(OSError):
        while not os.isatty(0) and len(data) < files.MAX_FILE_BYTES:
            wait = deadline - time.monotonic()
            if wait <= 0 or not select.select([0], [], [], wait)[0]:
                break
            if not (chunk := os.read(0, 1 << 20)):
                break
            data += chunk
            with suppress(ValueError, RecursionError):
                payload = json.loads(data)
                return payload if isinstance(payload, dict) else {}
    return {}


def assistant_of(host: Host, payload: Payload, given: str | None) -> str | None:
    """The name to open the vault with. None leaves it to the environment."""
    # Cursor runs Claude's hooks as well as its own.
    if host.name == "claude" and "cursor_version" in payload:
        return HOSTS["cursor"].assistant
    is_in_environment = any(map(os.environ.get, identity.ASSISTANT_VARIABLES))
    return given or (None if is_in_environment else host.assistant)


def _join(vault: Vault, payload: Payload, lock_wait: float) -> None:
    vault.lock_wait = lock_wait
    if session := payload.get("session_id") or payload.get("conversation_id"):
        vault.session = str(session)


def session_start(vault: Vault, host: Host, payload: Payload, project: str | None = None) -> Reply:
    from dil.overview.context import context

    _join(vault, payload, lock_wait=0)
    # Cursor runs the user's hooks in its own folder.
    roots = payload.get("workspace_roots")
    named = roots[0] if isinstance(roots, list) and roots else payload.get("cwd")
    folder = named if isinstance(named, str) else None
    with cache.one_scan(vault) as vault:
        # The context is worth giving even if the vault or the cache folder cannot be written.
        with suppress(DilError, OSError):
            validation = _reconciled(vault)
            # After a compaction the same session goes on, and its own errors must not turn old.
            if payload.get("source") != "compact" or gate.baseline(vault) is None:
                gate.begin(vault, validation)
        return start_reply(host, context(vault, project=project, folder=folder).text)


def _reconciled(vault: Vault) -> Validation:
    """The state of the ledger, after any repair that can be made without waiting."""
    from dil.sync.needed import is_needed

    validation = check_once(vault)
    # Whatever stops the repair, it has changed nothing, and the context names what is unmerged.
    with suppress(Exception):
        if is_needed(vault, validation):
            from dil.sync.reconcile import reconcile

            reconcile(vault, renumber=False)
            return check_once(vault)
    return validation


def start_reply(host: Host, text: str) -> Reply:
    if host.name == "cursor":
        return {"additional_context": text}
    if not host.events:
        return {"text": text}
    return {"hookSpecificOutput": {"hookEventName": host.events[0], "additionalContext": text}}


def stop(vault: Vault, host: Host, payload: Payload) -> Reply:
    is_second_try = payload.get("stop_hook_active") or payload.get("loop_count")
    if is_second_try or payload.get("status") in ("aborted", "error"):
        return {}
    # Long enough for another agent's write to end, which may be all that the error is.
    _join(vault, payload, lock_wait=0.5)
    if not (errors := gate.new_errors(vault)):
        return {}
    if host.name == "cursor":
        return {"followup_message": _reason(errors)}
    return {"decision": "block", "reason": _reason(errors)}


def _reason(errors: list[Finding]) -> str:
    lines = [f"- {error.message[:500]}. {error.remedy}" for error in errors[:_ERRORS_SHOWN]]
    if len(errors) > _ERRORS_SHOWN:
        lines.append(f"- and {len(errors) - _ERRORS_SHOWN} more")
    opening = "DIL: your tasks have errors that were not there when this session started."
    closing = "Mend them and check with `dil validate`, or tell the person why you cannot."
    return "\n".join([opening, *lines, closing])
