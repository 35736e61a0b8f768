"""Reading and writing files. Every durable write in DIL is made of these steps."""

import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from dil.errors import BadInput

MAX_FILE_BYTES = 8 * 1024 * 1024
_CHUNK_BYTES = 1 << 16
TEMPORARY_SUFFIX = ".dil-tmp"


def read_bytes(path: str, limit: int | None = MAX_FILE_BYTES) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    try:
        return b"".join(chunks(path, limit, 1 << 30))
    except (FileNotFoundError, NotADirectoryError):
        return None


def chunks(path: str, limit: int | None = None, most: int = _CHUNK_BYTES) -> Iterator[bytes]:
    """The file's bytes in pieces, for a log that may be too long to hold in memory."""
    # Without O_NONBLOCK, opening a FIFO would wait for a writer for ever.
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise not_a_file(path)
        if limit is not None and status.st_size > limit:
            raise too_large(path)
        size = min(status.st_size + 1, most)
        while chunk := os.read(descriptor, size):
            yield chunk
            size = _CHUNK_BYTES
    finally:
        os.close(descriptor)


def read_ahead(paths: Iterable[str]) -> None:
    """Have the disk fetch these files together, so that reading each in turn need not wait."""
    if sys.platform == "linux":
        for path in paths:
            with suppress(OSError):
                descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
                try:
                    os.posix_fadvise(descriptor, 0, _CHUNK_BYTES, os.POSIX_FADV_WILLNEED)
                finally:
                    os.close(descriptor)


def not_a_file(path: str) -> BadInput:
    remedy = "Replace it with an ordinary file, or move it away."
    return BadInput("not-a-file", f"{path} is not a regular file", remedy, path)


def too_large(path: str) -> BadInput:
    message = f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB"
    return BadInput("too-large", message, "Split it, or keep it elsewhere and link to it.", path)


def decode(data: bytes, path: str) -> str:
    """The text of a file whose lines we read and edit."""
    text = as_text(data, path)
    # Latin letters in UTF-16 with no BOM happen to be valid UTF-8, with a NUL beside each.
    if b"\0\0" in (data[0:4:2], data[1:4:2]) and any(data[:2]):
        raise _not_utf8(path, 1)
    if "\n" not in text and text.count("\r") > 1:
        message = f"{path} ends its lines with CR alone"
        raise BadInput("cr-line-ends", message, "Save it again with LF or CRLF line ends.", path)
    return text


def as_text(data: bytes, path: str) -> str:
    """The text, with its BOM if it has one, so that an edit can keep it."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise _not_utf8(path, data.count(b"\n", 0, error.start) + 1) from None


def _not_utf8(path: str, line: int) -> BadInput:
    message = f"{path} is not UTF-8 (line {line})"
    return BadInput("not-utf8", message, "Save it again as UTF-8.", path, line=line)


def read_text(path: str, limit: int | None = MAX_FILE_BYTES) -> str | None:
    data = read_bytes(path, limit)
    return None if data is None else decode(data, path)


def passages(path: str) -> Iterator[str]:
    """The text in runs of whole lines, for a long log. There are none if there is no such file."""
    rest = b""
    try:
        for chunk in chunks(path):
            lines, end, rest = (rest + chunk).rpartition(b"\n")
            yield decode(lines + end, path)
        yield decode(rest, path)
    except (FileNotFoundError, NotADirectoryError):
        return
    except BadInput:
        # Read whole, its error names the line.
        yield read_text(path, None) or ""


def list_names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def digest(data: bytes | None) -> str | None:
    from hashlib import sha256

    return None if data is None else sha256(data).hexdigest()


def digest_at(path: str) -> str | None:
    from hashlib import sha256

    hasher = sha256()
    try:
        for chunk in chunks(path):
            hasher.update(chunk)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return hasher.hexdigest()


def write_new(path: str, data: bytes, like: str | None = None) -> None:
    """Write a file that is not yet in its place, with the mode of `like` if that exists."""
    mode = stat.S_IMODE(os.stat(like).st_mode) if like and os.path.exists(like) else None
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode or 0o666)
    with open(descriptor, "wb") as file:
        if mode is not None:
            os.fchmod(descriptor, mode)
        file.write(data)


def append(path: str, data: bytes) -> None:
    with open(path, "ab") as file:
        file.write(data)


def flush(*paths: str) -> None:
    """Make the content of files, and the entries of folders, survive a loss of power."""
    for path in dict.fromkeys(paths):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            # Some network and WSL file systems cannot sync a folder.
            if error.errno != errno.EINVAL:
                raise
        finally:
            os.close(descriptor)


def make_folder(folder: str, mode: int = 0o777) -> list[str]:
    """Make the folder and its parents. Returns the folders that gained an entry."""
    if os.path.isdir(folder):
        return []
    parent = os.path.dirname(folder)
    changed = make_folder(parent)
    os.makedirs(folder, mode, exist_ok=True)
    return [*changed, parent]


def move(source: str, target: str) -> None:
    """Put `source` in the place of `target` in one step, across file systems too."""
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # A fixed name, so that recovery reuses what a killed attempt left.
        beside = os.path.join(os.path.dirname(target), TEMPORARY_SUFFIX)
        replace(target, read_bytes(source, None) or b"", source, beside)
        os.unlink(source)


def replace(path: str, data: bytes, like: str | None = None, temporary: str = "") -> None:
    """Write one file durably and atomically, keeping its mode and any symlink to it."""
    path = os.path.realpath(path)
    folder, name = os.path.split(path)
    changed = make_folder(folder)
    temporary = temporary or f"{folder}/.{name[:50]}.{os.getpid()}{TEMPORARY_SUFFIX}"
    try:
        remove(temporary)
        write_new(temporary, data, like or path)
        flush(temporary)
        move(temporary, path)
    finally:
        remove(temporary)
    flush(folder, *changed)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        return


def require_writable(path: str) -> None:
    """Fail now, before anything has changed, if putting a file at `path` would fail later."""
    folder = os.path.dirname(path)
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    if not os.path.isdir(folder):
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), folder)
    for place in (folder, path):
        if os.path.exists(place) and not os.access(place, os.W_OK):
            raise PermissionError(errno.EACCES, "No permission to write", place)
