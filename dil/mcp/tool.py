"""Make a tool of a function: its signature gives the schemas, its docstring the description."""

import inspect
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

import pydantic
from mcp import types

from dil.errors import BadInput
from dil.mcp.replies import Json
from dil.vault import Vault, inputs

Effect = Literal["reads", "adds", "changes", "destroys"]
Count = Annotated[int, pydantic.Field(ge=0, le=10**9)]
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean", list: "array"}


class Tool(NamedTuple):
    definition: types.Tool
    arguments: type[pydantic.BaseModel]
    function: Callable[..., Any]
    effect: Effect

    def call(self, vault: Vault, given: Json, project: str | None) -> Any:
        """`project` is the server's, for a tool whose own `project` is left as None."""
        try:
            # Models often send null for what they mean to leave out.
            values = dict(self.arguments(**{k: v for k, v in given.items() if v is not None}))
        except pydantic.ValidationError as error:
            causes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            remedy = f"The arguments are: {', '.join(self.arguments.model_fields) or 'none'}."
            raise BadInput("usage", "; ".join(causes), remedy) from None
        if values.get("project", "") is None:
            values["project"] = project
        vault.approved_by = inputs.line(vault, values.pop("approved_by", ""), "approved_by") or None
        return self.function(vault, **values)


def tool(effect: Effect, *, approval: bool = False) -> Callable[[Callable[..., Any]], Tool]:
    """The function takes a vault first. With `approval` the tool also takes `approved_by`."""

    def make(function: Callable[..., Any]) -> Tool:
        signature = inspect.signature(function)
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default)
            for p in list(signature.parameters.values())[1:]
        }
        fields |= {"approved_by": (str, "")} if approval else {}
        model = pydantic.create_model(function.__name__, __config__={"extra": "forbid"}, **fields)
        required = [name for name, field in model.model_fields.items() if field.is_required()]
        accepted = _object({name: field.annotation for name, field in model.model_fields.items()})
        hints = types.ToolAnnotations(
            read_only_hint=True if effect == "reads" else None,
            destructive_hint=None if effect == "reads" else effect == "destroys",
        )
        definition = types.Tool(
            name=function.__name__,
            description=" ".join(str(function.__doc__).split()),
            input_schema=accepted | ({"required": required} if required else {}),
            output_schema=_object(get_type_hints(signature.return_annotation), is_result=True),
            annotations=hints,
        )
        return Tool(definition, model, function, effect)

    return make


def _object(annotations: dict[str, Any], *, is_result: bool = False) -> Json:
    """Pydantic's own schemas are several times longer, and every session pays for their length."""
    properties = {name: _schema(kind, is_result) for name, kind in annotations.items()}
    return {"type": "object", "properties": properties}


def _schema(kind: Any, is_result: bool) -> Json:
    origin, inner = get_origin(kind) or kind, get_args(kind)
    if origin is Literal:
        return {"type": "string", "enum": list(inner)}
    if origin is UnionType:
        schema = _schema(next(k for k in inner if k is not NoneType), is_result)
        return {"type": [schema["type"], "null"]} if is_result else schema
    if origin is list and not is_result:
        return {"type": "array", "items": _schema(inner[0], is_result)}
    if hasattr(kind, "_fields") and not is_result:
        return _object(get_type_hints(kind))
    return {"type": _JSON_TYPES.get(origin, "object")}
