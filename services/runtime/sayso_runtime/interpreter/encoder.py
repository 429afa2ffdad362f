"""The sentence encoder: a small pretrained model that turns a sentence into numbers which stand for its meaning."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tokenizers
from numpy.typing import NDArray

from sayso_runtime.interpreter.encoder_files import MODEL, TOKENIZER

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

    def knows_word(self, word: str) -> bool:
        """Return whether the word, or its singular, is common enough in English to be one token."""
        # The tokenizer puts a token of its own at either end.
        return any(len(self._tokenizer.encode(each).ids) == 3 for each in (word, word.removesuffix("s")))

    def _encode_one(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text[:MOST_CHARACTERS]).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, inputs)[0][0]
        parts = np.stack([tokens.mean(axis=0), tokens[0], tokens[1]])
        row: Vectors = (parts / np.linalg.norm(parts, axis=1, keepdims=True)).ravel()
        return row
