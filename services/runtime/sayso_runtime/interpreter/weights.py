"""The weights that lead from a sentence to its meaning: how they are fitted to the examples, and kept for next time."""

import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sayso.hashes import hash_json
from sayso_runtime.interpreter import encoder
from sayso_runtime.interpreter.encoder import Vectors
from sayso_runtime.interpreter.encoder_files import HASHES

_TERM_WEIGHT = 0.03  # What a shared word or pair of words adds to a likeness, beside at most 3 from the encoder.
_SMOOTHING = 0.2  # With more, a single example counts for less.
PACKAGED = Path(__file__).with_name("fitted")


def fit_weights(vectors: Vectors, terms: Sequence[list[int]], wanted: Vectors) -> Vectors:
    """Return a ridge regression's weights: a row for each column of the vectors, and then one for each term.

    A term is given as the rows of the examples that have it.
    """
    likeness = vectors @ vectors.T
    for rows in terms:
        likeness[np.ix_(rows, rows)] += _TERM_WEIGHT
    likeness[np.diag_indices(len(likeness))] += _SMOOTHING
    # There are fewer examples than features, so it is solved for each example's share in the weights.
    shares = np.linalg.solve(likeness, wanted)
    return np.vstack([vectors.T @ shares, *(_TERM_WEIGHT * shares[rows].sum(axis=0) for rows in terms)])


@dataclass(frozen=True)
class WeightCache:
    """Weights on disk, since fitting takes seconds. Those of the examples as released come with the package."""

    folder: Path
    most_files: int = 8
    """Several checkouts may share one folder, each with examples of its own."""

    def get(self, examples: object, fit: Callable[[], Vectors]) -> Vectors:
        """Return the weights that were kept for these examples, or else fit and keep them."""
        code = [Path(file).read_text(encoding="utf-8") for file in (__file__, encoder.__file__)]
        name = f"weights-{hash_json([HASHES, code, examples])[-16:]}.npy"
        for folder in (PACKAGED, self.folder):
            with contextlib.suppress(OSError, ValueError, EOFError):  # It is missing, or was cut short.
                return np.asarray(np.load(folder / name), dtype=np.float32)
        weights = fit().astype(np.float16)  # It halves the file, and moves a score by less than a thousandth.
        with contextlib.suppress(OSError):  # A container's disk may be read-only.
            self._keep(name, weights)
        return weights.astype(np.float32)

    def _keep(self, name: str, weights: NDArray[np.float16]) -> None:
        """Write the file, whole or not at all, and delete all but the newest of its kind."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (partial := self.folder / f"{name}.{os.getpid()}").open("wb") as file:
            np.save(file, weights)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.folder / name)
        for stale in sorted(self.folder.glob("weights-*"), key=os.path.getmtime)[: -self.most_files]:
            stale.unlink()
