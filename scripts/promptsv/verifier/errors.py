"""The failures that an app will want to tell apart."""

from promptsv.errors import PromptsvError


class BadInput(PromptsvError):
    """A name, text or recording cannot be used. The message is for whoever gave it."""


class NotEnrolled(PromptsvError):
    """The store exists, and has no voiceprint of this name."""


class AlreadyEnrolled(PromptsvError):
    """The store has a voiceprint of this name, and it was not to be replaced."""


class OtherVerifier(PromptsvError):
    """The voiceprint was made by another verifier, and means nothing to this one."""


class InvalidChallenge(PromptsvError):
    """The challenge has expired, has been answered, or was not given to this name."""


class TooManyAttempts(PromptsvError):
    """This name has failed too many challenges, and must wait."""


class StoreError(PromptsvError):
    """The store is missing, or failed. It says nothing about the person or the record."""


def missing_store(path: object) -> StoreError:
    """Never `NotEnrolled`, which an app may take to mean that no second factor is needed."""
    return StoreError(f"The store {path} does not exist. Give the one that `enroll` was given.")
