"""The weights that lead from a sentence to its meaning: how they are fitted to the examples, and kept for next time."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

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


def load_weights(examples: object, fit: Callable[[], Vectors], *, renew: bool = False) -> Vectors:
    """Return the packaged weights if they are those of these examples. Otherwise fit some, which takes seconds.

    With `renew`, they take the place of the packaged ones.
    """
    code = [Path(file).read_text(encoding="utf-8") for file in (__file__, encoder.__file__)]
    path = PACKAGED / f"weights-{hash_json([HASHES, code, examples])[-16:]}.npy"
    # Half precision halves the file, and moves a score by less than a thousandth.
    weights = np.load(path) if path.exists() else fit().astype(np.float16)
    if renew:
        for stale in PACKAGED.iterdir():
            stale.unlink()
        np.save(path, weights)
    return np.asarray(weights, dtype=np.float32)
