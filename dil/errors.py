"""Failures that a user can act on: each names its cause and its remedy."""

import errno


class DilError(Exception):
    """`code` is stable for programs; `details` lets an interface word the failure its own way."""

    exit_code = 1

    def __init__(
        self, code: str, message: str, remedy: str, path: str | None = None, **details: object
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.remedy = remedy
        self.path = path
        self.details = details

    def as_dict(self) -> dict[str, str | None]:
        return {key: getattr(self, key) for key in ("code", "message", "path", "remedy")}


class Refused(DilError):
    """A rule of the ledger forbids the request."""


class ApprovalNeeded(Refused):
    """The request is allowed only with a person's consent."""


class BadInput(DilError):
    """An argument or a file cannot be understood."""

    exit_code = 2


class Conflict(DilError):
    """The thing exists already, is held by someone else, or changed meanwhile."""

    exit_code = 3


class Missing(DilError):
    """The vault, an identity, the lock or a resource of the system is not to be had."""

    exit_code = 4


def explain(error: OSError) -> DilError:
    """Word a failure of the operating system as one of ours."""
    remedies = {
        errno.ENOSPC: "Free some disk space and run the command again.",
        errno.EDQUOT: "Free some of your disk quota and run the command again.",
        errno.EROFS: "Make the folder writable; in an agent's sandbox, allow writes to the vault.",
        errno.EACCES: "Check its permissions; in an agent's sandbox, allow writes to the vault.",
        errno.ENOLCK: "Keep the vault on a local disk, and sync it from there.",
    }
    path = None if error.filename is None else str(error.filename)
    cause = error.strerror or str(error)
    remedy = remedies.get(error.errno or 0, "Check that path and run the command again.")
    return Missing("system", f"{cause}: {path}" if path else cause, remedy, path)


def did_you_mean(word: str, choices: list[str]) -> str:
    """A sentence that offers the closest choice, with a space after it, or nothing."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.7)
    return f"Did you mean {by_folded[close[0]]}? " if close else ""
