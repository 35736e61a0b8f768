"""What `import dil` offers: the same operations that the commands call."""

from dil.errors import ApprovalNeeded, BadInput, Conflict, DilError, Missing, Refused
from dil.memory.amend import amend
from dil.memory.forget import forget, restore
from dil.memory.promote import promote
from dil.memory.recall import Filters, recall
from dil.memory.remember import Draft, remember
from dil.overview.show import show
from dil.overview.whoami import whoami
from dil.results import Finding, Proof
from dil.tasks.archive import archive_tasks
from dil.tasks.brief import brief
from dil.tasks.change import finish_task, note_task, set_task
from dil.tasks.create import NewTask, add_task
from dil.tasks.listing import TaskFilters, list_tasks
from dil.tasks.model import Task
from dil.tasks.validate import validate
from dil.vault import Vault, open_vault
from dil.vault.create import init

__all__ = [
    "ApprovalNeeded",
    "BadInput",
    "Conflict",
    "DilError",
    "Draft",
    "Filters",
    "Finding",
    "Missing",
    "NewTask",
    "Proof",
    "Refused",
    "Task",
    "TaskFilters",
    "Vault",
    "add_task",
    "amend",
    "archive_tasks",
    "brief",
    "finish_task",
    "forget",
    "init",
    "list_tasks",
    "note_task",
    "open_vault",
    "promote",
    "recall",
    "remember",
    "restore",
    "set_task",
    "show",
    "validate",
    "whoami",
]
