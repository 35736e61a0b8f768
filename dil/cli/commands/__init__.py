"""One module for each command: `dil task add` is `task_add.py`.

A module has `EXAMPLE`, `add_arguments(parser)`, `run(args)` and `render(result)`, and sets `WRITES`
if it changes files. Its docstring is its description in `--help`. A result whose `ok` is false
exits 1, its `problems` go to stderr, and its `receipt` is printed below the rendered text.
It may set `RENDERS_RECEIPT` if `render` names the files itself, `VERBATIM` if a terminal must not
style its text, and `on_error(error)`, which reports a failure its own way and gives the exit code.
"""
