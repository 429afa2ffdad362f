"""Run as a module after a change to the examples, it renews the weights that come with the package."""

from sayso_runtime.interpreter.encoder import Encoder
from sayso_runtime.interpreter.encoder_files import find_files
from sayso_runtime.interpreter.examples import example_sentences
from sayso_runtime.interpreter.meanings import Meanings

if __name__ == "__main__":
    Meanings(Encoder(find_files(None)), example_sentences(), renew=True)
