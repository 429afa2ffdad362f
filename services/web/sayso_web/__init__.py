"""The web service: the chat in a browser, the todo list beside it, the admin's console and the metrics."""
