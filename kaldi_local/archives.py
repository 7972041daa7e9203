"""Kaldi's binary archives. Keys are always whole numbers of our own, never a user's ids."""

import gzip
import math
import struct
from collections.abc import Buffer, Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, cast

import numpy as np

from kaldi_local.errors import KaldiError

_KEY_WIDTH = 10  # Padded, so that Kaldi's string order is the numbers' order.
SIZED_INT = np.dtype([("size", "i1"), ("value", "<i4")])
_ARRAY_KINDS = {
    b"\0B" + precision + rank: (np.dtype(dtype), struct.Struct(shape))
    for precision, dtype in ((b"F", "<f4"), (b"D", "<f8"))
    for rank, shape in ((b"V ", "<xi"), (b"M ", "<xixi"))
}


def key_bytes(key: int) -> bytes:
    return b"%0*d " % (_KEY_WIDTH, key)


def entries(items: Iterable[tuple[int, Buffer]]) -> Iterator[Buffer]:
    """The chunks of an archive, from keys and encoded objects."""
    for key, encoded in items:
        yield key_bytes(key)
        yield encoded


def _matrix_header(matrix: np.ndarray) -> bytes:
    return b"\0BFM " + struct.pack("<bibi", 4, matrix.shape[0], 4, matrix.shape[1])


def matrix_bytes(matrix: np.ndarray) -> bytes:
    return _matrix_header(matrix) + matrix.astype("<f4").tobytes()


def int_vector_bytes(values: np.ndarray) -> bytes:
    sized = np.empty(len(values) + 1, SIZED_INT)
    sized["size"], sized["value"][0], sized["value"][1:] = 4, len(values), values
    return b"\0B" + sized.tobytes()


def int_rows_bytes(rows: np.ndarray) -> bytes:
    """A vector of vectors, such as the Gaussians that each frame selects."""
    counted = np.column_stack([np.full(len(rows), rows.shape[1]), rows])
    return int_vector_bytes(rows[:, 0])[:7] + int_vector_bytes(counted.ravel())[7:]


def matrix_entries(items: Iterable[tuple[int, np.ndarray]]) -> Iterator[Buffer]:
    for key, matrix in items:
        yield key_bytes(key) + _matrix_header(matrix)
        yield np.ascontiguousarray(matrix, "<f4").data


def int_vector_entries(items: Iterable[tuple[int, np.ndarray]]) -> Iterator[Buffer]:
    return entries((key, int_vector_bytes(values)) for key, values in items)


def read_exactly(file: IO[bytes], size: int) -> bytes:
    if len(data := file.read(size)) < size:
        raise KaldiError("A Kaldi archive ends in the middle of an entry.")
    return data


def read_keys(file: IO[bytes]) -> Iterator[int]:
    """Yield each entry's key; the caller reads the entry's object before asking for the next."""
    while key := file.read(_KEY_WIDTH + 1):
        yield int(key)


def read_matrix(file: IO[bytes]) -> np.ndarray:
    """One uncompressed matrix or vector from a running Kaldi program, as a login needs."""
    if (kind := read_exactly(file, 5)) not in _ARRAY_KINDS:
        raise KaldiError("A Kaldi archive holds something else where a matrix should be.")
    dtype, header = _ARRAY_KINDS[kind]
    shape = header.unpack(read_exactly(file, header.size))
    data = read_exactly(file, dtype.itemsize * math.prod(shape))
    return np.frombuffer(data, dtype).reshape(shape)


def read_int_vector(file: IO[bytes]) -> np.ndarray:
    # kaldiio unpacks these an element at a time, which takes longer than scoring them.
    (length,) = struct.unpack("<3xi", read_exactly(file, 7))
    return np.frombuffer(read_exactly(file, 5 * length), SIZED_INT)["value"].astype(np.int32)


def read_matrices(file: IO[bytes]) -> Iterator[tuple[int, np.ndarray]]:
    """What a Kaldi program writes."""
    import kaldiio  # Its licence allows evaluation only, so a login must not load it.

    return ((int(key), matrix) for key, matrix in kaldiio.load_ark(file))


def read_int_vectors(file: IO[bytes]) -> Iterator[tuple[int, np.ndarray]]:
    return ((key, read_int_vector(file)) for key in read_keys(file))


def write_archive(path: Path, chunks: Iterable[Buffer]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)


def write_matrices(path: Path, matrices: Iterable[tuple[int, np.ndarray]]) -> None:
    write_archive(path, matrix_entries(matrices))


def write_alignments(path: Path, alignments: Iterable[tuple[int, np.ndarray]]) -> None:
    """Write transition ids, gzipped as is Kaldi's custom."""
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.writelines(int_vector_entries(alignments))


def read_alignments(path: Path) -> Iterator[tuple[int, np.ndarray]]:
    with gzip.open(path) as file:
        yield from read_int_vectors(cast(IO[bytes], file))


def read_wanted(archives: Iterable[Path], keys: Container[int]) -> dict[int, np.ndarray]:
    """Those of their alignments that have these keys."""
    return {key: own for path in archives for key, own in read_alignments(path) if key in keys}


class MatrixStore:
    """Random access through kaldiio, from any thread, to the matrices of several archives."""

    def __init__(self, archives: Sequence[Path]) -> None:
        self.places: dict[int, tuple[Path, int]] = {}
        self.frames: dict[int, int] = {}
        for path in archives:
            with path.open("rb", buffering=0) as file:
                for key in read_keys(file):
                    self.places[key] = path, file.tell()
                    kind, rows, columns = struct.unpack("<5sxixi", read_exactly(file, 15))
                    if kind != b"\0BFM ":  # kaldiio would unpickle an entry that asks for it.
                        raise KaldiError(f"{path} holds something else where a matrix should be.")
                    self.frames[key] = rows
                    file.seek(4 * rows * columns, 1)

    def __contains__(self, key: int) -> bool:
        return key in self.places

    def __getitem__(self, key: int) -> np.ndarray:
        import kaldiio

        path, offset = self.places[key]
        with path.open("rb") as file:  # Given a path, kaldiio would run one that starts with "|".
            return kaldiio.load_mat(f"ark:{offset}", fd_dict={"ark": file})
