"""`sayso init`: its steps, and the questions that it asks."""
