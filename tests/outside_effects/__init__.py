"""Effects in other services, and the three ways to recover from an unclear one."""
