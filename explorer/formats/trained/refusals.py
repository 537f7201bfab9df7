"""What every reader of trained networks may have to say."""

import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from explorer import budget
from explorer.errors import ExplorerError, InputError

# h5py, zipfile and numpy have no error class of their own for bad data.
_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, OSError, EOFError),
    *(zipfile.BadZipFile, zlib.error, struct.error),
)


class AssumptionsNeeded(InputError):
    """A weights-only file, with the chain of layers and all else that `assume_sign` would assume."""

    chain: Sequence[str] = ()
    assumptions: Sequence[str] = ()

    @classmethod
    def of(cls, chain: Sequence[str], assumptions: Sequence[str], advice: str) -> "AssumptionsNeeded":
        error = cls(
            "the file holds only weights, without quantizers or activations. --assume-sign (assume_sign=True in "
            f"Python) reads it as {' → '.join(chain)}, on the assumption that {', '.join(assumptions)}, and that "
            "features enter as −1 and +1 unless --inputs says otherwise. For any other network, such as a ternary "
            f"one, that gives wrong labels, so if you can, {advice}"
        )
        error.chain, error.assumptions = chain, assumptions
        return error


class InputsNeeded(InputError):
    """A network with no step on its input. It loads once `inputs` says what it was fed."""


class NotAStaircase(InputError):
    """Hidden units that no neurons can stand for."""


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


def unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    """A member of a zip archive, within the limit on size."""
    member = archive.getinfo(name)
    check_unpacked(member.file_size)
    # Only for these two does zipfile stop unpacking at the declared size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{name} is compressed in a way that the training tools don't use")
    with archive.open(member) as file:
        return file.read(member.file_size)
