"""From an action's input to a question or a preview."""
