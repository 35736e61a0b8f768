"""What every command-line program of ours does at its edges: input, output and exit."""

import argparse
import gc
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, TextIO

from dil import second_core
from dil.errors import BadInput, DilError, Missing, explain

SILENT_STDIN_SECONDS = 10
_BROKEN_PIPE = 141  # what a shell reports of a program that SIGPIPE ended
_DRIVES_A_TERMINAL = "[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def harmless(text: str) -> str:
    """Vault text with its control characters spelled out, in a form that JSON also reads."""
    return re.sub(_DRIVES_A_TERMINAL, lambda c: f"\\u{ord(c[0]):04x}", text.replace("\r\n", "\n"))


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text that may come from the vault."""
    # A reader that has left, as `| head` does, must change neither the work nor the exit code.
    with suppress(BrokenPipeError):
        print(harmless(text), file=stream)


def warn(text: str) -> None:
    say(text, sys.stderr)


def read_stdin(remedy: str, patience: float = SILENT_STDIN_SECONDS) -> str:
    """Some agent hosts never close stdin, so give up on one that stays open and silent."""
    import select

    from dil.vault import files

    chunks: list[bytes] = []
    size = 0
    while sys.stdin is not None:
        if not select.select([0], [], [], None if os.isatty(0) or chunks else patience)[0]:
            message = f"Nothing arrived on stdin within {patience:g} seconds"
            raise BadInput("silent-stdin", message, remedy)
        if not (chunk := os.read(0, 1 << 16)):
            break
        chunks.append(chunk)
        if (size := size + len(chunk)) > files.MAX_FILE_BYTES:
            raise files.too_large("stdin")
    return files.as_text(b"".join(chunks), "stdin")


def read_file(path: str) -> str:
    """A file that the caller named, which may be a pipe. `-` is stdin."""
    from dil.vault import files

    if path == "-":
        return read_stdin("Pipe the text in, or name a file.")
    try:
        with open(path, "rb") as file:
            data = file.read(files.MAX_FILE_BYTES + 1)
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}"
        raise BadInput("no-file", message, "Check the path.", path) from None
    if len(data) > files.MAX_FILE_BYTES:
        raise files.too_large(path)
    return files.as_text(data, path)


def guarded(action: Callable[[], int], on_error: Callable[[DilError], int]) -> int:
    """Run `action`, so that no fault of input or environment ends in a traceback."""
    try:
        return action()
    except DilError as error:
        return on_error(error)
    except BrokenPipeError:
        raise
    except OSError as error:
        return on_error(explain(error))
    except ModuleNotFoundError as error:
        remedy = "Install requirements/run.txt into it, or unset DIL_PYTHON."
        return on_error(Missing("no-library", f"{sys.executable} lacks {error.name}", remedy))
    except UnicodeError:
        return on_error(BadInput("not-utf8", "An argument or a name is not UTF-8", "Convert it."))


def run_program(main: Callable[[list[str]], int]) -> NoReturn:
    """Run `main` on this process's arguments, and exit with its code."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A command allocates much and frees little, so frequent collections only cost time.
    gc.set_threshold(200_000)
    gc.enable()  # the launcher turns it off for the imports
    # Our parser reads argparse's errors in English, and seeking a translation slows each command.
    vars(argparse)["_"] = str
    second_core.is_allowed = True
    code = _BROKEN_PIPE
    try:
        with suppress(BrokenPipeError):
            code = main(sys.argv[1:])
            if sys.stdout is not None:
                sys.stdout.flush()
    except OSError as error:
        warn(f"Cannot write the output: {error.strerror}")
        code = 4
    except KeyboardInterrupt:
        code = 130
    # Every file is closed by now, and tearing the interpreter down would take longer than the work.
    os._exit(code)
