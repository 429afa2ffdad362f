"""The admin's console. It calls the same functions as the command line, and shows nobody's words."""
