"""The exceptions, which the native part raises too."""

from typing import Any


class Error(Exception):
    """Why a call failed."""

    code: str
    """A stable name for the cause, such as `not_a_mesh`. `docs/errors.md` lists them."""
    message: str
    """The cause and what to do, for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return self.message


class MeshError(Error, ValueError):
    """One shape cannot be used. `Classifier.classify_many` yields it in place of an answer."""

    file: str | None = None
    """The shape's path, if it has one."""

    def to_dict(self) -> dict[str, Any]:
        """A row that fits among those of `Prediction.to_dict`."""
        return {"file": self.file, "error_code": self.code, "error": self.message}


class UsageError(Error, ValueError, TypeError):
    """The labels, the examples or an option cannot be used."""
