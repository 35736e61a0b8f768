"""What `import dil` offers: the same operations that the commands call."""

from dil.errors import ApprovalNeeded, BadInput, Conflict, DilError, Missing, Refused
from dil.importers.agents import import_agents
from dil.importers.backlog import import_backlog
from dil.importers.markdown import import_markdown
from dil.memory.amend import amend
from dil.memory.broadcast.hosts import Target
from dil.memory.broadcast.message import Message
from dil.memory.broadcast.send import broadcast
from dil.memory.converge.apply import apply as converge_apply
from dil.memory.converge.due import due as converge_due
from dil.memory.converge.plan import plan as converge_plan
from dil.memory.converge.proposal import Proposal, Rewrite, Source
from dil.memory.forget import forget, restore
from dil.memory.promote import promote
from dil.memory.recall import Filters, recall
from dil.memory.remember import Draft, remember
from dil.overview.context import context
from dil.overview.doctor import doctor
from dil.overview.history import history
from dil.overview.show import show
from dil.overview.undo import undo
from dil.overview.whoami import whoami
from dil.results import Finding, Proof
from dil.sync.git_sync import sync as git_sync
from dil.sync.reconcile import reconcile
from dil.tasks.archive import archive_tasks
from dil.tasks.brief import brief
from dil.tasks.change import finish_task, note_task, set_task
from dil.tasks.claims import claim, release
from dil.tasks.create import NewTask, add_task
from dil.tasks.handoffs import Handoff, handoff, pickup
from dil.tasks.listing import TaskFilters, list_tasks
from dil.tasks.model import Task
from dil.tasks.queue import ready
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
    "Handoff",
    "Message",
    "Missing",
    "NewTask",
    "Proof",
    "Proposal",
    "Refused",
    "Rewrite",
    "Source",
    "Target",
    "Task",
    "TaskFilters",
    "Vault",
    "add_task",
    "amend",
    "archive_tasks",
    "brief",
    "broadcast",
    "claim",
    "context",
    "converge_apply",
    "converge_due",
    "converge_plan",
    "doctor",
    "finish_task",
    "forget",
    "git_sync",
    "handoff",
    "history",
    "import_agents",
    "import_backlog",
    "import_markdown",
    "init",
    "list_tasks",
    "note_task",
    "open_vault",
    "pickup",
    "promote",
    "ready",
    "recall",
    "reconcile",
    "release",
    "remember",
    "restore",
    "set_task",
    "show",
    "undo",
    "validate",
    "whoami",
]
