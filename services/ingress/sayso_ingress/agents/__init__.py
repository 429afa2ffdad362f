"""The HTTP API through which outside agents ask. It authenticates, stores and waits, and workers do the rest."""
