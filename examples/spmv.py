"""A sparse matrix in compressed rows, times a dense vector. The inner loop's bounds are loaded."""

import io
import re
import warnings
from pathlib import Path

import numpy as np

from dae import DaeError, i32, kernel, u32

MAX_SIZE = 50_000_000  # rows, columns or entries of a matrix that is read from a file


@kernel
def spmv(row_start: u32[:], column: u32[:], value: i32[:], x: i32[:], y: i32[:]) -> None:
    for row in range(len(y)):
        total = 0
        for entry in range(row_start[row], row_start[row + 1]):
            total += value[entry] * x[column[entry]]
        y[row] = total


def make_data(rng: np.random.Generator, rows: int = 192) -> dict[str, object]:
    """A square matrix of about 8 entries a row. Some rows are empty, and a few are long."""
    lengths = np.minimum(rng.geometric(1 / 9, rows) - 1, rows)
    column = np.concatenate([np.sort(rng.choice(rows, length, replace=False)) for length in lengths])
    return _arguments(np.cumsum([0, *lengths]), column, rng.integers(-1000, 1000, len(column)), rows, rng)


def read_matrix_market(path: Path, rng: np.random.Generator) -> dict[str, object]:
    """The file's matrix, and a random vector."""
    try:
        from scipy.io import mminfo, mmread
        from scipy.sparse import csr_array
    except ImportError:
        raise DaeError("reading Matrix Market needs SciPy\n  help: pip install scipy") from None
    text = path.read_text(encoding="utf-8-sig", errors="replace").encode()
    *sizes, _, field, _ = mminfo(io.BytesIO(text))
    if max(sizes) > MAX_SIZE:
        raise ValueError(f"a matrix may have at most {MAX_SIZE:,} rows, columns and entries")
    # SciPy reads 1,5 and 1.5D3 up to the character that it does not know, and says nothing.
    known = rb"-+0-9 \t" if field == "integer" else rb"-+0-9 \t.eE"
    if odd := re.search(rb"(?m)^[" + known + rb"]*+[^%\n].*", text):
        line = text.count(b"\n", 0, odd.start()) + 1
        raise ValueError(f"line {line}: {odd[0][:60].decode(errors='replace')!r} is not plain, finite {field} numbers")
    matrix = csr_array(mmread(io.BytesIO(text)))
    return _arguments(matrix.indptr, matrix.indices, _integers(matrix.data), matrix.shape[1], rng)


def _integers(values: np.ndarray) -> np.ndarray:
    if np.iscomplexobj(values) or not np.isfinite(values).all():
        raise ValueError("spmv needs real, finite values")
    if np.all((values == np.rint(values)) & (values >= -(2**31)) & (values < 2**31)):
        return values
    shift = 15 - int(np.frexp(np.abs(values.astype(float)).max())[1])
    warnings.warn(f"the values are not 32-bit integers, so they are multiplied by 2**{shift} and rounded", stacklevel=1)
    return np.asarray(np.ldexp(values.astype(float), shift)).round()


def _arguments(
    row_start: np.ndarray, column: np.ndarray, value: np.ndarray, columns: int, rng: np.random.Generator
) -> dict[str, object]:
    return {
        "row_start": row_start.astype(np.uint32),
        "column": column.astype(np.uint32),
        "value": value.astype(np.int32),
        "x": rng.integers(-1000, 1000, columns, np.int32),
        "y": np.zeros(len(row_start) - 1, np.int32),
    }


READERS = {".mtx": read_matrix_market}
