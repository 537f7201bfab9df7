"""What every reader of trained networks may have to say."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from explorer import budget
from explorer.errors import ExplorerError, InputError

# h5py, zipfile and numpy have no error class of their own for bad data.
_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, OSError, EOFError),
    *(zipfile.BadZipFile, zlib.error),
)


class AssumptionsNeeded(InputError):
    """A weights-only file. The message lists what `assume_sign` would assume."""


@contextmanager
def malformed(what: str) -> Iterator[None]:
    """Report a library's complaint about the file's contents as bad input."""
    try:
        yield
    except ExplorerError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{what} ({str(error)[:200]})") from error


def check_unpacked(size: int) -> None:
    """A small file can declare huge contents, so sizes are checked before anything is allocated."""
    budget.at_most(size, budget.MAX_MODEL_BYTES, "bytes of unpacked data")


def low_precision(number_type: str) -> InputError:
    return InputError(f"it computes in {number_type}, whose rounding changes labels; save it in float32")
