"""Settings: their groups, the kinds of value that they take, and the `.env` file."""
