"""The parts of the manual that are made from the code."""

import inspect

import dil
from dil.cli.catalog import COMMANDS
from dil.cli.parser import module_of, parser_for
from dil.markdown.tables import render_row

INTRODUCTION = """\
`REF` is a vault path, a task id or a title that only one record has. Options go after the command.

With `--json`, stdout is one object: `{"ok": true, …}`, or
`{"ok": false, "error": {"code", "message", "path", "remedy"}}`. A write also gives a `receipt`: the
`path`, `action`, `sha256` and `excerpt` of each file, read back from disk.

| Exit | Meaning |
| --- | --- |
| 0 | done |
| 1 | refused by a rule, or a check failed |
| 2 | bad input |
| 3 | conflict: a duplicate, claimed, or changed meanwhile |
| 4 | something is missing: the vault, an identity or the lock |"""


def _table(columns, rows):
    return "\n".join(map(render_row, [columns, ["---"] * len(columns), *rows])) if rows else ""


def _row(action):
    value = action.metavar or ("|".join(action.choices or ()) or action.dest.upper())
    value = "" if action.nargs == 0 else value + "…" * (action.nargs in ("*", "+"))
    names = [f"{flag} {value}".strip() for flag in action.option_strings] or [value]
    if not action.option_strings and action.nargs in ("?", "*"):
        names = [f"[{value}]"]
    about = (action.help or "") % vars(action)
    is_required = action.required and action.option_strings
    return [
        ", ".join(f"`{name}`" for name in names),
        _prose(about) + " (required)" * bool(is_required),
    ]


def _prose(text):
    """Help is plain text, in which `<year>` is no tag."""
    pieces = text.split("`")
    pieces[::2] = [piece.replace("<", "&lt;") for piece in pieces[::2]]
    return "`".join(pieces)


def _section(command):
    module = module_of(command)
    rows = [_row(action) for action in parser_for(command).options(common=False)]
    return [
        f"## dil {command}",
        _prose(module.__doc__.strip()),
        _table(["Argument", "Meaning"], rows),
        f"```sh\n{module.EXAMPLE}\n```",
    ]


def commands():
    of_all, of_writes = (
        [_row(action) for action in parser_for(command).options(common=True)]
        for command in ("whoami", "remember")
    )
    index = [[f"[`{c}`](#dil-{c.replace(' ', '-')})", about] for c, about in COMMANDS.items()]
    parts = [
        INTRODUCTION,
        _table(["Command", "Use it to"], index),
        "## Common options",
        _table(["Every command", "Meaning"], of_all),
        _table(["Every write", "Meaning"], [row for row in of_writes if row not in of_all]),
        *(part for command in COMMANDS for part in _section(command)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _call(name, thing):
    """Its signature, without the types."""
    signature = inspect.signature(thing)
    untyped = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return f"`{name}{inspect.Signature(untyped)}`"


def _returned(function):
    kind = inspect.signature(function).return_annotation
    return ", ".join(f"`{name}`" for name in getattr(kind, "_fields", None) or [kind.__name__])


def _summary(thing):
    first = " ".join((thing.__doc__ or "").split("\n\n")[0].split())
    return "" if first.startswith(f"{thing.__name__}(") else first


def python_api():
    things = {name: getattr(dil, name) for name in dil.__all__}
    classes = {name: thing for name, thing in things.items() if inspect.isclass(thing)}
    errors = [[f"`{n}`", _summary(c)] for n, c in classes.items() if issubclass(c, Exception)]
    values = [[_call(n, c), _summary(c)] for n, c in classes.items() if issubclass(c, tuple)]
    functions = [
        [_call(name, thing), _summary(thing), _returned(thing)]
        for name, thing in things.items()
        if name not in classes
    ]
    parts = [
        _table(["Error", "Meaning"], errors),
        "## Functions",
        _table(["Function", "Notes", "Returns"], functions),
        "## Values",
        _table(["Named tuple", "Notes"], values),
    ]
    return "\n\n".join(parts) + "\n"
