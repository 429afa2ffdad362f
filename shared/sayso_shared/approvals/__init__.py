"""The rules under which an action needs a second person's approval."""
