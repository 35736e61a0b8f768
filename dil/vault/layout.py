"""Where things are in a vault. Paths are relative to its root, with `/`."""

import re

SHARED = "_shared"
STATE = ".dil"
JOURNAL = "journal.json"  # within this copy's own folder there
TRASH = "_shared/_trash"
DOMAIN_REGISTRY = "_shared/_meta/domain_registry.json"
PROJECT_REGISTRY = "_shared/_meta/project_registry.md"
COMMAND_REGISTRY = "_shared/_meta/command_registry.md"
ALIASES = "_shared/_meta/agent_aliases.conf"
TASK_INDEX = "_shared/_meta/task_index.md"
TASK_COUNTER = "_shared/_meta/task_id_counter.md"
TASK_LOG = "_shared/tasks/_meta/change_log.md"
HOT = "_shared/_hot.md"
REMINDERS = "_shared/reminders.md"
RECURRING = "_shared/recurring_reminders.md"
BOOTSTRAP_FILES = ("READ_THIS_DIL_FIRST.md", "READ_ME_FIRST.md")
SCOPE_INDEX = "_meta/vault_index.md"
TASK_NUMBERS = "_meta/task_numbers.md"
KEPT_NOTES = "_meta/execution_notes.md"
SCOPE_LOG = "handoffs/change_log.md"

BINDING_FOLDERS = ("_shared/rules/", "_shared/policies/", "_shared/preferences/")

ENDED_STATUSES = ("done", "cancelled", "retired")
TASK_ID = r"[A-Z]+-[0-9]+"
# Syncthing's mark, then those of Obsidian Sync, Nextcloud and Dropbox.
_CONFLICT_MARK = r"\.sync-conflict-\d{8}-\d{6}(-[A-Z0-9]+)?| \([^()/]*[Cc]onflicted copy[^/]*\)"


def conflict_original(path: str) -> str | None:
    """The file of which this is a sync engine's conflict copy, if it is one."""
    if "onflict" not in path:
        return None
    folder, slash, name = path.rpartition("/")
    original = folder + slash + re.sub(_CONFLICT_MARK, "", name)
    return original if original != path else None


def is_bookkeeping(path: str) -> bool:
    """Whether the file is an index, a log or the like: no record, and free to grow."""
    path = conflict_original(path) or path
    return (
        path in (TASK_INDEX, TASK_COUNTER, TASK_LOG, REMINDERS, *BOOTSTRAP_FILES)
        or path.endswith((f"/{SCOPE_INDEX}", f"/{SCOPE_LOG}", f"/{TASK_NUMBERS}", f"/{KEPT_NOTES}"))
        or (path.endswith("/index.md") and path.split("/")[-3:-2] == ["archived"])
    )


def is_trashed(path: str) -> bool:
    return path.startswith(f"{TRASH}/")


def is_shelved(path: str) -> bool:
    """Whether a note is in the trash, or in the archive of a scope or of the vault's root."""
    return is_trashed(path) or bool(re.match(r"(_shared/(tasks/_)?|[^/]+/[^/]+/)?archive/", path))


def is_profile(path: str) -> bool:
    """Whether a note is in the converged layer of a scope or of the vault's root."""
    pattern = r"(_shared/|(?!archive/|_shared/)[^/]+/[^/]+/)?profiles/"
    return "profiles/" in path and re.match(pattern, path) is not None


def natural_key(name: str) -> str:
    """Sorts DIL-999 before DIL-1000."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name)
