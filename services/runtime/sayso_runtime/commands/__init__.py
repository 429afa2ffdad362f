"""The commands that a person can type. None of them calls the model."""
