"""Refusals that a program can act on."""

from bot.errors import InputError


class FieldError(InputError):
    """One field of a request cannot be used."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class CapReachedError(InputError):
    """A daily spending cap forbids a call to the model for now."""

    def __init__(self, message: str, wait_seconds: int) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds
