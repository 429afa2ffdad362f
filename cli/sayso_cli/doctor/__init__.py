"""Live checks of every setting and connection. Each failure says its fix."""
