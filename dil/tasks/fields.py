"""Check the values that a caller gives for a task's fields."""

import re

from dil.errors import BadInput, did_you_mean
from dil.markdown.scalars import Writable, quoted
from dil.markdown.values import as_word, possible_days
from dil.tasks.model import as_id
from dil.vault import Vault, inputs, layout, projects, schemas


def flag_of(key: str) -> str:
    return "--" + key.replace("_", "-")


def choice(key: str, value: str) -> str:
    """One of the schema's values for this key, in its clean form."""
    allowed = schemas.choices("task", key)
    if as_word(value) not in allowed:
        remedy = f"{did_you_mean(value, allowed)}Use one of: {', '.join(allowed)}."
        raise BadInput("bad-value", f"Invalid {flag_of(key)}: {value}", remedy)
    return as_word(value)


def task_id(value: str, key: str = "task_id") -> str:
    if not re.fullmatch(layout.TASK_ID, as_id(value)) or len(value) > 100:
        message = f"Invalid {flag_of(key)} format: {value[:100]}"
        raise BadInput("bad-id", message, "A task id looks like DIL-1100.")
    return as_id(value)


def checked(vault: Vault, key: str, value: str) -> str:
    """The value of a one-line field, as it will be stored."""
    if key in ("status", "priority", "work_type", "task_type", "effort_type"):
        return choice(key, value)
    what = f"the {key.replace('_', ' ')}"
    if key in ("title", "subcategory"):
        return inputs.line(vault, value, what, required=key == "title")
    value = inputs.cell(vault, value, what, required=key == "owner")
    if key == "parent_task_id" and value:
        return task_id(value, key)
    if key == "project" and value:
        return projects.for_writing(vault, value)
    return _due(value) if key == "due" else value


def _due(value: str) -> str:
    days = possible_days(value)
    if len(days) > 1:
        message = f"The due date {value} can mean {' or '.join(days)}"
        raise BadInput("ambiguous-date", message, "Write it as YYYY-MM-DD.")
    if not days and re.fullmatch(r"\d{4}-\d\d?-\d\d?", value):
        message = f"The due date {value} is not in the calendar"
        raise BadInput("bad-date", message, "Write a real day, as YYYY-MM-DD.")
    # A time of day is the caller's own text; readers take the day from it.
    return days[0] if days and ":" not in value else value


def agent(name: str, role: str, order: int) -> dict[str, Writable]:
    """An item of the list `agents`."""
    return {"id": quoted(name), "role": role, "responsibility_order": order}
