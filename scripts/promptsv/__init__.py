"""Text-prompted speaker verification."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from promptsv.errors import PromptsvError

if TYPE_CHECKING:
    from promptsv.verifier.api import Verifier
    from promptsv.verifier.results import Enrollment, Reason, Verdict, Word
    from promptsv.verifier.store import AlreadyEnrolled, NotEnrolled

__all__ = [
    "AlreadyEnrolled",
    "Enrollment",
    "NotEnrolled",
    "PromptsvError",
    "Reason",
    "Verdict",
    "Verifier",
    "Word",
]


def __getattr__(name: str) -> Any:
    """Imported at first use, so that the command and the workflow's steps start quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"promptsv.verifier.{each}") for each in ("results", "store", "api"))
    return next(getattr(module, name) for module in modules if hasattr(module, name))
