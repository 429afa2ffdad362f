"""The todo list beside the chat: reading it, drawing it, and acting on its todos."""
