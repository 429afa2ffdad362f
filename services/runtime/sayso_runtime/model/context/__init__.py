"""Builds the requests that a model is sent, from a fixed prompt and the conversation so far."""
