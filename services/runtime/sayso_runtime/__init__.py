"""The runtime, which turns what people say into questions, answers and previews. Start at `main`."""
