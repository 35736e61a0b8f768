"""One module for each command: `dil task add` is `task_add.py`.

A module has `EXAMPLE`, `add_arguments(parser)`, `run(args)` and `render(result)`, and sets `WRITES`
if it changes files. Its docstring is its description in `--help`. A result whose `ok` is false
exits 1, its `problems` go to stderr, and its `receipt` is printed below the rendered text.
"""
