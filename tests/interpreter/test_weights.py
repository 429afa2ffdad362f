"""The interpreter's weights are those of a ridge regression, and come with the package."""

import numpy as np
import pytest

from sayso_runtime.interpreter import weights
from sayso_runtime.interpreter.encoder import Encoder
from sayso_runtime.interpreter.loading import load_meanings
from sayso_runtime.interpreter.weights import PACKAGED, fit_weights, load_weights

ONES, ZEROS = np.ones((3, 2), np.float32), np.zeros((3, 2), np.float32)


def test_the_packaged_weights_are_those_of_the_examples(monkeypatch):
    advice = "Run `uv run python -m sayso_runtime.interpreter.refit`, so that a start need not fit them."
    monkeypatch.setattr(Encoder, "encode", lambda *_: pytest.fail(advice))
    load_meanings()
    assert len(list(PACKAGED.iterdir())) == 1


def test_the_weights_are_those_that_solving_for_each_feature_gives():
    count, chance = 300, np.random.default_rng(0)
    vectors, wanted = (chance.random((count, width), np.float32) - 0.5 for width in (20, 3))
    has = chance.random((count, 30)) < 0.1
    has[-1] = True
    scale = weights._TERM_WEIGHT**0.5
    features = np.hstack([vectors, scale * has])
    expected = np.linalg.solve(features.T @ features + weights._SMOOTHING * np.eye(50), features.T @ wanted)
    expected[20:] *= scale
    terms = [np.flatnonzero(column).tolist() for column in has.T]
    assert fit_weights(vectors, terms, wanted) == pytest.approx(expected, abs=1e-3)


def test_only_a_refit_replaces_the_packaged_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "PACKAGED", tmp_path)
    load_weights("old", lambda: ZEROS, renew=True)
    assert load_weights("new", lambda: ONES).all()
    assert not load_weights("old", lambda: ONES).any()
    load_weights("new", lambda: ONES, renew=True)
    assert load_weights("new", lambda: ZEROS).all()
    assert len(list(tmp_path.iterdir())) == 1
