"""A schema, compiled by `fastjsonschema` into a function that raises ValueError for a bad record.

Importing that library and compiling would add a tenth to every write of a task, so the compiled
code is kept in the user's cache folder, under the checksum of the schema that it came from.
"""

import json
import marshal
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from types import CodeType
from typing import Any

from dil.errors import DilError
from dil.vault import files, locate


def compiled(schema: dict[str, Any]) -> Callable[[Any], Any]:
    name = f"{zlib.crc32(json.dumps(schema).encode()):08x}.{sys.implementation.cache_tag}"
    path = os.path.join(locate.user_folder("cache"), "schemas", name)
    # What the generated code would import. No record holds a decimal.
    names: dict[str, Any] = {"Decimal": float}
    names |= dict.fromkeys(("JsonSchemaValueException", "JsonSchemaValuesException"), ValueError)
    exec(_stored(path) or _generated(schema, path), names)
    check: Callable[[Any], Any] = names["validate"]
    return check


def _sealed(code: bytes) -> bytes:
    return zlib.crc32(code).to_bytes(4) + code


def _stored(path: str) -> CodeType | None:
    with suppress(OSError, DilError):
        if (data := files.read_bytes(path)) and data[4:] and data == _sealed(data[4:]):
            code: CodeType = marshal.loads(data[4:])
            return code
    return None


def _generated(schema: dict[str, Any], path: str) -> CodeType:
    import ast

    from fastjsonschema import compile_to_code

    module = ast.parse(compile_to_code(schema, use_default=False, detailed_exceptions=False))
    module.body = [node for node in module.body if not isinstance(node, ast.ImportFrom)]
    code = compile(module, "<schema>", "exec")
    with suppress(OSError):
        files.replace(path, _sealed(marshal.dumps(code)))
    return code
