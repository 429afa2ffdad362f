"""Decides what a message means, by its likeness to the example sentences."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sayso_runtime.interpreter.dates.mentions import find_mentions
from sayso_runtime.interpreter.dates.words import ANY_DAY
from sayso_runtime.interpreter.encoder import MOST_CHARACTERS, Encoder, Vectors
from sayso_runtime.interpreter.examples import TEAM_MEANINGS, Meaning
from sayso_runtime.interpreter.weights import fit_weights, load_weights
from sayso_runtime.interpreter.words import POLITE, fold


class Meanings:
    """A ridge regression from a sentence's vector and its words to the meanings of the examples."""

    def __init__(self, encoder: Encoder, examples: Sequence[tuple[str, Meaning]], *, renew: bool = False) -> None:
        self._encoder = encoder
        self.knows_word = encoder.knows_word
        # A row's first third is what its text is about. A plugin's sentences are needed at every message.
        self._subject = lru_cache(2048)(lambda text: np.split(encoder.encode([_plain(text)])[0], 3)[0])
        self._labels = list(dict.fromkeys(label for _, label in examples))
        texts = [_plain(text) for text, _ in examples]
        rows_with = defaultdict[str, list[int]](list)
        for row, text in enumerate(texts):
            for term in _terms(text):
                rows_with[term].append(row)
        wanted = np.eye(len(self._labels), dtype=np.float32)[[self._labels.index(label) for _, label in examples]]

        def fit() -> Vectors:
            vectors, terms = encoder.encode(texts), list(rows_with.values())
            weights = fit_weights(vectors, terms, wanted)
            if own := next((row for row, (_, label) in enumerate(examples) if label in TEAM_MEANINGS), 0):
                # The team's examples come last. The other meanings are fitted without them, to lose nothing.
                alone = fit_weights(vectors[:own], [[row for row in rows if row < own] for rows in terms], wanted[:own])
                weights = np.where(wanted[:own].any(axis=0), alone, weights)
            return weights

        weights = load_weights([texts, list(rows_with), wanted.argmax(axis=1).tolist()], fit, renew=renew)
        self._weights = weights[: -len(rows_with)]
        self._term_weights = dict(zip(rows_with, weights[-len(rows_with) :], strict=True))

    def likeness(self, one: str, other: str) -> float:
        """Return how alike two texts are in what they are about, up to 1."""
        return float(self._subject(one[:MOST_CHARACTERS]) @ self._subject(other[:MOST_CHARACTERS]))

    def rank(self, text: str) -> dict[Meaning, float]:
        """Return each meaning's score, the likeliest first: near 1 for a sure one, and near 0 for no likeness."""
        text = _plain(text)
        scores = self._encoder.encode([text])[0] @ self._weights
        scores += sum(self._term_weights.get(term, 0) for term in _terms(text))
        return {self._labels[index]: float(scores[index]) for index in np.argsort(-scores)}


def _plain(text: str) -> str:
    """Return the text without what says nothing of its meaning, such as capitals, a "please" or a date's digits."""
    lines = [" ".join(line.split()) for line in fold(text[:MOST_CHARACTERS]).splitlines() if line.strip()]
    text = POLITE.sub("", ", ".join(lines).rstrip(".!? "))
    for day in reversed(find_mentions(text, ANY_DAY) if re.search("[0-9]", text) else []):
        if day.end - day.start > len("the 22nd") and re.search("[0-9]", text[day.start : day.end]):
            text = f"{text[: day.start]}friday{text[day.end :]}"
    return text


def _terms(text: str) -> list[str]:
    """Return the words and the pairs of neighbours. The start and the end count as words, and all numbers as one."""
    words = re.findall(r"[\w']+|[^\w\s]", re.sub("[0-9]+", "0", text))
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(["<", *words, ">"]))]))
