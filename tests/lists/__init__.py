"""Lists, and several todos at once."""
