"""Run as a module after a change to the examples, it renews the weights that come with the package."""

from sayso_runtime.interpreter.encoder import load_encoder
from sayso_runtime.interpreter.examples import example_sentences
from sayso_runtime.interpreter.meanings import Meanings
from sayso_runtime.interpreter.weights import WeightCache

if __name__ == "__main__":
    Meanings(load_encoder(), example_sentences(), WeightCache(renews=True))
