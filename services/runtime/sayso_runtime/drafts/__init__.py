"""Takes an action's input through questions and corrections to a preview."""
