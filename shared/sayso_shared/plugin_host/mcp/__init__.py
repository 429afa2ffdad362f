"""MCP servers, whose tools become a plugin's actions."""
