"""`sayso doctor --model`: everyday conversations, played against the real workers and scored by their outcome."""
