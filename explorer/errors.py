"""The errors that users see. Each message names the file, the place and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class ExplorerError(Exception):
    """A failure with a message fit for a user."""

    exit_code = 1


class InputError(ExplorerError, ValueError):
    """A file, entity or option is wrong."""

    exit_code = 2


class LimitError(ExplorerError):
    """The work would pass a limit on size, memory or time."""

    exit_code = 3


class Cancelled(ExplorerError):
    """The user stopped the work."""

    exit_code = 130


class ModelNote(UserWarning):
    """What was assumed or noticed while a model was read."""


class TableNote(UserWarning):
    """What was passed over or noticed while a table was read."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` before the message of any error raised inside, and turn OS errors into ours."""
    try:
        yield
    except (InputError, LimitError) as error:
        error.args = (f"{place}: {error}",)
        raise
    except OSError as error:
        raise InputError(f"{place}: {error.strerror or error}") from error


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"there is no {what} {value!r}; choose one of {', '.join(choices)}")


def counted(number: int, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
