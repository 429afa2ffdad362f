"""The sentence encoder: a small pretrained model that turns a sentence into numbers which stand for its meaning."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tokenizers
from numpy.typing import NDArray

from sayso.hashes import hash_json
from sayso_runtime.interpreter.encoder_files import HASHES, MODEL, TOKENIZER, cache_folder, find_files

Vectors = NDArray[np.float32]
# What a message means shows in its opening, and the time to encode grows with its length.
MOST_TOKENS = 48
MOST_CHARACTERS = 400


class Encoder:
    """The model in a folder, run on the calling thread."""

    def __init__(self, folder: Path) -> None:
        tokenizers.set_max_threads(1)
        tokenizer = tokenizers.Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        # Unless this is set before it is imported, onnxruntime gives the machine an id and reports to its makers.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3  # Errors only.
        self._session = onnxruntime.InferenceSession(folder / MODEL, options, providers=["CPUExecutionProvider"])

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return one row for each text: the mean of its tokens' vectors, then those of its first two tokens.

        The mean says what a sentence is about, and its first tokens whether it asks or orders.
        """
        # One at a time: a quantized model scales a batch as a whole, so a row would depend on its neighbours.
        return np.stack([self._encode_one(text) for text in texts])

    def encode_examples(self, texts: Sequence[str]) -> Vectors:
        """Return what `encode` does, by way of the cache, since a thousand sentences take seconds at every start."""
        # This file's source is part of the key, as it decides what a row holds.
        path = cache_folder() / f"examples-{hash_json([HASHES, Path(__file__).read_text(), *texts])[-16:]}.npy"
        with contextlib.suppress(OSError, ValueError, EOFError):  # It is missing, or another worker is writing it.
            rows: Vectors = np.load(path)
            return rows
        rows = self.encode(texts)
        with contextlib.suppress(OSError):  # A container's disk may be read-only.
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, rows)
        return rows

    def _encode_one(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text[:MOST_CHARACTERS]).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, inputs)[0][0]
        parts = np.stack([tokens.mean(axis=0), tokens[0], tokens[1]])
        row: Vectors = (parts / np.linalg.norm(parts, axis=1, keepdims=True)).ravel()
        return row


def load_encoder(folder: Path | None = None) -> Encoder:
    """Return the encoder from this folder or else from the cache, into which it is fetched if need be."""
    return Encoder(find_files(folder))
