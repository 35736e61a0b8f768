"""The JSON Schemas in `schema/`: the one source of required keys, enums and patterns."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from dil.vault.locate import shipped


class Violation(NamedTuple):
    where: list[str | int]
    keyword: str
    message: str


@cache
def schema(name: str) -> dict[str, Any]:
    with open(shipped(f"schema/{name}.schema.json"), "rb") as file:
        loaded: dict[str, Any] = json.load(file)
    return loaded


def choices(name: str, key: str) -> list[str]:
    return list(schema(name)["properties"][key].get("enum", []))


@cache
def _precheck(name: str) -> Callable[[Any], Any]:
    from dil.vault import precheck

    return precheck.compiled(schema(name))


def violations(name: str, instance: Any) -> list[Violation]:
    """Everything that the schema rejects. A missing key is reported at that key."""
    try:
        # Nearly every record is valid, and this says so without the cost of `jsonschema`.
        _precheck(name)(instance)
    except ValueError:
        return _explained(name, instance)
    return []


def _explained(name: str, instance: Any) -> list[Violation]:
    from jsonschema import Draft7Validator

    found: dict[str, Violation] = {}
    for error in Draft7Validator(schema(name)).iter_errors(instance):
        where = list(error.absolute_path)
        place = ".".join(map(str, where))
        if error.validator == "required" and isinstance(error.validator_value, list):
            for key in error.validator_value:
                if isinstance(error.instance, dict) and key not in error.instance:
                    message = f"{place}.{key} is missing".lstrip(".")
                    found[message] = Violation([*where, key], "required", message)
        else:
            message = f"{place or 'the top level'}: {error.message[:200]}"
            found[message] = Violation(where, str(error.validator), message)
    return list(found.values())
