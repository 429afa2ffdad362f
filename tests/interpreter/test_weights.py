"""The interpreter's weights are those of a ridge regression, and their cache can do no harm."""

import numpy as np
import pytest

from sayso_runtime.interpreter import weights
from sayso_runtime.interpreter.encoder_files import cache_folder
from sayso_runtime.interpreter.weights import MOST_CACHED, WeightCache, fit_weights

ONES, ZEROS = np.ones((3, 2), np.float32), np.zeros((3, 2), np.float32)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    return WeightCache(tmp_path / "named")


@pytest.mark.parametrize("count", [1, 128, 300])
def test_the_weights_are_those_that_a_plain_solver_finds(count):
    chance = np.random.default_rng(count)
    vectors, wanted = (chance.random((count, width), np.float32) - 0.5 for width in (20, 3))
    has = chance.random((count, 30)) < 0.1
    has[-1] = True
    scale = weights._TERM_WEIGHT**0.5
    features = np.hstack([vectors, scale * has])
    expected = np.linalg.solve(features.T @ features + weights._SMOOTHING * np.eye(50), features.T @ wanted)
    expected[20:] *= scale
    terms = [np.flatnonzero(column).tolist() for column in has.T]
    assert fit_weights(vectors, terms, wanted) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("kept_bytes", [0, 20, -1])
def test_a_file_that_was_cut_short_is_fitted_again(cache, kept_bytes):
    cache.get("examples", lambda: ZEROS)
    [path] = cache_folder().iterdir()
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert cache.get("examples", lambda: ONES).all()
    assert cache.get("examples", lambda: ZEROS).all()


def test_stale_files_do_not_pile_up(cache):
    for number in range(MOST_CACHED + 2):
        assert (cache.get(number, lambda number=number: number * ONES) == number).all()
    assert len(list(cache_folder().iterdir())) == MOST_CACHED


def test_weights_beside_a_named_encoder_are_used(cache):
    cache.get("examples", lambda: ONES)
    cache_folder().rename(cache.encoder_folder)
    assert cache.get("examples", lambda: ZEROS).all()
